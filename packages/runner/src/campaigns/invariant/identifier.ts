import { Catalog, codeAt } from '#analysis'
import { findSimilarCode } from '#cheatcodes'
import type { Contract } from '#compiler'
import { type Address, toHex } from '#evm'
import type { ReadySuite } from '../../suite/context.ts'

/** Tells which of the project's contracts is at an address. */
export class Identifier {
  private readonly suite: ReadySuite
  private readonly similar = new WeakMap<Uint8Array, Contract | undefined>()

  constructor(suite: ReadySuite) {
    this.suite = suite
  }

  identify(address: Address, initCode?: Uint8Array): Contract | undefined {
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
