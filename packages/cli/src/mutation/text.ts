import { lineFinder } from '#compiler'
import {
  type MutantResult,
  type MutantStatus,
  type MutatedFile,
  type MutationResults,
  scoreOf,
  type TestName,
  tallyOf,
} from '#mutation'
import { printable } from '#project'
import { splitSuiteId } from '#runner'
import { renderTable } from '../table.ts'
import { type Colors, counted } from '../terminal.ts'

const TESTS_SHOWN = 3

/** The mutants that are shown one by one. */
const LABELS: Partial<Record<MutantStatus, string>> = {
  Survived: 'SURVIVED',
  NoCoverage: 'NOT RUN',
  RuntimeError: 'UNDECIDED',
  CompileError: 'DID NOT COMPILE',
}

/** Those that the score leaves out. */
const UNSCORED: [MutantStatus, string][] = [
  ['RuntimeError', 'undecided'],
  ['CompileError', 'did not compile'],
  ['Ignored', 'excluded by comments'],
  ['Pending', 'not tested'],
]

export function testLabel({ suite, signature }: TestName): string {
  return `${splitSuiteId(suite).name}.${signature}`
}

/** Rounded down, so that only a perfect score reads 100. */
export function formatScore(score: number | undefined): string {
  return score === undefined ? 'n/a' : `${(Math.floor(score * 100 + 1e-9) / 100).toFixed(2)}%`
}

function diffLines(text: string, mutant: MutantResult, { red, green }: Colors): string[] {
  const before = text.slice(text.lastIndexOf('\n', mutant.start) + 1, mutant.start)
  const [after = ''] = text.slice(mutant.end).split('\n', 1)
  const indent = /^\s*/.exec(before)?.[0] ?? ''
  const linesOf = (middle: string, sign: string): string[] =>
    (before + middle + after)
      .split('\n')
      .filter((line) => line.trim() !== '')
      .map(
        (line) =>
          `  ${sign} ${printable(line.startsWith(indent) ? line.slice(indent.length) : line)}`,
      )
  const old = linesOf(text.slice(mutant.start, mutant.end), '-')
  const changed = linesOf(mutant.text, '+')
  const lackedBy = (others: string[]) => (line: string) =>
    !others.some((other) => other.slice(3) === line.slice(3))
  return [...old.filter(lackedBy(changed)).map(red), ...changed.filter(lackedBy(old)).map(green)]
}

function explanation({ status, reason, coveredBy }: MutantResult): string[] {
  if (status === 'RuntimeError' || status === 'CompileError')
    return [`  ${printable(reason ?? '')}`]
  if (status !== 'Survived') return []
  const names = coveredBy.slice(0, TESTS_SHOWN).map(testLabel).join(', ')
  const more = coveredBy.length > TESTS_SHOWN ? ` and ${coveredBy.length - TESTS_SHOWN} more` : ''
  return [`  Passed ${printable(names)}${more}`]
}

function mutantLines({ source, text, mutants }: MutatedFile, colors: Colors): string[] {
  const lineAt = lineFinder(text)
  return mutants.flatMap((mutant) => {
    const label = LABELS[mutant.status]
    if (!label) return []
    const place = `${printable(source)}:${lineAt(mutant.start)}`
    return [
      '',
      `${colors.yellow(`[${label}]`)} ${place} (${mutant.kind})`,
      ...diffLines(text, mutant, colors),
      ...explanation(mutant),
    ]
  })
}

function scoreTable(files: readonly MutatedFile[]): string {
  const rowOf = (name: string, own: readonly MutatedFile[]): string[] => {
    const tally = tallyOf(own)
    const counts = [tally.Killed, tally.Timeout, tally.Survived, tally.NoCoverage]
    return [printable(name), formatScore(scoreOf(tally)), ...counts.map(String)]
  }
  return renderTable(
    ['File', 'Score', 'Killed', 'Timed out', 'Survived', 'Not run'],
    [...files.map((file) => rowOf(file.source, [file])), rowOf('Total', files)],
  )
}

/** Each mutant that no test detects or that does not compile, and then the scores. */
export function reportLines(files: readonly MutatedFile[], colors: Colors): string[] {
  if (files.length === 0) return ['There are no mutants to test.']
  const tally = tallyOf(files)
  const unscored = UNSCORED.filter(([status]) => tally[status] > 0)
    .map(([status, words]) => `${tally[status]} ${words}`)
    .join(', ')
  return [
    ...files.flatMap((file) => mutantLines(file, colors)),
    '',
    scoreTable(files),
    ...(unscored ? [`Outside the score: ${unscored}.`] : []),
  ]
}

export function unsoundWarning({ unsound }: MutationResults): string | undefined {
  if (unsound.length === 0) return undefined
  return [
    `${counted(unsound.length, 'test')} failed with no mutant on, and such failures kill nothing. ` +
      'A test does so if it checks gas or code, which the switches change, or if a fuzzer finds an input that fails anyway:',
    ...unsound.map((test) => printable(`  ${testLabel(test)}: ${test.reason}`)),
  ].join('\n')
}
