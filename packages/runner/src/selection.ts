import { rmSync } from 'node:fs'
import { type Config, readText, writeAtomically } from '../../compiler/src/index.ts'
import { functionName, type Suite, type Test } from './discovery.ts'
import type { SuiteResult } from './results.ts'

/** One of `count` shares of the tests. The first has index 1. */
export interface Shard {
  index: number
  count: number
}

function keepTests(suites: readonly Suite[], isKept: (test: Test) => boolean): Suite[] {
  return suites
    .map((suite) => ({ ...suite, tests: suite.tests.filter(isKept) }))
    .filter(({ tests }) => tests.length > 0)
}

/**
 * Deals the tests out in turn, kind by kind, so that each shard gets its share of the long ones.
 * Only names decide, which are the same on every machine.
 */
export function selectShard(suites: readonly Suite[], { index, count }: Shard): Suite[] {
  const all = suites.flatMap(({ contract, tests }) =>
    tests.map((test) => ({ test, key: `${test.kind} ${contract.id} ${test.signature}` })),
  )
  const keys = [...new Set(all.map(({ key }) => key))].sort()
  const ownKeys = new Set(keys.filter((_, place) => place % count === index - 1))
  const own = new Set(all.filter(({ key }) => ownKeys.has(key)).map(({ test }) => test))
  return keepTests(suites, (test) => own.has(test))
}

/** The file is forge's: the names of the tests, joined by `|`. */
function readFailures({ testFailuresFile }: Config): Set<string> {
  try {
    return new Set(
      readText(testFailuresFile)
        .split(/[|\s\0]/)
        .filter(Boolean),
    )
  } catch {
    // A missing or damaged file only makes --rerun run everything.
    return new Set()
  }
}

/** The tests that failed when they last ran, or all if there is none. */
export function selectFailures(suites: readonly Suite[], config: Config): Suite[] {
  const names = readFailures(config)
  const failed = keepTests(suites, ({ name }) => names.has(name))
  return failed.length > 0 ? failed : [...suites]
}

/** Adds a run's failures to the file, and takes out the tests that have now passed. */
export function recordFailures(
  config: Config,
  suites: readonly Suite[],
  results: readonly SuiteResult[],
): void {
  const before = readFailures(config)
  const failed = new Set<string>()
  const passed = new Set<string>()
  for (const { id, tests, setUp } of results) {
    for (const { signature, status } of tests) {
      // When a suite cannot be set up, all its tests have yet to pass.
      const names = setUp?.obstacles
        ? suites
            .flatMap((suite) => (suite.contract.id === id ? suite.tests : []))
            .map(({ name }) => name)
        : [functionName(signature)]
      for (const name of names) (status === 'Failure' ? failed : passed).add(name)
    }
  }
  const names = new Set([...[...before].filter((name) => !passed.has(name)), ...failed])
  try {
    if (names.size > 0) writeAtomically(config.testFailuresFile, [...names].join('|'))
    else if (before.size > 0) rmSync(config.testFailuresFile, { force: true })
  } catch {
    // The tests of a read-only project have run all the same.
  }
}
