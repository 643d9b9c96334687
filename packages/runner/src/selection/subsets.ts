import { existsSync, rmSync, statSync } from 'node:fs'
import { type Config, readCached, readText, writeAtomically } from '#compiler'
import { functionName } from '#project'
import type { SuiteResult } from '../results/results.ts'
import type { Suite, Test } from './discovery.ts'

/** One of `count` shares of the tests. The first has index 1. */
export interface Shard {
  index: number
  count: number
}

function keepTests(
  suites: readonly Suite[],
  isKept: (test: Test, suite: Suite) => boolean,
): Suite[] {
  return suites
    .map((suite) => ({ ...suite, tests: suite.tests.filter((test) => isKept(test, suite)) }))
    .filter(({ tests }) => tests.length > 0)
}

/**
 * Deals the tests out in turn, kind by kind, so that each shard gets its share of the long ones.
 * Only names decide, which are the same on every machine.
 */
export function selectShard(suites: readonly Suite[], { index, count }: Shard): Suite[] {
  const keyOf = ({ kind, signature }: Test, { contract }: Suite): string =>
    `${kind} ${contract.id} ${signature}`
  const keys = new Set(suites.flatMap((suite) => suite.tests.map((test) => keyOf(test, suite))))
  const own = new Set([...keys].sort().filter((_, place) => place % count === index - 1))
  return keepTests(suites, (test, suite) => own.has(keyOf(test, suite)))
}

/** A missing or damaged file only makes --rerun run everything. */
function readList(file: string, separator: RegExp): string[] {
  try {
    return readText(file).split(separator).filter(Boolean)
  } catch {
    return []
  }
}

/** The file is forge's: the names of the tests joined by `|`, or from forge 1.8 on JSON. */
function readNames({ testFailuresFile }: Config): string[] {
  const failures = readCached<{ failures?: { test: string }[] }>(testFailuresFile)?.failures
  if (Array.isArray(failures)) return failures.map(({ test }) => functionName(String(test)))
  return readList(testFailuresFile, /[|\s\0]/)
}

/** The tests with the name of one that failed when it last ran, or all if there is none. */
export function selectFailures(suites: readonly Suite[], config: Config): Suite[] {
  const names = new Set(readNames(config))
  const failed = keepTests(suites, ({ name }) => names.has(name))
  return failed.length > 0 ? failed : [...suites]
}

/**
 * Adds a run's failures to the file, and takes out the tests that have now passed. Tests may share
 * a name, so a second file says which of them failed, with a line of `signature suite` for each.
 * `isPartial` tells whether the project has tests that `suites` lacks.
 */
export function recordFailures(
  config: Config,
  suites: readonly Suite[],
  results: readonly SuiteResult[],
  isPartial: () => boolean,
): void {
  const idsIn = ({ contract, tests }: Suite): string[] =>
    tests.map(({ signature }) => `${signature} ${contract.id}`)
  const idFile = `${config.testFailuresFile}-by-suite`
  const before = readNames(config)
  // forge rewrites only the first file.
  const isCurrent = before.length > 0 && changeTime(idFile) >= changeTime(config.testFailuresFile)
  const known = isCurrent ? readList(idFile, /\r?\n/) : []
  const failing = new Set(known)
  const notRun = new Set(suites.flatMap(idsIn))
  for (const { id, tests, setUp } of results) {
    for (const { signature, status } of tests) {
      // When a suite cannot be set up, all its tests have yet to pass.
      const ids = setUp?.obstacles
        ? suites.filter(({ contract }) => contract.id === id).flatMap(idsIn)
        : [`${signature} ${id}`]
      for (const each of ids) {
        notRun.delete(each)
        failing[status === 'Failure' ? 'add' : 'delete'](each)
      }
    }
  }
  // A name from forge may be that of any test, so it stays until all of them have run.
  const settled = new Set(known.map(functionName))
  const open = new Set([...notRun].map(functionName))
  const forges = before.filter((name) => !settled.has(name) && (open.has(name) || isPartial()))
  const ids = [...failing].filter((id) => !forges.includes(functionName(id)))
  const names = new Set([...forges, ...ids.map(functionName)])
  try {
    writeList(config.testFailuresFile, [...names], '|')
    writeList(idFile, ids, '\n')
  } catch {
    // The tests of a read-only project have run all the same.
  }
}

function changeTime(file: string): number {
  return existsSync(file) ? statSync(file).mtimeMs : 0
}

function writeList(file: string, items: readonly string[], separator: string): void {
  if (items.length > 0) writeAtomically(file, items.join(separator))
  else rmSync(file, { force: true })
}
