import { type Address, asBuffer, fromCount, type Hex, remember } from '#evm'
import {
  AbiError,
  type AbiField,
  type AbiType,
  type AbiValue,
  hasNamedFields,
  headSize,
  isDynamic,
  MAX_ABI_MEBIBYTES,
} from './types.ts'

/** Offsets can point many values at the same bytes. This bounds what a small input unfolds into. */
export const MAX_INFLATION = 64
const MIN_BUDGET = 1 << 20
const MAX_BUDGET = MAX_ABI_MEBIBYTES << 20

const selectors = new Map<number, Hex>()
const RECENT_ADDRESS_COUNT = 256
const recentAddressBytes = new Uint8Array(RECENT_ADDRESS_COUNT * 20)
const recentAddresses = new Array<Address | undefined>(RECENT_ADDRESS_COUNT).fill(undefined)
const scratch = new Uint8Array(32)
const scratchView = new DataView(scratch.buffer)

function uint32At(data: Uint8Array, at: number): number {
  return (
    (((data[at] ?? 0) << 24) |
      ((data[at + 1] ?? 0) << 16) |
      ((data[at + 2] ?? 0) << 8) |
      (data[at + 3] ?? 0)) >>>
    0
  )
}

function isZero(data: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (data[at] !== 0) return false
  return true
}

/** Bytes past the end read as zeros. */
export function wordAt(data: Uint8Array, at: number): bigint {
  let first = 0
  while (first < 28 && data[at + first] === 0) first++
  if (first === 28) return fromCount(uint32At(data, at + 28))
  const start = first & ~7
  for (let index = start; index < 32; index++) scratch[index] = data[at + index] ?? 0
  let value = scratchView.getBigUint64(start)
  for (let limb = start + 8; limb < 32; limb += 8) {
    value = (value << 64n) | scratchView.getBigUint64(limb)
  }
  return value
}

/** Tests pass the same few addresses over and over, and a string seen before is already hashed. */
export function addressAt(data: Uint8Array, at: number): Address {
  const slot =
    ((data[at + 19] ?? 0) ^ (data[at + 18] ?? 0) ^ (data[at] ?? 0)) % RECENT_ADDRESS_COUNT
  let isSame = true
  for (let index = 0; index < 20; index++) {
    const byte = data[at + index] ?? 0
    if (recentAddressBytes[slot * 20 + index] !== byte) isSame = false
    recentAddressBytes[slot * 20 + index] = byte
  }
  const recent = recentAddresses[slot]
  if (isSame && recent) return recent
  const address = hexAt(data, at, 20)
  recentAddresses[slot] = address
  return address
}

function hexAt(data: Uint8Array, at: number, size: number): Hex {
  return `0x${asBuffer(data).toString('hex', at, at + size)}`
}

/** The same holds for the selectors of errors. */
function selectorAt(data: Uint8Array, at: number): Hex {
  const bits = uint32At(data, at) | 0
  return selectors.get(bits) ?? remember(selectors, bits, hexAt(data, at, 4))
}

/** Undefined for a type that takes more than one word. */
function readWord(type: AbiType, data: Uint8Array, at: number): AbiValue | undefined {
  switch (type.kind) {
    case 'uint': {
      const value = wordAt(data, at)
      return type.bits === 256 ? value : BigInt.asUintN(type.bits, value)
    }
    case 'int':
      return BigInt.asIntN(type.bits, wordAt(data, at))
    case 'address':
      return addressAt(data, at + 12)
    case 'bool':
      return !isZero(data, at, at + 32)
    case 'fixedBytes':
      return type.size === 4 ? selectorAt(data, at) : hexAt(data, at, type.size)
    case 'function':
      return hexAt(data, at, 24)
    default:
      return undefined
  }
}

/** As lenient as forge: dirty padding is masked away and invalid UTF-8 is replaced. */
class Decoder {
  private readonly data: Uint8Array
  private budget: number

  constructor(data: Uint8Array) {
    this.data = data
    this.budget = Math.min(Math.max(MIN_BUDGET, data.length * MAX_INFLATION), MAX_BUDGET)
  }

  fields(fields: readonly AbiField[], start: number): AbiValue[] {
    const values: AbiValue[] = []
    let head = start
    for (const { type } of fields) {
      values.push(this.member(type, start, head))
      head += headSize(type)
    }
    return values
  }

  private member(type: AbiType, start: number, head: number): AbiValue {
    return this.value(type, isDynamic(type) ? start + this.size(head) : head)
  }

  private value(type: AbiType, at: number): AbiValue {
    if (type.kind === 'tuple') {
      const values = this.fields(type.fields, at)
      if (!hasNamedFields(type.fields)) return values
      return Object.fromEntries(type.fields.map(({ name }, index) => [name, values[index] ?? 0n]))
    }
    if (type.kind === 'array') {
      if (type.length !== undefined) return this.elements(type.element, type.length, at)
      return this.elements(type.element, this.size(at), at + 32)
    }
    this.claim(at, 32)
    const word = readWord(type, this.data, at)
    if (word !== undefined) return word
    const size = this.size(at)
    this.claim(at + 32, size)
    if (type.kind === 'bytes') return hexAt(this.data, at + 32, size)
    return asBuffer(this.data).toString('utf8', at + 32, at + 32 + size)
  }

  private elements(element: AbiType, length: number, start: number): AbiValue[] {
    const stride = headSize(element)
    // Checked before the loop, so that a huge length fails at once.
    this.claim(start, length * stride, length)
    const values: AbiValue[] = []
    for (let index = 0; index < length; index++) {
      values.push(this.member(element, start, start + index * stride))
    }
    return values
  }

  private size(at: number): number {
    this.claim(at, 32)
    if (!isZero(this.data, at, at + 28)) throw new AbiError('an offset or length is out of range')
    return uint32At(this.data, at + 28)
  }

  private claim(at: number, size: number, cost = size): void {
    if (at + size > this.data.length) throw new AbiError('the data ends too early')
    this.budget -= cost
    if (this.budget >= 0) return
    const limit = `${MAX_INFLATION} times its size or ${MAX_ABI_MEBIBYTES} MiB`
    throw new AbiError(`the data unfolds into more than ${limit}`)
  }
}

/** Decodes a parameter list that begins at `start`. Throws an AbiError for malformed data. */
export function decodeAbi(fields: readonly AbiField[], data: Uint8Array, start = 0): AbiValue[] {
  // Most cheatcodes take only single words.
  const values = new Array<AbiValue>(fields.length)
  for (let index = 0, at = start; index < fields.length; index++, at += 32) {
    const { type } = fields[index] as AbiField
    const value = at + 32 <= data.length ? readWord(type, data, at) : undefined
    if (value === undefined) return new Decoder(data).fields(fields, start)
    values[index] = value
  }
  return values
}

/** The first four bytes as an unsigned number, or undefined when there are fewer. */
export function selectorOf(data: Uint8Array): number | undefined {
  return data.length < 4 ? undefined : uint32At(data, 0)
}

/** Whether a call's arguments are sure to decode. It vouches for no arrays or structs. */
export function isPlainCall(fields: readonly AbiField[], data: Uint8Array): boolean {
  if (data.length < 4 + fields.length * 32 || data.length * fields.length > MIN_BUDGET / 2)
    return false
  for (let index = 0; index < fields.length; index++) {
    const { kind } = (fields[index] as AbiField).type
    if (kind === 'array' || kind === 'tuple') return false
    if (kind !== 'string' && kind !== 'bytes') continue
    const start = 4 + smallWordAt(data, 4 + index * 32)
    if (start + 32 + smallWordAt(data, start) > data.length) return false
  }
  return true
}

/** A view of the `bytes` that a parameter list at `start` begins with. Undefined for malformed data. */
export function firstBytesIn(data: Uint8Array, start: number): Uint8Array | undefined {
  const sizeAt = start + smallWordAt(data, start)
  const end = sizeAt + 32 + smallWordAt(data, sizeAt)
  return end <= data.length ? data.subarray(sizeAt + 32, end) : undefined
}

/** Infinite for a word that is no offset or length. */
function smallWordAt(data: Uint8Array, at: number): number {
  return at + 32 <= data.length && isZero(data, at, at + 28) ? uint32At(data, at + 28) : Infinity
}

/** Whether a call's first argument, which it must have, is `true`. */
export function startsWithTrue(data: Uint8Array): boolean {
  return data[35] !== 0 || !isZero(data, 4, 35)
}

/** Whether the heads of a call's first two arguments, which it must have, are the same. */
export function startsWithTwins(data: Uint8Array): boolean {
  for (let at = 35; at >= 4; at--) if (data[at] !== data[at + 32]) return false
  return true
}
