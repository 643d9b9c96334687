import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { parseJson, parseJsonOrString } from './documents/json-parser.ts'
import { formatPrettyJson } from './documents/json-value.ts'
import { declareReaders, rememberingRecent } from './documents/readers.ts'
import { select } from './documents/select.ts'
import { declareWriters } from './documents/writers.ts'

const parse = rememberingRecent(parseJson)

export const json = defineCheatcodes({
  name: 'json',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    ...declareReaders(cheat, { name: 'Json', parameter: 'json', parse }),
    ...declareWriters(cheat, { name: 'Json', load: parseJsonOrString, format: formatPrettyJson }),
    cheat(
      'keyExists(string json, string key) view returns (bool)',
      'Tells whether a key selects anything in a JSON text.',
      (_, [text, key]) => select(parse(text), key).length > 0,
      { replacedBy: 'keyExistsJson' },
    ),
  ],
})
