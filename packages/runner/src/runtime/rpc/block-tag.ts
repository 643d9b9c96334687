import { InputError, readHash, readQuantity } from '../../../../cheatcodes/src/index.ts'
import type { History } from '../history.ts'

/** Every transaction is mined at once and stays mined, so these all mean the same. */
const LATEST: readonly unknown[] = [undefined, null, 'latest', 'pending', 'safe', 'finalized']
const HASH_LENGTH = 66

/** The number of the block that a tag, a number, a hash or an EIP-1898 object names. */
export function readBlockTag(history: History, tag: unknown): bigint {
  if (LATEST.includes(tag)) return history.latestNumber
  if (tag === 'earliest') return history.firstNumber
  if (typeof tag === 'object') {
    const { blockHash, blockNumber } = tag as Record<string, unknown>
    return readBlockTag(history, blockHash ?? blockNumber)
  }
  if (typeof tag !== 'string' || tag.length !== HASH_LENGTH) return readQuantity(tag, 'the block')
  const block = history.byHash(readHash(tag, 'the block hash'))
  if (!block) throw new InputError(`there is no block with the hash ${tag}`)
  return block.values.number
}
