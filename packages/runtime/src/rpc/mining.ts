// The methods of Hardhat and anvil that decide when a block is mined, and with which values.

import { randomInt } from 'node:crypto'
import { clearTimeout, setTimeout } from 'node:timers'
import { listOf, mismatch, optional, type Reader, readAddress, readBoolean, readHash } from '#evm'
import type { LocalNode } from '../local-node.ts'
import { largest } from '../transaction.ts'
import { forBothNodes, type Methods } from './method.ts'
import { readUint64 } from './overrides.ts'

/** Hardhat counts the interval in milliseconds and anvil in seconds, under one name. */
const LEAST_MILLISECONDS = 100
const LONGEST_TIMER = 2 ** 31 - 1

/** Hardhat's users also write times as decimal strings. */
const readCount: Reader<bigint> = (value, name) => {
  const isDecimal = typeof value === 'string' && /^\d+$/.test(value)
  return readUint64(isDecimal ? BigInt(value) : value, name)
}
const maybeCount = optional(readCount)

export function miningMethods(node: LocalNode): Methods {
  const { miner, next, executor } = node
  let timer: NodeJS.Timeout | undefined
  let intervalSeconds: number | undefined

  /** The timer does not keep the process alive. */
  function mineEvery(least: number, most = least): void {
    if (least > most || most > LONGEST_TIMER) {
      throw mismatch('the interval', `a time or a range below ${LONGEST_TIMER} ms`, [least, most])
    }
    clearTimeout(timer)
    intervalSeconds = most === 0 ? undefined : most / 1000
    const mine = async (): Promise<void> => {
      if (timer !== own) return
      mineEvery(least, most)
      await miner.mine(1n)
    }
    const own =
      most === 0 ? undefined : setTimeout(() => node.run(mine), randomInt(least, most + 1)).unref()
    timer = own
  }

  function setIntervalInSeconds(seconds: unknown): void {
    mineEvery(Number(readCount(seconds, 'the interval')) * 1000)
    miner.isAutomatic = false
  }

  const shared: Methods = {
    setAutomine(isOn) {
      miner.isAutomatic = readBoolean(isOn, 'the setting')
      return true
    },
    setNextBlockTimestamp(value) {
      const timestamp = readCount(value, 'the timestamp')
      next.setTimestamp(timestamp)
      return String(timestamp)
    },
    increaseTime(seconds) {
      next.delay(readCount(seconds, 'the time'))
      return Number(next.plan.totalDelay)
    },
    /** Unlike the next block's timestamp, it may be in the past. */
    setTime(value) {
      const timestamp = readCount(value, 'the timestamp')
      const { block } = node.chain.world
      const skipped = timestamp - block.timestamp
      if (skipped < next.leastStep) block.timestamp = largest(timestamp - next.leastStep, 0n)
      next.set({ timestamp })
      return Number(largest(skipped, 0n))
    },
    setBlockGasLimit(value) {
      const gasLimit = readCount(value, 'the gas limit')
      if (gasLimit === 0n) throw mismatch('the gas limit', 'above 0', value)
      next.set({ gasLimit })
      return true
    },
  }

  return {
    ...forBothNodes(shared, 'evm'),
    ...forBothNodes({
      getAutomine: () => miner.isAutomatic,
      setNextBlockBaseFeePerGas(baseFee) {
        next.set({ baseFee: readCount(baseFee, 'the base fee') })
        return true
      },
      setCoinbase(coinbase) {
        next.set({ coinbase: readAddress(coinbase, 'the coinbase') })
        return true
      },
      setPrevRandao(value) {
        next.set({ prevRandao: BigInt(readHash(value, 'the value')) })
        return true
      },
      removeBlockTimestampInterval() {
        const hadOne = next.plan.interval !== undefined
        next.change({ interval: undefined })
        return hadOne
      },
    }),
    anvil_setBlockTimestampInterval: (seconds) =>
      next.change({ interval: readCount(seconds, 'the interval') }),
    // viem sends milliseconds under this name.
    hardhat_setBlockTimestampInterval: (milliseconds) =>
      next.change({ interval: readCount(milliseconds, 'the interval') / 1000n }),
    eth_mining: () => miner.isAutomatic,
    evm_mine: (options) =>
      executor.atomically(async () => {
        const { timestamp, blocks } =
          typeof options === 'object' ? Object(options) : { timestamp: options, blocks: undefined }
        const time = maybeCount(timestamp, 'the timestamp')
        if (time !== undefined) next.setTimestamp(time)
        await miner.mine(maybeCount(blocks, 'the count') ?? 1n)
        return '0x0'
      }),
    async hardhat_mine(count, interval) {
      const seconds = maybeCount(interval, 'the interval') ?? 1n
      await miner.mine(maybeCount(count, 'the count') ?? 1n, seconds)
      return true
    },
    // Unlike Hardhat, anvil also lets the interval pass before the first block.
    anvil_mine: (value, interval) =>
      executor.atomically(() => {
        const count = maybeCount(value, 'the count') ?? 1n
        const seconds = maybeCount(interval, 'the interval') || undefined
        if (seconds && count > 0n) next.delay(seconds)
        return miner.mine(count, seconds)
      }),
    evm_setIntervalMining(value) {
      const [least = 0, most = least] = listOf(readCount)([value].flat(), 'the interval').map(
        Number,
      )
      const mayBeSeconds = !node.dialect.countsMilliseconds && !Array.isArray(value)
      if (mayBeSeconds && most > 0 && most < LEAST_MILLISECONDS) setIntervalInSeconds(most)
      else mineEvery(least, most)
      return true
    },
    anvil_setIntervalMining: setIntervalInSeconds,
    anvil_getIntervalMining: () => intervalSeconds,
  }
}
