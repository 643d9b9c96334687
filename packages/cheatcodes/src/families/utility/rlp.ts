import { RLP } from '@ethereumjs/rlp'
import { fromHex, toBigInt } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

interface Item {
  readonly isList: boolean
  readonly payload: Uint8Array
  /** The bytes after the item. */
  readonly rest: Uint8Array
}

const STRING_BASE = 0x80
const LIST_BASE = 0xc0
const MAX_SHORT_SIZE = 55

function malformed(reason: string): CheatError {
  return new CheatError(`Failed to decode RLP: ${reason}`)
}

function split(bytes: Uint8Array, size: number): [Uint8Array, Uint8Array] {
  if (size > bytes.length) throw malformed('input too short')
  return [bytes.subarray(0, size), bytes.subarray(size)]
}

function readLongSize(bytes: Uint8Array, digitCount: number): [size: number, rest: Uint8Array] {
  const [digits, rest] = split(bytes, digitCount)
  if (digits[0] === 0) throw malformed('leading zero')
  const size = Number(toBigInt(digits))
  if (size <= MAX_SHORT_SIZE) throw malformed('non-canonical size')
  return [size, rest]
}

/** Read here, since forge names each fault, stops at one level and ignores bytes after the list. */
function readItem(bytes: Uint8Array): Item {
  const [head, tail] = split(bytes, 1)
  const prefix = head[0] ?? 0
  if (prefix < STRING_BASE) return { isList: false, payload: head, rest: tail }
  const isList = prefix >= LIST_BASE
  const code = prefix - (isList ? LIST_BASE : STRING_BASE)
  const [size, body] =
    code <= MAX_SHORT_SIZE ? [code, tail] : readLongSize(tail, code - MAX_SHORT_SIZE)
  const [payload, rest] = split(body, size)
  if (!isList && size === 1 && (payload[0] ?? 0) < STRING_BASE) {
    throw malformed('non-canonical single byte')
  }
  return { isList, payload, rest }
}

function readList(bytes: Uint8Array): Uint8Array[] {
  const list = readItem(bytes)
  if (!list.isList) throw malformed('unexpected string')
  const strings: Uint8Array[] = []
  for (let unread = list.payload; unread.length > 0; ) {
    const { isList, payload, rest } = readItem(unread)
    if (isList) throw malformed('unexpected list')
    strings.push(payload)
    unread = rest
  }
  return strings
}

export const rlp = defineCheatcodes({
  name: 'rlp',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'toRlp(bytes[] data) pure returns (bytes)',
      'Encodes a list of byte strings as RLP.',
      (_, [data]) => RLP.encode(data.map(fromHex)),
    ),
    cheat(
      'fromRlp(bytes rlp) pure returns (bytes[] data)',
      'Decodes an RLP list of byte strings.',
      (_, [encoded]) => readList(fromHex(encoded)),
    ),
  ],
})
