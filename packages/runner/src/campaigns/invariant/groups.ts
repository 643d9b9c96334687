// Which invariants share a campaign.

import { isDeepStrictEqual } from 'node:util'
import { applyInlineConfig, type Config, type Contract } from '#compiler'
import type { Project } from '../../open.ts'
import { allTestsOf, type Test } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'

function isSameConfig(left: Config, right: Config): boolean {
  return left === right || isDeepStrictEqual({ ...left, warnings: [] }, { ...right, warnings: [] })
}

/** Invariants with the same settings are one group. An inspector hears of one test at a time. */
export function groupTests(project: Project, contract: Contract, tests: readonly Test[]): Test[][] {
  const groups: { tests: Test[]; config?: Config }[] = []
  for (const test of tests) {
    const isShared = test.kind === 'invariant' && project.extensions.inspectors.length === 0
    const config = isShared ? applyInlineConfig(project.config, contract, test.name) : undefined
    const group = config && groups.find((each) => each.config && isSameConfig(each.config, config))
    if (group) group.tests.push(test)
    else groups.push({ tests: [test], config })
  }
  return groups.map((group) => group.tests)
}

function invariantsOf(contract: Contract): Test[] {
  return allTestsOf(contract).filter(({ kind }) => kind === 'invariant')
}

/** The group that a test is in when there is no filter, and a name for it that no filter changes. */
export function kinOf(context: TestContext): { kin: Test[]; corpusName: string } {
  const { project, contract, test, executor } = context
  const kin = groupTests(project, contract, invariantsOf(contract)).find((group) =>
    group.some(({ signature }) => signature === test.signature),
  ) as [Test, ...Test[]]
  const isUsual =
    project.extensions.inspectors.length === 0 && isSameConfig(executor.config, context.config)
  // No function can have the usual name.
  return { kin, corpusName: isUsual ? 'all-invariants' : kin[0].name }
}

/** A value for `--match-test` that makes the same group again. Undefined for a test on its own. */
export function patternFor(contract: Contract, tests: readonly Test[]): string | undefined {
  if (tests.length === 1) return undefined
  if (tests.length === invariantsOf(contract).length) return '^(invariant|statefulFuzz)'
  return `^(${tests.map(({ name }) => name.replaceAll('$', '\\$')).join('|')})\\(`
}
