import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { declareReaders, rememberingRecent } from './documents/readers.ts'
import { formatToml } from './documents/toml-format.ts'
import { parseToml } from './documents/toml-parser.ts'
import { declareWriters } from './documents/writers.ts'

export const toml = defineCheatcodes({
  name: 'toml',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    ...declareReaders(cheat, {
      name: 'Toml',
      parameter: 'toml',
      parse: rememberingRecent(parseToml),
    }),
    ...declareWriters(cheat, {
      name: 'Toml',
      load: (text) => parseToml(text, { keepsLiterals: true }),
      format: formatToml,
    }),
  ],
})
