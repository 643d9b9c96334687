import { Buffer } from 'node:buffer'
import { inspect } from 'node:util'
import { allocateBytes, fromHex, type Hex, NO_BYTES } from '#evm'
import {
  AbiError,
  type AbiField,
  type AbiType,
  canonicalType,
  fitsInteger,
  headSize,
  type IntegerType,
  isDynamic,
  MAX_ABI_MEBIBYTES,
  tupleMembers,
} from './types.ts'

const HEX_BYTES = /^0x[0-9a-fA-F]*$/
const INITIAL_CAPACITY = 4096
const MAX_SIZE = MAX_ABI_MEBIBYTES << 20

class Mismatch extends AbiError {
  private readonly problem: string
  private path = ''

  constructor(type: AbiType, value: unknown) {
    const shown = inspect(value, { maxArrayLength: 8, maxStringLength: 80, breakLength: Infinity })
    super(`expected ${canonicalType(type)}, got ${shown}`)
    this.problem = this.message
  }

  /** Notes that the value lies inside `step`, which is `.name` or `[index]`. */
  within(step: string): void {
    this.path = step + this.path
    this.message = `${this.problem} at ${this.path.replace(/^\./, '')}`
  }
}

function toInteger(type: IntegerType, value: unknown): bigint {
  const integer = Number.isSafeInteger(value) ? BigInt(value as number) : value
  if (typeof integer !== 'bigint' || !fitsInteger(type, integer)) throw new Mismatch(type, value)
  return integer
}

function toBytes(type: AbiType, value: unknown, size?: number): Uint8Array {
  const isHex = typeof value === 'string' && value.length % 2 === 0 && HEX_BYTES.test(value)
  const bytes = isHex ? fromHex(value as Hex) : value
  if (!(bytes instanceof Uint8Array) || bytes.length !== (size ?? bytes.length)) {
    throw new Mismatch(type, value)
  }
  return bytes
}

class Encoder {
  private bytes = new Uint8Array(INITIAL_CAPACITY)
  private view = new DataView(this.bytes.buffer)
  private length = 0

  encode(prefix: Uint8Array, fields: readonly AbiField[], values: readonly unknown[]): Uint8Array {
    this.length = 0
    this.append(prefix, prefix.length)
    this.fields(fields, values, this.reserve(sizeOfHeads(fields)))
    const encoded = allocateBytes(this.length)
    encoded.set(this.bytes.subarray(0, this.length))
    return encoded
  }

  private fields(fields: readonly AbiField[], values: readonly unknown[], start: number): void {
    if (values.length !== fields.length) throw new Mismatch({ kind: 'tuple', fields }, values)
    let head = start
    let index = 0
    try {
      for (const { type } of fields) {
        this.member(type, values[index], start, head)
        head += headSize(type)
        index++
      }
    } catch (error) {
      const name = fields[index]?.name
      // A lone value needs no pointing out.
      if (error instanceof Mismatch && fields.length > 1)
        error.within(name ? `.${name}` : `[${index}]`)
      throw error
    }
  }

  private elements(type: AbiType, values: readonly unknown[], start: number): void {
    const stride = headSize(type)
    let index = 0
    try {
      for (; index < values.length; index++) {
        this.member(type, values[index], start, start + index * stride)
      }
    } catch (error) {
      if (error instanceof Mismatch) error.within(`[${index}]`)
      throw error
    }
  }

  private member(type: AbiType, value: unknown, start: number, head: number): void {
    const hasTail = isDynamic(type)
    if (hasTail) this.view.setUint32(head + 28, this.length - start)
    switch (type.kind) {
      case 'uint':
      case 'int':
        this.integer(toInteger(type, value), head)
        break
      case 'bool':
        if (typeof value !== 'boolean') throw new Mismatch(type, value)
        this.bytes[head + 31] = Number(value)
        break
      case 'address':
        this.bytes.set(toBytes(type, value, 20), head + 12)
        break
      case 'fixedBytes':
        this.bytes.set(toBytes(type, value, type.size), head)
        break
      case 'function':
        this.bytes.set(toBytes(type, value, 24), head)
        break
      case 'bytes':
        this.sizedBytes(toBytes(type, value))
        break
      case 'string':
        if (typeof value !== 'string') throw new Mismatch(type, value)
        this.sizedBytes(Buffer.from(value))
        break
      case 'array': {
        if (!Array.isArray(value) || value.length !== (type.length ?? value.length)) {
          throw new Mismatch(type, value)
        }
        if (type.length === undefined) this.size(value.length)
        const first = hasTail ? this.reserve(value.length * headSize(type.element)) : head
        this.elements(type.element, value, first)
        break
      }
      case 'tuple': {
        if (typeof value !== 'object' || value === null) throw new Mismatch(type, value)
        const members = tupleMembers(type.fields, value as Record<string, unknown>)
        this.fields(type.fields, members, hasTail ? this.reserve(sizeOfHeads(type.fields)) : head)
      }
    }
  }

  private integer(value: bigint, at: number): void {
    // A negative number ends at -1, which fills the remaining limbs with its sign.
    for (let limb = 24, rest = value; limb >= 0 && rest !== 0n; limb -= 8, rest >>= 64n) {
      this.view.setBigUint64(at + limb, rest)
    }
  }

  private size(size: number): void {
    const at = this.reserve(32)
    this.view.setUint32(at + 28, size)
  }

  private sizedBytes(bytes: Uint8Array): void {
    this.size(bytes.length)
    this.append(bytes, Math.ceil(bytes.length / 32) * 32)
  }

  private append(bytes: Uint8Array, paddedSize: number): void {
    const at = this.reserve(paddedSize)
    this.bytes.set(bytes, at)
  }

  /** Adds zeros at the end and returns where they start. It may replace `bytes` and `view`. */
  private reserve(size: number): number {
    const start = this.length
    this.length += size
    if (this.length > this.bytes.length) {
      if (this.length > MAX_SIZE) {
        throw new AbiError(`the values take more than the limit of ${MAX_ABI_MEBIBYTES} MiB`)
      }
      const larger = new Uint8Array(Math.min(this.length * 2, MAX_SIZE))
      larger.set(this.bytes)
      this.bytes = larger
      this.view = new DataView(larger.buffer)
    }
    this.bytes.fill(0, start, this.length)
    return start
  }
}

function sizeOfHeads(fields: readonly AbiField[]): number {
  let size = 0
  for (const { type } of fields) size += headSize(type)
  return size
}

const encoder = new Encoder()

/**
 * Encodes a parameter list, after `prefix` if one is given. Besides decoded values it takes safe
 * integers and Uint8Arrays. Throws an AbiError for a value that does not fit its type.
 */
export function encodeAbi(
  fields: readonly AbiField[],
  values: readonly unknown[],
  prefix: Uint8Array = NO_BYTES,
): Uint8Array {
  return encoder.encode(prefix, fields, values)
}
