import { findSimilarCode } from '../../../cheatcodes/src/index.ts'
import type { Contract } from '../../../compiler/src/index.ts'
import { type Address, type Call, type Inspector, toHex } from '../../../evm/src/index.ts'
import type { Test } from '../discovery.ts'
import type { ReadySuite } from '../suite/context.ts'
import { Catalog, codeAt } from '../trace/catalog.ts'

/** Contracts by address, each with its init code if its creation was seen. */
export type SeenContracts = ReadonlyMap<Address, Uint8Array | undefined>

/** Notes the accounts that are created or called. */
export class AccountWatcher implements Inspector {
  readonly seen = new Map<Address, Uint8Array | undefined>()

  exit({ isCheat, isCreation, target, data }: Call): undefined {
    if (isCreation) this.seen.set(target, data)
    else if (!isCheat && !this.seen.has(target)) this.seen.set(target, undefined)
  }
}

/** Runs a suite's set-up, and notes its contracts if a fuzzer will need them. */
export async function watchSetUp<Result>(
  { chain }: ReadySuite['executor'],
  tests: readonly Test[],
  setUp: () => Promise<Result>,
): Promise<[Result, SeenContracts]> {
  const watcher = new AccountWatcher()
  const subscription = chain.inspectors.watch(watcher)
  subscription.setActive(tests.some(({ kind }) => kind === 'fuzz' || kind === 'invariant'))
  const result = await setUp().finally(subscription.remove)
  const contracts = [...watcher.seen].filter(([address]) => codeAt(chain.world, address).length > 0)
  return [result, new Map(contracts)]
}

/** Tells which of the project's contracts is at an address. */
export class Identifier {
  private readonly suite: ReadySuite
  private readonly similar = new WeakMap<Uint8Array, Contract | undefined>()

  constructor(suite: ReadySuite) {
    this.suite = suite
  }

  identify(address: Address, initCode: Uint8Array | undefined): Contract | undefined {
    const { executor, project } = this.suite
    const code = codeAt(executor.chain.world, address)
    if (code.length === 0) return undefined
    const catalog = Catalog.of(project.build)
    // Without metadata, contracts that differ only in their constructors have the same code.
    const known = (initCode && catalog.identify(initCode)) ?? catalog.identify(code)
    return known?.contract ?? this.findSimilar(code)
  }

  private findSimilar(code: Uint8Array): Contract | undefined {
    const { executor, project } = this.suite
    if (!this.similar.has(code)) {
      const artifacts = executor.cheats.settings.artifacts()
      const path = findSimilarCode(artifacts, toHex(code), 'deployedCode')?.artifactPath
      this.similar.set(
        code,
        project.build.contracts.find(({ artifactPath }) => artifactPath === path),
      )
    }
    return this.similar.get(code)
  }
}
