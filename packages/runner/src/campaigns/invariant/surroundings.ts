import { isDeepStrictEqual } from 'node:util'
import { type Family, mockCall, mockFunction, pranks, testLogs } from '#cheatcodes'
import type { Executor } from '../../suite/executor.ts'

/** The hooks of these do the same to the same calls for as long as their state is the same. */
const STEADY: readonly Family[] = [mockCall, mockFunction, pranks]

/** All that can decide a call which uses no cheatcode, other than accounts, slots and the clock. */
export class Surroundings {
  private readonly executor: Executor
  private last: unknown[] = []

  constructor(executor: Executor) {
    this.executor = executor
  }

  /** Since this was last called. `unknown` is for hooks that may act on anything. */
  compare(): 'same' | 'changed' | 'unknown' {
    const { chain, cheats } = this.executor
    const { block, transaction } = chain.world
    const { last } = this
    const values: unknown[] = [
      block.chainId,
      block.coinbase,
      block.gasLimit,
      block.baseFee,
      block.blobBaseFee,
      block.difficulty,
      block.prevRandao,
      block.hashes,
      transaction.gasPrice,
      transaction.blobHashes,
      chain.hardfork,
      chain.isGasPaused,
      chain.forks.activeId,
    ]
    this.last = []
    for (const family of cheats.watchingFamilies()) {
      if (STEADY.includes(family)) values.push(family.name, cheats.stateOf(family))
      else if (family !== testLogs) return 'unknown'
    }
    this.last = values
    const isSame = (value: unknown, index: number): boolean =>
      value === last[index] || isDeepStrictEqual(value, last[index])
    return values.length === last.length && values.every(isSame) ? 'same' : 'changed'
  }
}
