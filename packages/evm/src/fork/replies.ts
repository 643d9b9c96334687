// Reads JSON-RPC results in the encodings of the execution-apis specification. Whatever does not
// fit is an error, and fields that we do not know, such as those of L2s, are left alone.

import { RLP } from '@ethereumjs/rlp'
import { type Address, fromHex, type Hex } from '../bytes.ts'
import { BlockHashes, type BlockValues } from '../environment.ts'
import { blobBaseFeeOf } from '../transaction/blob-fee.ts'
import { ForkError } from './errors.ts'

/** A block, transaction or log as the node gave it. */
export type RpcObject = Readonly<Record<string, unknown>>

function unexpected(what: string, value: unknown, expected: string): Error {
  const shown = value === null || value === undefined ? 'nothing' : `a malformed ${typeof value}`
  return new ForkError(`${what} failed: the RPC endpoint gave ${shown} in place of ${expected}`)
}

/** Nodes differ on leading zeros, in storage values above all. */
export function quantity(what: string, value: unknown): bigint {
  if (typeof value === 'string' && /^0x[\da-f]{1,64}$/i.test(value)) return BigInt(value)
  throw unexpected(what, value, 'a number')
}

export function bytes(what: string, value: unknown): Hex {
  const isHex = typeof value === 'string' && value.length % 2 === 0 && /^0x[\da-f]*$/i.test(value)
  if (isHex) return value.toLowerCase() as Hex
  throw unexpected(what, value, 'bytes')
}

export function address(what: string, value: unknown): Address {
  const hex = bytes(what, value)
  if (hex.length === 42) return hex
  throw unexpected(what, value, 'an address')
}

export function object(what: string, value: unknown): RpcObject {
  if (typeof value === 'object' && value !== null) return value as RpcObject
  throw unexpected(what, value, 'an object')
}

export function list(what: string, value: unknown): readonly unknown[] {
  if (Array.isArray(value)) return value
  throw unexpected(what, value, 'a list')
}

export function toQuantity(value: bigint): Hex {
  return `0x${value.toString(16)}`
}

const BLOCK = 'eth_getBlockByNumber'

export function blockValuesOf(header: RpcObject, chainId: bigint): BlockValues {
  const optional = (field: string): bigint => quantity(BLOCK, header[field] ?? '0x0')
  const timestamp = quantity(BLOCK, header.timestamp)
  const excessBlobGas = optional('excessBlobGas')
  return {
    chainId,
    number: quantity(BLOCK, header.number),
    timestamp,
    coinbase: address(BLOCK, header.miner),
    gasLimit: quantity(BLOCK, header.gasLimit),
    baseFee: optional('baseFeePerGas'),
    blobBaseFee: blobBaseFeeOf(excessBlobGas, chainId, timestamp),
    excessBlobGas,
    difficulty: optional('difficulty'),
    prevRandao: optional('mixHash'),
    hashes: BlockHashes.NONE,
  }
}

/** A header's fields in the order of its encoding. Those from `baseFeePerGas` on came with hardforks. */
const HEADER_FIELDS = {
  parentHash: bytes,
  sha3Uncles: bytes,
  miner: bytes,
  stateRoot: bytes,
  transactionsRoot: bytes,
  receiptsRoot: bytes,
  logsBloom: bytes,
  difficulty: quantity,
  number: quantity,
  gasLimit: quantity,
  gasUsed: quantity,
  timestamp: quantity,
  extraData: bytes,
  mixHash: bytes,
  nonce: bytes,
  baseFeePerGas: quantity,
  withdrawalsRoot: bytes,
  blobGasUsed: quantity,
  excessBlobGas: quantity,
  parentBeaconBlockRoot: bytes,
  requestsHash: bytes,
}

export function encodeHeader(header: RpcObject): Uint8Array {
  const present = Object.entries(HEADER_FIELDS).filter(
    ([field]) => (header[field] ?? null) !== null,
  )
  const values = present.map(([field, read]) => read(BLOCK, header[field]))
  return RLP.encode(values.map((value) => (typeof value === 'bigint' ? value : fromHex(value))))
}
