// Blocks, transactions, receipts and logs as JSON-RPC spells them.

import {
  type BlockValues,
  fromHex,
  type Hardfork,
  type Hex,
  isAtLeast,
  keccak256,
  type Log,
  toHex,
  toWordHex,
} from '#evm'
import type { Block, MinedBlock } from '../history.ts'

const NO_ROOT = toWordHex(0n)
const NO_UNCLES_HASH = '0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347'
const BLOOM_BITS = 2048
const GAS_PER_BLOB = 1n << 17n

export interface RpcLog {
  readonly address: Hex
  readonly topics: readonly Hex[]
}

/** Spells integers and bytes as hex at any depth, and leaves out undefined fields. */
export function toJson(value: unknown): unknown {
  if (typeof value === 'bigint') return `0x${value.toString(16)}`
  if (value instanceof Uint8Array) return toHex(value)
  if (Array.isArray(value)) return value.map(toJson)
  if (typeof value !== 'object' || value === null) return value ?? null
  const fields = Object.entries(value).filter(([, field]) => field !== undefined)
  return Object.fromEntries(fields.map(([key, field]) => [key, toJson(field)]))
}

function bloomOf(logs: readonly Log[]): Hex {
  let bits = 0n
  for (const item of logs.flatMap(({ address, topics }) => [fromHex(address), ...topics])) {
    const digest = keccak256(item)
    const view = new DataView(digest.buffer, digest.byteOffset)
    for (const at of [0, 2, 4]) bits |= 1n << BigInt(view.getUint16(at) % BLOOM_BITS)
  }
  return `0x${bits.toString(16).padStart(BLOOM_BITS / 4, '0')}`
}

function placeOf({ hash, values }: MinedBlock): object {
  return { blockHash: hash, blockNumber: values.number, transactionIndex: 0n }
}

export function formatLogs(block: MinedBlock): RpcLog[] {
  return block.result.logs.map(({ address, topics, data }, index) => ({
    ...placeOf(block),
    blockTimestamp: block.values.timestamp,
    transactionHash: block.transaction.hash,
    logIndex: BigInt(index),
    address,
    topics: topics.map(toHex),
    data,
    removed: false,
  }))
}

export function formatTransaction(block: MinedBlock): object {
  const { type, chainId, to, accessList, yParity, r, s } = block.transaction
  const legacyV = chainId === undefined ? 27n + yParity : 35n + 2n * chainId + yParity
  return {
    ...block.transaction,
    ...placeOf(block),
    ...(type < 2n && { maxFeePerGas: undefined, maxPriorityFeePerGas: undefined }),
    ...(type === 0n
      ? { v: legacyV, yParity: undefined }
      : { v: yParity, accessList: accessList ?? [] }),
    data: undefined,
    to: to ?? null,
    gasPrice: block.result.gasPrice,
    r: toWordHex(r),
    s: toWordHex(s),
  }
}

export function formatReceipt(block: MinedBlock): object {
  const { transaction, result, values } = block
  const blobs = transaction.blobVersionedHashes
  return {
    ...placeOf(block),
    transactionHash: transaction.hash,
    type: transaction.type,
    from: transaction.from,
    to: transaction.to ?? null,
    contractAddress: result.createdAddress ?? null,
    status: result.status === 'success' ? 1n : 0n,
    gasUsed: result.gasUsed,
    cumulativeGasUsed: result.gasUsed,
    effectiveGasPrice: result.gasPrice,
    blobGasUsed: blobs && BigInt(blobs.length) * GAS_PER_BLOB,
    blobGasPrice: blobs && values.blobBaseFee,
    logs: formatLogs(block),
    logsBloom: bloomOf(result.logs),
  }
}

/** The fields of a header that cheatcodes can change. */
export function formatSettings(values: BlockValues, hardfork: Hardfork): object {
  return {
    timestamp: values.timestamp,
    miner: values.coinbase,
    gasLimit: values.gasLimit,
    difficulty: values.difficulty,
    mixHash: toWordHex(values.prevRandao),
    ...(isAtLeast(hardfork, 'london') && { baseFeePerGas: values.baseFee }),
    ...(isAtLeast(hardfork, 'cancun') && { excessBlobGas: values.excessBlobGas }),
  }
}

export function formatBlock(
  block: Block | MinedBlock,
  hardfork: Hardfork,
  isFull: boolean,
): object {
  const { values, hash, parentHash } = block
  const mined = 'transaction' in block ? block : undefined
  return {
    number: values.number,
    hash,
    parentHash,
    ...formatSettings(values, hardfork),
    gasUsed: mined?.result.gasUsed ?? 0n,
    ...(isAtLeast(hardfork, 'shanghai') && { withdrawals: [], withdrawalsRoot: NO_ROOT }),
    ...(isAtLeast(hardfork, 'cancun') && {
      blobGasUsed: BigInt(mined?.transaction.blobVersionedHashes?.length ?? 0) * GAS_PER_BLOB,
      parentBeaconBlockRoot: NO_ROOT,
    }),
    nonce: '0x0000000000000000',
    extraData: '0x',
    logsBloom: bloomOf(mined?.result.logs ?? []),
    sha3Uncles: NO_UNCLES_HASH,
    stateRoot: NO_ROOT,
    receiptsRoot: NO_ROOT,
    transactionsRoot: NO_ROOT,
    uncles: [],
    transactions: mined ? [isFull ? formatTransaction(mined) : mined.transaction.hash] : [],
  }
}
