import { Buffer } from 'node:buffer'
import { keccak256 } from '#evm'
import { decodeAbi } from '../abi/decode.ts'
import {
  AbiError,
  type AbiField,
  type AbiValue,
  canonicalSignature,
  parseAbiType,
} from '../abi/types.ts'

/** Unnamed fields of the given types, such as `'string'` or `'uint256[]'`. */
export function fieldsOf(...types: readonly string[]): AbiField[] {
  return types.map((type) => ({ name: '', type: parseAbiType({ type }) }))
}

/** An event's topic. Its first four bytes are the selector of a function or error. */
export function hashSignature(name: string, inputs: readonly AbiField[]): Uint8Array {
  return keccak256(Buffer.from(canonicalSignature(name, inputs)))
}

/** What forge says of malformed data. */
export const UNDECODABLE = 'ABI decoding failed: buffer overrun while deserializing'

/** Undefined for malformed data. */
export function tryDecode(
  fields: readonly AbiField[],
  data: Uint8Array,
  start = 0,
): AbiValue[] | undefined {
  try {
    return decodeAbi(fields, data, start)
  } catch (error) {
    if (error instanceof AbiError) return undefined
    throw error
  }
}
