import { Buffer } from 'node:buffer'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import { parseJson, parseJsonOrString } from './documents/json-parser.ts'
import { formatPrettyJson } from './documents/json-value.ts'
import { declareReaders, rememberingRecent } from './documents/readers.ts'
import { select } from './documents/select.ts'
import { declareWriters } from './documents/writers.ts'

const STRING_OR_COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"?|\/\/[^\r\n]*|\/\*.*?(?:\*\/|$)/gs

/** Comments become spaces, byte for byte, so that an error names the right line and column. */
function withoutComments(text: string): string {
  if (!/\/[/*]/.test(text)) return text
  return text.replace(STRING_OR_COMMENT, (found) => {
    if (found[0] === '"') return found
    if (found[1] === '*' && !found.slice(2).endsWith('*/')) {
      throw new CheatError('failed parsing JSON: unterminated block comment')
    }
    return found.replace(/[^\r\n]+/g, (run) => ' '.repeat(Buffer.byteLength(run)))
  })
}

const parse = rememberingRecent((text) => parseJson(withoutComments(text)))

function arrayLengthAt(text: string, key: string): number {
  const values = select(parse(text), key)
  if (values.length !== 1) {
    throw new CheatError(`key ${quote(key)} must return exactly one JSON array`)
  }
  if (Array.isArray(values[0])) return values[0].length
  throw new CheatError(`JSON value at ${quote(key)} is not an array`)
}

export const json = defineCheatcodes({
  name: 'json',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    ...declareReaders(cheat, { name: 'Json', parameter: 'json', parse }),
    ...declareWriters(cheat, { name: 'Json', load: parseJsonOrString, format: formatPrettyJson }),
    cheat(
      'parseJsonArrayLength(string json, string key) pure returns (uint256 length)',
      'Counts the elements of the array at a key of a JSON text.',
      (_, [text, key]) => arrayLengthAt(text, key),
    ),
    cheat(
      'keyExists(string json, string key) view returns (bool)',
      'Tells whether a key selects anything in a JSON text.',
      (_, [text, key]) => select(parse(text), key).length > 0,
      { replacedBy: 'keyExistsJson' },
    ),
  ],
})
