import type { Contract } from '#compiler'
import type { Hex } from '#evm'
import { functionName } from '#project'
import type { Filter } from './filter.ts'

export type TestKind = 'unit' | 'fuzz' | 'table' | 'invariant'

export interface Test {
  name: string
  signature: string
  selector: Hex
  kind: TestKind
}

/** A test contract, with those of its tests that the filter accepts. */
export interface Suite {
  contract: Contract
  tests: Test[]
}

export function kindOf(signature: string): TestKind | undefined {
  if (signature.startsWith('test')) return signature.endsWith('()') ? 'unit' : 'fuzz'
  if (signature.startsWith('invariant') || signature.startsWith('statefulFuzz')) return 'invariant'
  return signature.startsWith('table') ? 'table' : undefined
}

/** Whether forge itself calls a function of this name in a suite: a test, a fixture or a hook. */
export function isCalledByRunner(name: string): boolean {
  return !!kindOf(name) || name.startsWith('fixture') || /^(setUp|afterInvariant)$/i.test(name)
}

/** Whatever the filter. */
export function allTestsOf(contract: Contract): Test[] {
  return Object.entries(contract.selectors)
    .flatMap(([signature, selector]) => {
      const kind = kindOf(signature)
      if (!kind || contract.outsideAbi.includes(signature)) return []
      return [{ name: functionName(signature), signature, selector, kind }]
    })
    .sort((left, right) => (left.signature < right.signature ? -1 : 1))
}

/** A suite is any contract that has a test and can be deployed without arguments. */
export function discoverSuites(contracts: readonly Contract[], filter: Filter): Suite[] {
  return contracts
    .filter(({ hasCode, constructorTakesArguments }) => hasCode && !constructorTakesArguments)
    .filter(({ source, name }) => filter.acceptsPath(source) && filter.acceptsContract(name))
    .map((contract) => ({
      contract,
      tests: allTestsOf(contract).filter(({ signature }) => filter.acceptsTest(signature)),
    }))
    .filter(({ tests }) => tests.length > 0)
}
