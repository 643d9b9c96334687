import {
  copyFinding,
  findingLines,
  type Inspector,
  type InspectorFindings,
  mergeFindings,
} from '#project'
import { findingsOf } from '#runner'
import { print } from '../output.ts'
import type { Reporter } from './reporter.ts'

/** A field for a test or suite that has findings. A bigint becomes its digits, as a string. */
export function findingsField(
  inspectors: readonly Inspector[],
  all: readonly (InspectorFindings | undefined)[],
): { findings?: unknown } {
  const merged = mergeFindings(inspectors, all)
  if (merged.size === 0) return {}
  const toJson = (leaf: unknown): unknown => (typeof leaf === 'bigint' ? String(leaf) : leaf)
  const lists = Array.from(merged, ([name, list]) => [
    name,
    list.map((one) => copyFinding(one, toJson)),
  ])
  return { findings: Object.fromEntries(lists) }
}

/** Prints what inspectors have found in the whole run. */
export function findingsReporter(inspectors: readonly Inspector[]): Reporter {
  return {
    onEnd(results) {
      const lines = findingLines(inspectors, results.flatMap(findingsOf))
      if (lines.length > 0) print(lines)
    },
  }
}
