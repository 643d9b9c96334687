import { toBeHex, toQuantity } from 'ethers'
import { InputError, readQuantity } from '#evm'
import type { Started } from '#runtime'
import type { EthereumProvider } from './provider.ts'

type NumberLike = bigint | number | string

export interface SnapshotRestorer {
  readonly snapshotId: string
  /** Goes back to the snapshot, as often as needed. That discards the snapshots taken since. */
  restore(): Promise<void>
}

const DAY = 86_400

const duration = {
  millis: (count: number): number => Math.floor(count / 1000),
  seconds: (count: number): number => count,
  minutes: (count: number): number => count * 60,
  hours: (count: number): number => count * 3600,
  days: (count: number): number => count * DAY,
  weeks: (count: number): number => count * 7 * DAY,
  years: (count: number): number => count * 365 * DAY,
}

export interface Time {
  /** Each gives a number of seconds. */
  readonly duration: typeof duration
  /** The timestamp of the latest block. */
  latest(): Promise<number>
  latestBlock(): Promise<number>
  /** Mines a block this many seconds after the latest, and gives its timestamp. */
  increase(seconds: NumberLike): Promise<number>
  /** Mines a block at this time. */
  increaseTo(timestamp: NumberLike | Date): Promise<void>
  setNextBlockTimestamp(timestamp: NumberLike | Date): Promise<void>
}

/** Hardhat's network helpers. They need no `this`, so they can be destructured. */
export interface NetworkHelpers<Connection = unknown> {
  readonly time: Time
  /** Runs a named function the first time, and afterwards goes back to the state that it left. */
  loadFixture<Value>(fixture: (connection: Connection) => Promise<Value>): Promise<Value>
  /** Makes `loadFixture` run each function again. */
  clearSnapshots(): void
  takeSnapshot(): Promise<SnapshotRestorer>
  mine(blocks?: NumberLike, options?: { interval?: NumberLike }): Promise<void>
  mineUpTo(blockNumber: NumberLike): Promise<void>
  dropTransaction(hash: string): Promise<boolean>
  getStorageAt(address: string, slot: NumberLike, block?: NumberLike): Promise<string>
  setStorageAt(address: string, slot: NumberLike, value: NumberLike): Promise<void>
  setBalance(address: string, balance: NumberLike): Promise<void>
  setCode(address: string, code: string): Promise<void>
  setNonce(address: string, nonce: NumberLike): Promise<void>
  impersonateAccount(address: string): Promise<void>
  stopImpersonatingAccount(address: string): Promise<void>
  setBlockGasLimit(gasLimit: NumberLike): Promise<void>
  setCoinbase(address: string): Promise<void>
  setNextBlockBaseFeePerGas(baseFee: NumberLike): Promise<void>
  setPrevRandao(value: NumberLike): Promise<void>
}

const quantity = (value: NumberLike, name: string): string => toQuantity(readQuantity(value, name))
const word = (value: NumberLike, name: string): string => toBeHex(readQuantity(value, name), 32)

const GONE = 'cannot restore this snapshot: the chain has gone back to an earlier one'

function createTime({ send }: EthereumProvider): Time {
  const time: Time = {
    duration,
    latest: async () => Number((await send('eth_getBlockByNumber', ['latest', false])).timestamp),
    latestBlock: async () => Number(await send('eth_blockNumber')),
    async increase(seconds) {
      await time.increaseTo(BigInt(await time.latest()) + readQuantity(seconds, 'the seconds'))
      return time.latest()
    },
    async increaseTo(timestamp) {
      await time.setNextBlockTimestamp(timestamp)
      await send('hardhat_mine')
    },
    async setNextBlockTimestamp(given) {
      const timestamp = given instanceof Date ? duration.millis(given.getTime()) : given
      await send('evm_setNextBlockTimestamp', [quantity(timestamp, 'the timestamp')])
    },
  }
  return time
}

export function createNetworkHelpers<Connection>(
  provider: EthereumProvider,
  restore: Started['restore'],
  connection: () => Connection,
): NetworkHelpers<Connection> {
  const time = createTime(provider)
  const order = async (method: string, ...params: unknown[]): Promise<void> => {
    await provider.send(method, params)
  }
  /** In the order of their snapshots. */
  const loaded: { fixture: unknown; value: unknown; id: number }[] = []

  const helpers: NetworkHelpers<Connection> = {
    time,
    async loadFixture(fixture) {
      const place = loaded.findIndex((one) => one.fixture === fixture)
      const known = loaded[place]
      if (known) {
        if (!(await restore(known.id))) throw new Error(GONE)
        while (loaded.length > place + 1) loaded.pop()
        return known.value as never
      }
      if (fixture.name === '') {
        throw new InputError(
          'Anonymous functions cannot be used as fixtures, since each use would be a new one. Give loadFixture a named function.',
        )
      }
      const value = await fixture(connection())
      loaded.push({ fixture, value, id: Number(await provider.send('evm_snapshot')) })
      return value
    },
    clearSnapshots() {
      loaded.length = 0
    },
    async takeSnapshot() {
      const snapshotId: string = await provider.send('evm_snapshot')
      return {
        snapshotId,
        async restore() {
          if (!(await restore(Number(snapshotId)))) throw new Error(GONE)
        },
      }
    },
    mine: async (blocks = 1, { interval = 1 } = {}) =>
      order('hardhat_mine', quantity(blocks, 'the blocks'), quantity(interval, 'the interval')),
    async mineUpTo(blockNumber) {
      const latest = await time.latestBlock()
      const blocks = readQuantity(blockNumber, 'the block number') - BigInt(latest)
      if (blocks > 0n) return helpers.mine(blocks)
      throw new InputError(`cannot mine up to block ${blockNumber}: the latest is ${latest}`)
    },
    dropTransaction: (hash) => provider.send('hardhat_dropTransaction', [hash]),
    async getStorageAt(address, slot, block = 'latest') {
      const tag = typeof block === 'string' ? block : quantity(block, 'the block')
      return provider.send('eth_getStorageAt', [address, word(slot, 'the slot'), tag])
    },
    setStorageAt: async (address, slot, value) =>
      order('hardhat_setStorageAt', address, quantity(slot, 'the slot'), word(value, 'the value')),
    setBalance: async (address, balance) =>
      order('hardhat_setBalance', address, quantity(balance, 'the balance')),
    setCode: (address, code) => order('hardhat_setCode', address, code),
    setNonce: async (address, nonce) =>
      order('hardhat_setNonce', address, quantity(nonce, 'the nonce')),
    impersonateAccount: (address) => order('hardhat_impersonateAccount', address),
    stopImpersonatingAccount: (address) => order('hardhat_stopImpersonatingAccount', address),
    setBlockGasLimit: async (gasLimit) =>
      order('evm_setBlockGasLimit', quantity(gasLimit, 'the gas limit')),
    setCoinbase: (address) => order('hardhat_setCoinbase', address),
    setNextBlockBaseFeePerGas: async (baseFee) =>
      order('hardhat_setNextBlockBaseFeePerGas', quantity(baseFee, 'the base fee')),
    setPrevRandao: async (value) => order('hardhat_setPrevRandao', word(value, 'the value')),
  }
  return helpers
}
