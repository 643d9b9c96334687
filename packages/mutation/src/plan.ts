// Which tests a mutant meets, and in what order.

import { type Build, ProjectError } from '#compiler'
import { gasOf, type Project, type Suite, type SuiteResult, type TestKind } from '#runner'
import type { Switch } from './builds/switches.ts'
import type { TestName } from './results.ts'
import type { Step } from './trials/docket.ts'
import { siteKey } from './trials/probe.ts'
import type { Survey } from './trials/survey.ts'
import type { PlannedTest } from './trials/trial.ts'

const TIERS: Record<TestKind, number> = { unit: 0, table: 0, fuzz: 1, invariant: 2 }

/** A test that may kill a mutant. */
export interface Candidate extends PlannedTest {
  /** Of the real build. */
  suite: Suite
  /** In gas, which gives the same order in every run. */
  cost: number
  /** Whether it may change files or run programs. */
  isExclusive: boolean
  /** The usual gas of `setUp`, if that reaches the mutant. */
  setUpGas?: number
}

export function nameOf({ suite, test }: Pick<Candidate, 'suite' | 'test'>): TestName {
  return { suite: suite.contract.id, signature: test.signature }
}

function cheapestFirst(candidates: Candidate[]): Candidate[] {
  return candidates.sort(
    (left, right) => TIERS[left.test.kind] - TIERS[right.test.kind] || left.cost - right.cost,
  )
}

/** What the project's passing run tells about its tests. */
export class Baseline {
  private readonly project: Project
  private readonly results: ReadonlyMap<string, SuiteResult>

  constructor(project: Project, results: readonly SuiteResult[]) {
    this.project = project
    this.results = new Map(results.map((result) => [result.id, result]))
  }

  private get mayChangeFiles(): boolean {
    const { ffi, fsPermissions } = this.project.config
    return ffi || fsPermissions.some(({ access }) => access.includes('write'))
  }

  /** The suites that import one of these sources, or that can get its code from a cheatcode. */
  suitesOf(sources: ReadonlySet<string>): Suite[] {
    const { suites, build } = this.project
    return suites.filter(
      (suite) =>
        this.readsArtifacts(suite) ||
        Object.values(build.details(suite.contract).sourceIds).some((one) => sources.has(one)),
    )
  }

  /** What has to be compiled for these suites to run. */
  entriesOf(suites: readonly Suite[]): string[] {
    const { contracts } = this.project.build
    const needed = suites.some((suite) => this.readsArtifacts(suite))
      ? contracts.filter(({ hasCode }) => hasCode)
      : suites.map(({ contract }) => contract)
    return [...new Set(needed.map(({ source }) => source))].sort()
  }

  /** All the tests that may run the code of a source. */
  candidatesFor(source: string): Candidate[] {
    const candidates = this.suitesOf(new Set([source])).flatMap((suite) =>
      (this.results.get(suite.contract.id)?.tests ?? []).flatMap((result) => {
        const test = suite.tests.find(({ signature }) => signature === result.signature)
        if (!test || result.status !== 'Success') return []
        const usualGas = Number(gasOf(result.measurement) ?? 0n)
        return { suite, test, usualGas, cost: usualGas, isExclusive: this.mayChangeFiles }
      }),
    )
    return cheapestFirst(candidates)
  }

  private readsArtifacts({ contract }: Suite): boolean {
    return this.results.get(contract.id)?.tests.some((test) => test.readsArtifacts) ?? false
  }
}

/** The same suite in another build, where its id may have another suffix. */
export function counterpart({ contract, tests }: Suite, { contracts }: Build): Suite {
  const namesakes = contracts.filter(
    ({ source, name }) => source === contract.source && name === contract.name,
  )
  const found = namesakes.find(({ id }) => id === contract.id) ?? namesakes[0]
  if (!found) throw new ProjectError(`${contract.id} has changed during the run. Run again.`)
  return { contract: found, tests }
}

/** The tests that reach a switch, and pass while it is off. */
export function candidatesAt(
  { group, site }: Switch,
  surveys: ReadonlyMap<Suite, Survey>,
): Candidate[] {
  const key = siteKey(group, site)
  const candidates = [...surveys].flatMap(([suite, { setUp, tests }]) => {
    const setUpGas = setUp.sites.has(key) ? setUp.mostGas : undefined
    return tests
      .filter(({ seen, failure }) => !failure && (setUpGas !== undefined || seen.sites.has(key)))
      .map(({ test, seen }) => ({
        suite,
        test,
        usualGas: seen.mostGas,
        cost: seen.totalGas,
        isExclusive: setUp.isExclusive || seen.isExclusive,
        setUpGas,
      }))
  })
  return cheapestFirst(candidates)
}

/** One step for each suite's tests of a tier, so that a mutant needs few runs of `setUp`. */
export function stepsOf(
  candidates: readonly Candidate[],
  build: Build,
  on: Switch | undefined,
): Step[] {
  const steps = new Map<string, Step>()
  for (const { suite, test, usualGas, setUpGas, isExclusive } of candidates) {
    const key = `${TIERS[test.kind]} ${suite.contract.id}`
    const step = steps.get(key) ?? {
      suite: counterpart(suite, build),
      tests: [],
      on,
      setUpGas,
      isUnbounded: on === undefined,
      isExclusive: false,
    }
    step.tests.push({ test, usualGas })
    step.isExclusive ||= isExclusive
    steps.set(key, step)
  }
  return [...steps.values()]
}
