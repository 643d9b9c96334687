import { type Hex, InputError, type MaybePromise, readHash, readQuantity } from '#evm'
import type { MinedTransaction } from '../chain/block.ts'
import type { History } from '../chain/history.ts'
import type { Moment } from '../local-node.ts'
import { findRemote } from './endpoint.ts'

/** A block is final at once. Methods for which `pending` is something else look for it first. */
const LATEST: readonly unknown[] = [undefined, null, 'latest', 'pending', 'safe', 'finalized']
const HASH_LENGTH = 66

export const isLatest = (tag: unknown): boolean => LATEST.includes(tag)

export async function numberOfHash(history: History, hash: Hex): Promise<bigint | undefined> {
  const local = history.numberOf(hash)
  if (local !== undefined) return local
  const block = await findRemote(history, 'eth_getBlockByHash', [hash, false], 'number')
  return block && BigInt(block.number as Hex)
}

/** The number of the block that a tag, a number, a hash or an EIP-1898 object names. */
export async function readBlockTag(history: History, tag: unknown): Promise<bigint> {
  if (isLatest(tag)) return history.latestNumber
  if (tag === 'earliest') return 0n
  if (typeof tag === 'object') {
    const { blockHash, blockNumber } = tag as Record<string, unknown>
    return readBlockTag(history, blockHash ?? blockNumber)
  }
  if (typeof tag !== 'string' || tag.length !== HASH_LENGTH) return readQuantity(tag, 'the block')
  const number = await numberOfHash(history, readHash(tag, 'the block hash'))
  if (number === undefined) throw new InputError(`there is no block with the hash ${tag}`)
  return number
}

export function minedWith(history: History, hash: unknown): MinedTransaction {
  const mined = history.transaction(readHash(hash, 'the hash'))
  if (mined) return mined
  throw new InputError(`this runtime has mined no transaction with the hash ${hash}`)
}

/** Also takes `{ beforeTransaction: hash }` and `{ afterTransaction: hash }`. */
export function readMoment(history: History, tag: unknown): MaybePromise<Moment> {
  if (tag === 'pending') return tag
  if (isLatest(tag)) return history.latestNumber
  const { beforeTransaction, afterTransaction } = Object(tag)
  const given = beforeTransaction ?? afterTransaction
  if (given === undefined) return readBlockTag(history, tag)
  return {
    mined: minedWith(history, given),
    side: beforeTransaction ? 'stateBefore' : 'stateAfter',
  }
}
