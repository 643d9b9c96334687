import type { Colors } from '../terminal.ts'
import type { Entry } from './file.ts'

interface Pair {
  name: string
  now: Entry
  before: Entry | undefined
}

function nameOf({ contract, signature }: Entry): string {
  return `${contract}::${signature}`
}

/** Contracts in different files may share a name. Their entries then pair up in order of gas. */
function pairUp(entries: readonly Entry[], saved: readonly Entry[]): Pair[] {
  const byGas = (left: Entry, right: Entry): number => Number(left.gas - right.gas)
  const waiting = new Map<string, Entry[]>()
  for (const entry of saved.toSorted(byGas)) {
    waiting.set(nameOf(entry), [...(waiting.get(nameOf(entry)) ?? []), entry])
  }
  const partners = new Map(
    entries.toSorted(byGas).map((now) => [now, waiting.get(nameOf(now))?.shift()]),
  )
  return entries.map((now) => ({ name: nameOf(now), now, before: partners.get(now) }))
}

/** The entries, and the saved ones that none of them replaces. Of namesakes, the nearest in gas goes. */
export function mergeEntries(entries: readonly Entry[], saved: readonly Entry[]): Entry[] {
  const kept = new Map<string, Entry[]>(saved.map((entry) => [nameOf(entry), []]))
  for (const entry of saved) kept.get(nameOf(entry))?.push(entry)
  for (const entry of entries) {
    const distance = ({ gas }: Entry): number => Math.abs(Number(gas - entry.gas))
    kept
      .get(nameOf(entry))
      ?.sort((left, right) => distance(left) - distance(right))
      .shift()
  }
  return [...entries, ...[...kept.values()].flat()]
}

/** As in forge, the change is measured against the larger figure. */
function isWithin(left: bigint, right: bigint, percent: number): boolean {
  const [low, high] = left < right ? [left, right] : [right, left]
  return low === high || (1 - Number(low) / Number(high)) * 100 < percent
}

/** A line for each test that is new, or whose gas has changed by `tolerance` percent or more. */
export function checkEntries(
  entries: readonly Entry[],
  saved: readonly Entry[],
  tolerance = 0,
): string[] {
  return pairUp(entries, saved).flatMap(({ name, now, before }) => {
    if (!before) return `No matching snapshot entry found for "${name}" in snapshot file`
    if (isWithin(now.gas, before.gas, tolerance)) return []
    return `Diff in "${name}": consumed "${now.report}" gas, expected "${before.report}" gas`
  })
}

/** Every test's change, the smallest first, and totals. */
export function diffEntries(
  entries: readonly Entry[],
  saved: readonly Entry[],
  colors: Colors,
): string[] {
  const pairs = pairUp(entries, saved)
  const changes = pairs.flatMap(({ name, now, before }) =>
    before ? { name, from: Number(before.gas), by: Number(now.gas - before.gas) } : [],
  )
  const ratio = (by: number, from: number): number => (by === 0 ? 0 : by / from)
  const tint = (by: number, text: string): string =>
    by === 0 ? text : (by > 0 ? colors.red : colors.green)(text)
  const arrow = (by: number): string => tint(by, '↓━↑'.charAt(Math.sign(by) + 1))
  const percent = (by: number, from: number): string =>
    tint(by, `${(ratio(by, from) * 100).toFixed(3)}%`)
  const tally = (sign: number): string =>
    `${arrow(sign)} ${changes.filter(({ by }) => Math.sign(by) === sign).length}`
  const sum = (field: 'by' | 'from'): number =>
    changes.reduce((total, one) => total + one[field], 0)
  const added = pairs
    .filter(({ before }) => !before)
    .map(({ name }) => `  ${colors.green('+')} ${name}`)

  changes.sort(
    (left, right) => Math.abs(ratio(left.by, left.from)) - Math.abs(ratio(right.by, right.from)),
  )
  return [
    ...changes.map(
      ({ name, from, by }) =>
        `${arrow(by)} ${name} (gas: ${from} → ${from + by} | ${tint(by, String(by))} ${percent(by, from)})`,
    ),
    ...(added.length > 0 ? ['', colors.yellow('New tests:'), ...added] : []),
    '',
    '-'.repeat(80),
    `Total tests: ${changes.length}, ${tally(1)}, ${tally(-1)}, ${tally(0)}`,
    `Overall gas change: ${tint(sum('by'), String(sum('by')))} (${percent(sum('by'), sum('from'))})`,
  ]
}
