import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { ProjectError, readText, writeAtomically } from '#compiler'
import type { Project } from '../open.ts'
import { isPartialRun } from '../selection/partial-run.ts'
import type { GasSnapshots, SuiteResult } from './results.ts'

function byKey([left]: [string, unknown], [right]: [string, unknown]): number {
  return Buffer.compare(Buffer.from(left), Buffer.from(right))
}

/** All that the tests recorded. Of two values under one name, the later test's is kept. */
function collectGasSnapshots(suites: readonly SuiteResult[]): GasSnapshots {
  const groups = new Map<string, Map<string, bigint>>()
  for (const { gasSnapshots } of suites.flatMap(({ tests }) => tests)) {
    for (const [group, values] of gasSnapshots ?? []) {
      const merged = groups.get(group) ?? new Map()
      for (const [name, value] of values) merged.set(name, value)
      groups.set(group, merged)
    }
  }
  return groups
}

function readGroup(file: string): Map<string, unknown> {
  if (!existsSync(file)) return new Map()
  try {
    return new Map(Object.entries(JSON.parse(readText(file))))
  } catch (cause) {
    const remedy = 'Fix it, or delete it and run all tests to write it anew.'
    throw new ProjectError(`cannot read ${file}: ${(cause as Error).message}. ${remedy}`, { cause })
  }
}

/** A line for each value that differs. As in forge, a name that only one side has is no difference. */
function compareGasSnapshots(folder: string, groups: GasSnapshots): string[] {
  return [...groups].sort(byKey).flatMap(([group, values]) => {
    const savedValues = readGroup(join(folder, `${group}.json`))
    return [...values].sort(byKey).flatMap(([name, value]) => {
      const saved = String(savedValues.get(name) ?? value)
      return saved === String(value) ? [] : `- [${group}] [${name}] ${saved} → ${value}`
    })
  })
}

/** Writes each group's file, byte for byte as forge does. A partial run keeps the other names. */
function writeGasSnapshots(folder: string, groups: GasSnapshots, isPartial: boolean): void {
  for (const [group, values] of groups) {
    const file = join(folder, `${group}.json`)
    if (dirname(file) !== folder) {
      throw new ProjectError(`the snapshot group "${group}" is not a file name. Rename it.`)
    }
    // An object would move names that look like numbers to the front.
    const lines = [...new Map([...(isPartial ? readGroup(file) : []), ...values])]
      .sort(byKey)
      .map(([name, value]) => `  ${JSON.stringify(name)}: "${value}"`)
    writeAtomically(file, `{\n${lines.join(',\n')}\n}`)
  }
}

/** Checks and writes the snapshot files at the end of a run, as the settings ask. */
export function settleGasSnapshots(
  { config, suites }: Project,
  results: readonly SuiteResult[],
  mayWrite: boolean,
): void {
  const snapshots = collectGasSnapshots(results)
  if (snapshots.size === 0) return
  const lines = config.gasSnapshotCheck ? compareGasSnapshots(config.snapshots, snapshots) : []
  if (lines.length > 0) {
    throw new ProjectError(['Snapshots differ from previous run', ...lines].join('\n'))
  }
  if (!config.gasSnapshotEmit || !mayWrite) return
  const ran = results.flatMap(({ tests }) => tests).filter(({ status }) => status !== 'Skipped')
  const hasLeftOut = ran.length < suites.flatMap(({ tests }) => tests).length
  writeGasSnapshots(config.snapshots, snapshots, hasLeftOut || isPartialRun(config, results))
}
