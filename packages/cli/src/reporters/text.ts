import { printable, printableLines } from '#project'
import type { Measurement, SuiteResult, TestResult, TestStatus } from '#runner'
import { print } from '../output.ts'
import { type Colors, counted, formatDuration } from '../terminal.ts'
import { callTableLines } from './call-table.ts'
import { replayLines, sequenceLines } from './counterexample.ts'
import { failureDetails, failurePlace, traceLines } from './failure.ts'
import type { Reporter } from './reporter.ts'

export function describeMeasurement(measurement: Measurement): string {
  switch (measurement.kind) {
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

function details({ logs = [], hookStack, stack = hookStack, reason }: TestResult): string[] {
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

export function testLines(test: TestResult, colors: Colors, isQuiet = false): string[] {
  return [
    headline(test, colors),
    ...sequenceLines(test),
    ...(test.warnings ?? []).map((warning) => warningLine(warning, colors)),
    ...callTableLines(test.measurement),
    ...failureDetails(test, colors),
    ...(isQuiet ? [] : [...details(test), ...traceLines(test, colors)]),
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
  return [
    '',
    ...warnings.map((warning) => warningLine(warning, colors)),
    `Ran ${counted(tests.length, 'test')} for ${printable(id)}`,
    ...tests.flatMap((test) =>
      testLines(test, colors, isQuietOnSuccess && test.status !== 'Failure'),
    ),
    suiteFooter(suite, colors),
  ]
}

export function failureLines(results: readonly SuiteResult[], colors: Colors): string[] {
  const lines = results.flatMap(({ id, tests }) => {
    const failures = withStatus(tests, 'Failure')
    if (failures.length === 0) return []
    return [
      `Encountered ${counted(failures.length, 'failing test')} in ${printable(id)}`,
      ...failures.flatMap((test) => [
        headline(test, colors),
        ...failurePlace(test, colors),
        ...sequenceLines(test),
        ...replayLines(id, test),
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
