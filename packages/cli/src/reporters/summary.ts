import { printable } from '#project'
import { type SuiteResult, splitSuiteId, type TestStatus } from '#runner'
import { print, printJson } from '../output.ts'
import { renderTable } from '../table.ts'
import { type Colors, formatDuration } from '../terminal.ts'
import type { Reporter } from './reporter.ts'

interface SummaryOptions {
  json?: boolean
  detailed?: boolean
}

function summarize({ id, tests, milliseconds }: SuiteResult, detailed = false): object {
  const count = (wanted: TestStatus): number =>
    tests.filter(({ status }) => status === wanted).length
  const { source, name } = splitSuiteId(id)
  return {
    suite: name,
    passed: count('Success'),
    failed: count('Failure'),
    skipped: count('Skipped'),
    ...(detailed && { file_path: source, duration: formatDuration(milliseconds) }),
  }
}

/** Prints a row for each suite at the end, as `forge test --summary` does. */
export function summaryReporter({ json, detailed }: SummaryOptions, colors: Colors): Reporter {
  return {
    onEnd(suites) {
      const results = suites.map((suite) => summarize(suite, detailed))
      if (json) return printJson({ results })
      const header = [
        'Test Suite',
        colors.green('Passed'),
        colors.red('Failed'),
        colors.yellow('Skipped'),
        ...(detailed ? ['File Path', 'Duration'] : []),
      ]
      const rows = results.map((row) => Object.values(row).map((cell) => printable(String(cell))))
      print(['', renderTable(header, rows)])
    },
  }
}
