import { inspect } from 'node:util'
import type { Secrets } from '#cheatcodes'
import { mismatch } from '#evm'
import { printable, printableLines } from '../printable.ts'
import type { Inspector } from './define-inspector.ts'

/** What inspectors have reported, by their names. Plain data, which a worker can send. */
export type InspectorFindings = ReadonlyMap<string, readonly unknown[]>

const MAX_DEPTH = 32

/** A copy of plain data, with its keys and values put through `change`. Throws for other data. */
export function copyFinding(
  value: unknown,
  change = (leaf: unknown): unknown => leaf,
  depth = 0,
): unknown {
  if (Object(value) !== value && typeof value !== 'symbol') return change(value)
  const copy = (inner: unknown): unknown => copyFinding(inner, change, depth + 1)
  if (depth < MAX_DEPTH && Array.isArray(value)) return value.map(copy)
  const prototype = Object.getPrototypeOf(value)
  if (depth < MAX_DEPTH && (prototype === null || prototype === Object.prototype)) {
    const entries = Object.entries(value as object)
    return Object.fromEntries(entries.map(([key, inner]) => [change(key), copy(inner)]))
  }
  const plain = `made of text, numbers, bigints, booleans, arrays and objects, ${MAX_DEPTH} deep at most`
  throw mismatch('a finding', plain, value)
}

/** Masks text and numbers one by one, since `Secrets` spares the fields that have certain names. */
export function maskFindings(findings: readonly unknown[], secrets: Secrets): unknown[] {
  const leaves: unknown[] = []
  for (const finding of findings) copyFinding(finding, (leaf) => leaves.push(leaf))
  const masked = secrets.mask(leaves).values()
  return findings.map((finding) => copyFinding(finding, () => masked.next().value))
}

export function mergeList(inspector: Inspector, findings: readonly unknown[]): unknown[] {
  if (!inspector.merge) {
    const tagged = (_: string, value: unknown): unknown =>
      typeof value === 'bigint' ? { bigint: String(value) } : value
    return [...new Map(findings.map((one) => [JSON.stringify(one, tagged), one])).values()]
  }
  // It may add up in place, and a test's findings are merged again for its suite.
  const merged = inspector.merge(findings.map((one) => copyFinding(one)))
  if (Array.isArray(merged)) return merged.map((one) => copyFinding(one))
  throw mismatch(`the result of \`merge\` of the inspector "${inspector.name}"`, 'an array', merged)
}

/** One after the other, unmerged. Undefined if there are none. */
export function joinFindings(
  all: readonly (InspectorFindings | undefined)[],
): InspectorFindings | undefined {
  const names = new Set(all.flatMap((one) => [...(one?.keys() ?? [])]))
  if (names.size === 0) return undefined
  return new Map(Array.from(names, (name) => [name, all.flatMap((one) => one?.get(name) ?? [])]))
}

/** In the order of `inspectors`, without those that have found nothing. */
export function mergeFindings(
  inspectors: readonly Inspector[],
  all: readonly (InspectorFindings | undefined)[],
): InspectorFindings {
  const joined = joinFindings(all)
  return new Map(
    inspectors.flatMap((inspector) => {
      const findings = joined?.get(inspector.name)
      const merged = findings ? mergeList(inspector, findings) : []
      return merged.length > 0 ? [[inspector.name, merged] as const] : []
    }),
  )
}

function formatFinding({ format }: Inspector, finding: unknown): string {
  if (format) return String(format(finding))
  const whole = { depth: null, breakLength: Infinity, compact: true, maxArrayLength: null }
  return typeof finding === 'string' ? finding : inspect(finding, whole)
}

/** Merges findings, and gives the lines that show them in a terminal. */
export function findingLines(
  inspectors: readonly Inspector[],
  all: readonly (InspectorFindings | undefined)[],
): string[] {
  const merged = mergeFindings(inspectors, all)
  return inspectors.flatMap((inspector) => {
    const lines = merged
      .get(inspector.name)
      ?.map((finding) => `  ${printableLines(formatFinding(inspector, finding), '  ')}`)
    return lines ? ['', `Findings of ${printable(inspector.name)}:`, ...lines] : []
  })
}
