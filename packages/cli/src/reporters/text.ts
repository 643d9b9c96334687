import { printable, printableLines } from '#project'
import type { Failure, Measurement, SuiteResult, TestResult, TestStatus } from '#runner'
import { print } from '../output.ts'
import { type Colors, counted, formatDuration } from '../terminal.ts'
import { callTableLines } from './call-table.ts'
import { replayLines, sequenceLines } from './counterexample.ts'
import { failureDetails, failurePlace, traceLines } from './failure.ts'
import type { Reporter } from './reporter.ts'
import { searchLines } from './search.ts'

export function describeMeasurement(measurement: Measurement): string {
  switch (measurement.kind) {
    case 'none':
      return '(gas: unknown)'
    case 'unit':
      return `(gas: ${measurement.gas})`
    case 'invariant': {
      const { runs, calls, reverts, bestValue } = measurement
      if (bestValue !== undefined) return `(best: ${bestValue}, runs: ${runs}, calls: ${calls})`
      return `(runs: ${runs}, calls: ${calls}, reverts: ${reverts})`
    }
    default:
      return `(runs: ${measurement.runs}, μ: ${measurement.meanGas}, ~: ${measurement.medianGas})`
  }
}

function describeStatus({ status, reason, counterexample }: TestResult, colors: Colors): string {
  if (status === 'Success') return colors.green('[PASS]')
  let detail = reason === undefined ? '' : `: ${reason}`
  if (counterexample) {
    detail += `; counterexample: calldata=${counterexample.calldata} args=[${counterexample.args}]`
  }
  const shown = printableLines(detail, '  ')
  return status === 'Skipped' ? colors.yellow(`[SKIP${shown}]`) : colors.red(`[FAIL${shown}]`)
}

function headline(test: TestResult, colors: Colors): string {
  return `${describeStatus(test, colors)} ${test.signature} ${describeMeasurement(test.measurement)}`
}

function details({
  logs = [],
  hookStack,
  stack = hookStack,
  reason,
}: TestResult | Failure): string[] {
  const indented = (text: string): string => `  ${printableLines(text, '  ')}`
  const texts = logs.flatMap(({ text }) => text ?? [])
  return [
    ...(stack && stack !== reason ? [indented(stack), ''] : []),
    ...(texts.length > 0 ? ['Logs:', ...texts.map(indented), ''] : []),
  ]
}

function warningLine(warning: string, colors: Colors): string {
  return `${colors.yellow('Warning:')} ${printable(warning)}`
}

/**
 * The failures of a test that no test before it has shown, each with the line that introduces it.
 * A failed assertion in a handler fails all the invariants of its campaign.
 */
function unshownFailures(
  test: TestResult,
  shown: Set<string>,
  colors: Colors,
): { title: string[]; failure: TestResult | Failure }[] {
  const { failures = [], measurement } = test
  if (failures.length === 0) return [{ title: [], failure: test }]
  const campaign = measurement.kind === 'invariant' && measurement.search?.tests[0]
  return failures.flatMap((failure, index) => {
    const key = `${campaign || failure.replay?.file || test.signature} ${failure.id}`
    if (shown.has(key)) return []
    shown.add(key)
    const title = colors.red(`[ALSO: ${printableLines(failure.reason, '  ')}]`)
    return index === 0 ? { title: [], failure: test } : { title: [title], failure }
  })
}

/** The tests of a campaign have its table in common, and the last one shows it. */
function campaignLines({ signature, measurement }: TestResult): string[] {
  const tests = measurement.kind === 'invariant' ? measurement.search?.tests : undefined
  if (tests && tests.at(-1) !== signature) return []
  return [...callTableLines(measurement), ...searchLines(measurement)]
}

export function testLines(
  test: TestResult,
  colors: Colors,
  isQuiet = false,
  shown = new Set<string>(),
): string[] {
  return [
    headline(test, colors),
    ...unshownFailures(test, shown, colors).flatMap(({ title, failure }) => [
      ...title,
      ...sequenceLines(failure.sequence, test.status === 'Success' ? 'Best sequence' : undefined),
      ...failureDetails(failure, colors),
      ...(isQuiet ? [] : [...details(failure), ...traceLines(failure, colors)]),
    ]),
    ...(test.warnings ?? []).map((warning) => warningLine(warning, colors)),
    ...campaignLines(test),
  ]
}

function withStatus(tests: readonly TestResult[], wanted: TestStatus): TestResult[] {
  return tests.filter(({ status }) => status === wanted)
}

function tally(tests: readonly TestResult[], { green, red, yellow }: Colors): string[] {
  return [
    green(withStatus(tests, 'Success').length),
    red(withStatus(tests, 'Failure').length),
    yellow(withStatus(tests, 'Skipped').length),
  ]
}

export function suiteFooter({ tests, milliseconds }: SuiteResult, colors: Colors): string {
  const [passed, failed, skipped] = tally(tests, colors)
  const verdict =
    withStatus(tests, 'Failure').length > 0 ? colors.red('FAILED') : colors.green('ok')
  return `Suite result: ${verdict}. ${passed} passed; ${failed} failed; ${skipped} skipped; finished in ${formatDuration(milliseconds)}`
}

function suiteLines(suite: SuiteResult, colors: Colors, isQuietOnSuccess: boolean): string[] {
  const { id, tests, warnings } = suite
  const shown = new Set<string>()
  return [
    '',
    ...warnings.map((warning) => warningLine(warning, colors)),
    `Ran ${counted(tests.length, 'test')} for ${printable(id)}`,
    ...tests.flatMap((test) =>
      testLines(test, colors, isQuietOnSuccess && test.status !== 'Failure', shown),
    ),
    suiteFooter(suite, colors),
  ]
}

export function failureLines(results: readonly SuiteResult[], colors: Colors): string[] {
  const lines = results.flatMap(({ id, tests }) => {
    const failures = withStatus(tests, 'Failure')
    if (failures.length === 0) return []
    const shown = new Set<string>()
    return [
      `Encountered ${counted(failures.length, 'failing test')} in ${printable(id)}`,
      ...failures.flatMap((test) => [
        headline(test, colors),
        ...unshownFailures(test, shown, colors).flatMap(({ title, failure }) => [
          ...title,
          ...failurePlace(failure, colors),
          ...sequenceLines(failure.sequence),
          ...replayLines(id, { signature: test.signature, replay: failure.replay }),
        ]),
      ]),
      '',
    ]
  })
  if (lines.length === 0) return []
  const tests = results.flatMap((suite) => suite.tests)
  const failed = counted(withStatus(tests, 'Failure').length, 'failing test')
  const passed = counted(withStatus(tests, 'Success').length, 'test')
  return ['', 'Failing tests:', ...lines, `Encountered a total of ${failed}, ${passed} succeeded`]
}

/** Prints each suite as it finishes, then totals and failures, in forge's layout. */
export function textReporter(colors: Colors, isQuietOnSuccess = false): Reporter {
  return {
    onSuite: (result) => print(suiteLines(result, colors, isQuietOnSuccess)),
    onEnd(results, milliseconds) {
      const tests = results.flatMap((suite) => suite.tests)
      const [passed, failed, skipped] = tally(tests, colors)
      const totals = `${passed} tests passed, ${failed} failed, ${skipped} skipped (${tests.length} total tests)`
      print([
        '',
        `Ran ${counted(results.length, 'test suite')} in ${formatDuration(milliseconds)}: ${totals}`,
        ...failureLines(results, colors),
      ])
    },
  }
}
