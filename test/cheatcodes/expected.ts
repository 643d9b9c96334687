// The tables of forge's results that lie in test projects. `npm run record` rewrites them.

import { readFileSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { testsIn } from '../cli/cheatvm.ts'

/** The name of each table, and the flags of the run that it holds. */
export const TABLES = { 'expected.tsv': [], 'expected-isolate.tsv': ['--isolate'] }

/** Keeps a run from the signature cache in the home folder, which changes some reasons. */
export const WITHOUT_SIGNATURES = { HOME: tmpdir() }

/**
 * A row may leave out a gas figure that depends on the machine, and give `*` for such a reason.
 * With a note under `differs`, which says what forge does, it holds our result instead of forge's.
 */
const COLUMNS = ['suite', 'test', 'kind', 'status', 'gas', 'reason', 'differs']

function byId(rows) {
  return new Map(rows.map((row) => [`${row.suite} ${row.test}`, row]))
}

export function readTable(file) {
  const lines = readFileSync(file, 'utf8').split(/\r?\n/).slice(1).filter(Boolean)
  return byId(
    lines
      .map((line) => line.split('\t'))
      .map((cells) => Object.fromEntries(COLUMNS.map((name, at) => [name, cells[at] ?? '']))),
  )
}

export function writeTable(file, rows) {
  const hasNotes = rows.some(({ differs }) => differs)
  const columns = hasNotes ? COLUMNS : COLUMNS.slice(0, -1)
  const lines = rows.map((row) => columns.map((name) => row[name]).join('\t')).sort()
  writeFileSync(file, `${[columns.join('\t'), ...lines].join('\n')}\n`)
}

/** The rows for a run with `--json`. */
export function tableOf(run) {
  return byId(
    [...testsIn(run)].map(([id, { kind, status, reason }]) => ({
      suite: id.slice(0, id.lastIndexOf(' ')),
      test: id.slice(id.lastIndexOf(' ') + 1),
      kind: Object.keys(kind)[0],
      status,
      gas: `${kind.Unit?.gas ?? ''}`,
      reason: (reason ?? '')
        .replaceAll('\\', '\\\\')
        .replaceAll('\t', '\\t')
        .replaceAll('\n', '\\n'),
    })),
  )
}

/** A result, without what its row leaves open. */
export function maskedLike(row, result) {
  const gas = row.gas === '' && row.kind === result.kind ? '' : result.gas
  return { ...result, gas, reason: row.reason === '*' ? '*' : result.reason }
}

export function differences(expected, actual) {
  const unexpected = [...actual.keys()].filter((id) => !expected.has(id))
  return [...expected]
    .flatMap(([id, row]) => {
      if (!actual.has(id)) return `${id}: did not run`
      const got = maskedLike(row, actual.get(id))
      return ['kind', 'status', 'gas', 'reason']
        .filter((field) => got[field] !== row[field])
        .map((field) => `${id}: ${field} is ${got[field]}, not ${row[field]}`)
    })
    .concat(unexpected.map((id) => `${id}: unexpected`))
}
