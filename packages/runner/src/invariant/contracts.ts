import { findSimilarCode } from '../../../cheatcodes/src/index.ts'
import type { Contract } from '../../../compiler/src/index.ts'
import {
  type Address,
  type Call,
  type Inspector,
  type Outcome,
  toHex,
} from '../../../evm/src/index.ts'
import type { Test } from '../discovery.ts'
import type { ReadySuite } from '../suite/context.ts'
import { Catalog, codeAt } from '../trace/catalog.ts'

/** Contracts by address, each with its init code if its creation was seen. */
export type SeenContracts = ReadonlyMap<Address, Uint8Array | undefined>

/** Notes the contracts that are created. */
export class CreationWatcher implements Inspector {
  readonly seen = new Map<Address, Uint8Array | undefined>()

  exit(call: Call, outcome: Outcome): undefined {
    if (call.isCreation && outcome.status === 'success') this.seen.set(call.target, call.data)
  }
}

/** Runs a suite's set-up. forge knows the contracts that it created or called, and no others. */
export async function watchSetUp<Result>(
  { chain }: ReadySuite['executor'],
  tests: readonly Test[],
  setUp: () => Promise<Result>,
): Promise<[Result, SeenContracts]> {
  const seen = new Map<Address, Uint8Array | undefined>()
  if (!tests.some(({ kind }) => kind === 'fuzz' || kind === 'invariant'))
    return [await setUp(), seen]
  const subscription = chain.inspectors.watch({
    exit({ isCheat, isCreation, codeAddress, target, data }): undefined {
      if (isCreation) seen.set(target, data)
      else if (!isCheat && !seen.has(codeAddress)) seen.set(codeAddress, undefined)
    },
  })
  const result = await setUp().finally(subscription.remove)
  const hasCode = ([address]: [Address, unknown]): boolean =>
    codeAt(chain.world, address).length > 0
  return [result, new Map([...seen].filter(hasCode))]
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
    const created = initCode && catalog.identify(initCode)?.contract
    const isUnchanged =
      created && project.build.details(created).deployed.bytes.length === code.length
    return (isUnchanged ? created : catalog.identify(code)?.contract) ?? this.findSimilar(code)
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
