// Blocks, transactions, receipts and logs as JSON-RPC spells them.

import {
  asBuffer,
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
import { type Block, gasUsedBy, type MinedTransaction } from '../chain/block.ts'
import { hashOfText } from '../hash-of-text.ts'
import type { SealedTransaction } from '../transaction.ts'

const EMPTY_ROOT = '0x56e81f171bcc55a6ff8345e692c0f86e5b48e01b996cadc001622fb5e363b421'
const NO_REQUESTS_HASH = '0xe3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'
const NO_UNCLES_HASH = '0x1dcc4de8dec75d7aab85b567b6ccd41ad312451b948a7413f0a142fd40d49347'
/** Roughly what RLP takes for a header, and for a transaction without its data. */
const HEADER_SIZE = 610
const TRANSACTION_SIZE = 115
const BLOOM_SIZE = 256
const GAS_PER_BLOB = 1n << 17n

const bloom = asBuffer(new Uint8Array(BLOOM_SIZE))
const EMPTY_BLOOM = toHex(bloom)

/** Spells integers and bytes as hex at any depth, and leaves out undefined fields. */
export function toJson(value: unknown): unknown {
  if (typeof value === 'bigint') return `0x${value.toString(16)}`
  if (value instanceof Uint8Array) return toHex(value)
  if (Array.isArray(value)) return value.map(toJson)
  if (typeof value !== 'object' || value === null) return value ?? null
  const json: Record<string, unknown> = {}
  for (const key in value) {
    const field = (value as typeof json)[key]
    if (field !== undefined) json[key] = typeof field === 'string' ? field : toJson(field)
  }
  return json
}

function bloomOf(logs: readonly Log[]): Hex {
  if (logs.length === 0) return EMPTY_BLOOM
  bloom.fill(0)
  const add = (item: Uint8Array): void => {
    const digest = asBuffer(keccak256(item))
    for (let at = 0; at < 6; at += 2) {
      const bit = digest.readUint16BE(at) % (BLOOM_SIZE * 8)
      const byte = BLOOM_SIZE - 1 - (bit >> 3)
      bloom[byte] = bloom.readUint8(byte) | (1 << (bit & 7))
    }
  }
  for (const { address, topics } of logs) [fromHex(address), ...topics].forEach(add)
  return toHex(bloom)
}

export function formatLog(mined: MinedTransaction, index: number): object {
  const { block, transaction, result } = mined
  const { address, topics, data } = result.logs[index] as Log
  return {
    address,
    topics,
    data,
    blockHash: block.hash,
    blockNumber: block.values.number,
    blockTimestamp: block.values.timestamp,
    transactionHash: transaction.hash,
    transactionIndex: BigInt(mined.index),
    logIndex: BigInt(mined.firstLogIndex + index),
    removed: false,
  }
}

/** Without `mined`, it is one that waits in the pool. */
export function formatSealed(transaction: SealedTransaction, mined?: MinedTransaction): object {
  const { type, chainId, yParity } = transaction
  const legacyV = chainId === undefined ? 27n + yParity : 35n + 2n * chainId + yParity
  return {
    type,
    chainId,
    hash: transaction.hash,
    from: transaction.from,
    to: transaction.to ?? null,
    nonce: transaction.nonce,
    value: transaction.value,
    input: transaction.input,
    gas: transaction.gas,
    gasPrice: mined?.result.gasPrice ?? transaction.maxFeePerGas,
    maxFeePerGas: type < 2n ? undefined : transaction.maxFeePerGas,
    maxPriorityFeePerGas: type < 2n ? undefined : transaction.maxPriorityFeePerGas,
    maxFeePerBlobGas: transaction.maxFeePerBlobGas,
    blobVersionedHashes: transaction.blobVersionedHashes,
    accessList: type === 0n ? undefined : (transaction.accessList ?? []),
    authorizationList: transaction.authorizationList,
    v: type === 0n ? legacyV : yParity,
    yParity: type === 0n ? undefined : yParity,
    r: toWordHex(transaction.r),
    s: toWordHex(transaction.s),
    blockHash: mined?.block.hash ?? null,
    blockNumber: mined?.block.values.number ?? null,
    transactionIndex: mined ? BigInt(mined.index) : null,
  }
}

export const formatTransaction = (mined: MinedTransaction): object =>
  formatSealed(mined.transaction, mined)

function blobGasOf({ transaction }: MinedTransaction): bigint {
  return BigInt(transaction.blobVersionedHashes?.length ?? 0) * GAS_PER_BLOB
}

export function formatReceipt(mined: MinedTransaction): object {
  const { block, transaction, result } = mined
  const blobs = transaction.blobVersionedHashes
  return {
    blockHash: block.hash,
    blockNumber: block.values.number,
    transactionIndex: BigInt(mined.index),
    transactionHash: transaction.hash,
    type: transaction.type,
    from: transaction.from,
    to: transaction.to ?? null,
    contractAddress: result.createdAddress ?? null,
    status: result.status === 'success' ? 1n : 0n,
    gasUsed: result.gasUsed,
    cumulativeGasUsed: mined.cumulativeGasUsed,
    effectiveGasPrice: result.gasPrice,
    blobGasUsed: blobs && blobGasOf(mined),
    blobGasPrice: blobs && block.values.blobBaseFee,
    logs: result.logs.map((_, index) => formatLog(mined, index)),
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

/** No tries are kept, so a root is a stand-in that differs from block to block. */
function standInRoot(name: string, { hash }: Block): Uint8Array {
  return hashOfText(`${name} ${hash}`)
}

export function formatHeader(block: Block, hardfork: Hardfork): object {
  const { values, hash, parentHash, transactions } = block
  const isEmpty = transactions.length === 0
  const sizeOf = ({ transaction }: MinedTransaction): number =>
    TRANSACTION_SIZE + transaction.input.length / 2 - 1
  return {
    number: values.number,
    hash,
    parentHash,
    ...formatSettings(values, hardfork),
    gasUsed: gasUsedBy(block),
    ...(isAtLeast(hardfork, 'shanghai') && { withdrawalsRoot: EMPTY_ROOT }),
    ...(isAtLeast(hardfork, 'cancun') && {
      blobGasUsed: transactions.reduce((sum, mined) => sum + blobGasOf(mined), 0n),
      parentBeaconBlockRoot: toWordHex(0n),
    }),
    ...(isAtLeast(hardfork, 'prague') && { requestsHash: NO_REQUESTS_HASH }),
    nonce: '0x0000000000000000',
    extraData: '0x',
    logsBloom: bloomOf(transactions.flatMap(({ result }) => result.logs)),
    sha3Uncles: NO_UNCLES_HASH,
    stateRoot: standInRoot('state', block),
    receiptsRoot: isEmpty ? EMPTY_ROOT : standInRoot('receipts', block),
    transactionsRoot: isEmpty ? EMPTY_ROOT : standInRoot('transactions', block),
    totalDifficulty: values.difficulty * (values.number + 1n),
    size: BigInt(transactions.reduce((sum, mined) => sum + sizeOf(mined), HEADER_SIZE)),
  }
}

export function formatBlock(block: Block, hardfork: Hardfork, isFull: boolean): object {
  return Object.assign(formatHeader(block, hardfork), {
    withdrawals: isAtLeast(hardfork, 'shanghai') ? [] : undefined,
    uncles: [],
    transactions: block.transactions.map((mined) =>
      isFull ? formatTransaction(mined) : mined.transaction.hash,
    ),
  })
}
