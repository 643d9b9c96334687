import { Buffer } from 'node:buffer'
import { asBuffer, checksumAddress, fromHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { ensureResultFits } from './limits.ts'
import { parseScalar } from './parse-value.ts'
import { split, trim } from './rust-text.ts'
import { SCALAR_TYPES } from './scalar-types.ts'

const NOT_FOUND = (1n << 256n) - 1n
/** An offset and a length. */
const SMALLEST_ENCODED_STRING = 64

const BASE64_VARIANTS = [
  {
    name: 'toBase64',
    alphabet: 'standard',
    encode: (bytes: Buffer): string => bytes.toString('base64'),
  },
  {
    name: 'toBase64URL',
    alphabet: 'URL-safe',
    // Node's own `base64url` leaves out the padding, which forge keeps.
    encode: (bytes: Buffer): string =>
      bytes.toString('base64').replaceAll('+', '-').replaceAll('/', '_'),
  },
] as const

function replace(input: string, from: string, to: string): string {
  const pieces = split(input, from)
  ensureResultFits((pieces.length - 1) * to.length)
  return pieces.join(to)
}

export const strings = defineCheatcodes({
  name: 'strings',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'toString(address value) pure returns (string stringifiedValue)',
      'Writes an address in hex, with its checksum.',
      (_, [value]) => checksumAddress(value),
    ),
    ...(['bytes', 'bytes32', 'bool', 'uint256', 'int256'] as const).map((type) =>
      cheat(
        `toString(${type} value) pure returns (string stringifiedValue)`,
        `Writes a \`${type}\` value as text.`,
        (_, [value]) => String(value),
      ),
    ),
    ...SCALAR_TYPES.filter((scalar) => scalar.type !== 'string').map(({ name, type }) =>
      cheat(
        `parse${name}(string stringifiedValue) pure returns (${type} parsedValue)`,
        `Reads text as \`${type}\`.`,
        (_, [text]) => parseScalar(text, type),
      ),
    ),
    cheat(
      'toLowercase(string input) pure returns (string output)',
      'Converts text to lower case.',
      (_, [input]) => input.toLowerCase(),
    ),
    cheat(
      'toUppercase(string input) pure returns (string output)',
      'Converts text to upper case.',
      (_, [input]) => input.toUpperCase(),
    ),
    cheat(
      'trim(string input) pure returns (string output)',
      'Removes white space from both ends.',
      (_, [input]) => trim(input),
    ),
    cheat(
      'replace(string input, string from, string to) pure returns (string output)',
      'Puts `to` in the place of every `from`.',
      (_, [input, from, to]) => replace(input, from, to),
    ),
    cheat(
      'split(string input, string delimiter) pure returns (string[] outputs)',
      'Cuts text at every delimiter.',
      (_, [input, delimiter]) => {
        const pieces = split(input, delimiter)
        ensureResultFits(pieces.length * SMALLEST_ENCODED_STRING)
        return pieces
      },
    ),
    cheat(
      'indexOf(string input, string key) pure returns (uint256)',
      'Finds the byte offset of the first `key`, or gives `type(uint256).max`.',
      (_, [input, key]) => {
        const index = input.indexOf(key)
        return index < 0 ? NOT_FOUND : Buffer.byteLength(input.slice(0, index))
      },
    ),
    cheat(
      'contains(string subject, string search) pure returns (bool result)',
      'Tells whether `search` occurs in `subject`.',
      (_, [subject, search]) => subject.includes(search),
    ),
    ...BASE64_VARIANTS.flatMap(({ name, alphabet, encode }) => [
      cheat(
        `${name}(bytes data) pure returns (string)`,
        `Encodes bytes in base 64, with the ${alphabet} alphabet.`,
        (_, [data]) => encode(asBuffer(fromHex(data))),
      ),
      cheat(
        `${name}(string data) pure returns (string)`,
        `Encodes text in base 64, with the ${alphabet} alphabet.`,
        (_, [data]) => encode(Buffer.from(data)),
      ),
    ]),
  ],
})
