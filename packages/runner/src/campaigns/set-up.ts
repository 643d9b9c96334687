import { codeAt } from '#analysis'
import { type Address, type Call, type Inspector, type StorageAccess, toBigInt } from '#evm'
import { type SetUpFindings, WORD_SIZE } from '#fuzz'
import type { Test } from '../selection/discovery.ts'
import type { Executor } from '../suite/executor.ts'

/** Watching storage is slow, so a set-up that fills many slots is watched for the first only. */
const MAX_WATCHED_WRITES = 512
const LEAST_HASHED_SLOT = 1n << 128n

/** Notes the accounts that are created or called. */
export class AccountWatcher implements Inspector {
  readonly seen = new Map<Address, Uint8Array | undefined>()

  exit({ isCheat, isCreation, target, data }: Call): undefined {
    if (isCreation) this.seen.set(target, data)
    else if (!isCheat && !this.seen.has(target)) this.seen.set(target, undefined)
  }
}

/** Runs a suite's set-up, and watches it if one of the tests is fuzzed. */
export async function watchSetUp<Result>(
  { chain, settings }: Executor,
  tests: readonly Test[],
  setUp: () => Promise<Result>,
): Promise<[Result, SetUpFindings]> {
  const mappingKeys = new Set<bigint>()
  const isFuzzed = tests.some(({ kind }) => kind === 'fuzz' || kind === 'invariant')
  // Its campaigns then find the code translated as they need it.
  chain.feedback?.setRecording(isFuzzed && settings.guidance !== false)
  if (!isFuzzed) return [await setUp(), { contracts: new Map(), mappingKeys }]
  const watcher = new AccountWatcher()
  const accounts = chain.inspectors.watch(watcher)
  let writes = 0
  const storage = chain.inspectors.watch({
    storage({ slot, newValue }: StorageAccess): void {
      if (newValue === undefined || slot < LEAST_HASHED_SLOT) return
      // Solidity hashes a key at the start of memory, where it most often still is.
      const key = chain.frame?.memory.subarray(0, WORD_SIZE)
      if (key) mappingKeys.add(toBigInt(key))
      if (++writes === MAX_WATCHED_WRITES) storage.setActive(false)
    },
  })
  try {
    const result = await setUp()
    const contracts = [...watcher.seen].filter(
      ([address]) => codeAt(chain.world, address).length > 0,
    )
    return [result, { contracts: new Map(contracts), mappingKeys }]
  } finally {
    accounts.remove()
    storage.remove()
  }
}
