import { Buffer } from 'node:buffer'
import { remember } from './remember.ts'

/** Bytes as text, in lower case wherever cheatvm produces it. */
export type Hex = `0x${string}`

/** Twenty bytes as lower-case hex, so that addresses compare with `===` and serve as map keys. */
export type Address = `0x${string}`

export const ZERO_ADDRESS: Address = '0x0000000000000000000000000000000000000000'
export const NO_BYTES: Uint8Array = new Uint8Array(0)

const SHORT_SIZE = 64
const DIGITS = Buffer.from('0123456789abcdef')
const shortText = Buffer.alloc(2 + SHORT_SIZE * 2, '0x')

const SHORT_COPY = 100
const SLAB_SIZE = 1 << 16
let slab = new ArrayBuffer(SLAB_SIZE)
let slabView = new DataView(slab)
let slabUsed = 0

/** Zeroed bytes cut from a shared slab: a buffer of their own costs several times as much. */
export function allocateBytes(size: number): Uint8Array {
  if (size > SLAB_SIZE / 4) return new Uint8Array(size)
  if (slabUsed + size > SLAB_SIZE) {
    slab = new ArrayBuffer(SLAB_SIZE)
    slabView = new DataView(slab)
    slabUsed = 0
  }
  const bytes = new Uint8Array(slab, slabUsed, size)
  slabUsed += (size + 7) & ~7
  return bytes
}

/** Up to `SHORT_COPY` bytes, a loop beats making a view to copy from. It may read three bytes too many. */
export function copyBytes(source: DataView, start: number, size: number): Uint8Array {
  if (size === 0) return NO_BYTES
  const copy = allocateBytes(size)
  if (size > SHORT_COPY) copy.set(new Uint8Array(source.buffer, start, size))
  else {
    const target = slabUsed - ((size + 7) & ~7)
    for (let at = 0; at < size; at += 4) {
      slabView.setInt32(target + at, source.getInt32(start + at, true), true)
    }
  }
  return copy
}

/** The 32 bytes of a little-endian word, in big-endian order. */
export function copyReversedWord(source: DataView, start: number): Uint8Array {
  const copy = allocateBytes(32)
  for (let at = 0; at < 32; at += 4) {
    slabView.setInt32(slabUsed - 4 - at, source.getInt32(start + at, true))
  }
  return copy
}

/** A Buffer over the same memory. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
}

export function toHex(bytes: Uint8Array): Hex {
  if (bytes.length <= SHORT_SIZE) return shortHex(bytes)
  return `0x${asBuffer(bytes).toString('hex')}`
}

/** For addresses and words this takes a third of the time that wrapping them in a Buffer does. */
function shortHex(bytes: Uint8Array): Hex {
  let end = 2
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index]!
    shortText[end++] = DIGITS[byte >> 4]!
    shortText[end++] = DIGITS[byte & 15]!
  }
  return shortText.toString('latin1', 0, end) as Hex
}

/** Expects well-formed hex: check what users typed before it gets here. */
export function fromHex(hex: Hex): Uint8Array {
  const buffer = Buffer.from(hex.slice(2), 'hex')
  return new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length)
}

/** Reads big-endian bytes. No bytes read as zero. */
export function toBigInt(bytes: Uint8Array): bigint {
  return bytes.length === 0 ? 0n : BigInt(toHex(bytes))
}

/** A non-negative number as 32 bytes of hex. */
export function toWordHex(value: bigint): Hex {
  return `0x${value.toString(16).padStart(64, '0')}`
}

/** Looking an account up is quickest with a string that has been used before. */
const addresses = new Map<bigint, Address>()

/** The low 160 bits of a number. */
export function toAddress(value: bigint): Address {
  return (
    addresses.get(value) ??
    remember<bigint, Address>(
      addresses,
      value,
      `0x${BigInt.asUintN(160, value).toString(16).padStart(40, '0')}`,
    )
  )
}

export function startsWith(bytes: Uint8Array, prefix: Uint8Array): boolean {
  if (prefix.length > bytes.length) return false
  for (let index = 0; index < prefix.length; index++) {
    if (bytes[index] !== prefix[index]) return false
  }
  return true
}

export function equalBytes(left: Uint8Array, right: Uint8Array): boolean {
  return left.length === right.length && startsWith(left, right)
}
