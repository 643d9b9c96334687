import type { Command } from 'commander'
import { printable } from '#project'
import {
  type ComparedTest,
  type Comparison,
  compareProject,
  type Observation,
  splitSuiteId,
} from '#runner'
import { addProjectFlags } from '../flags.ts'
import { print, printJson } from '../output.ts'
import { announceForge, openTests } from '../run-tests.ts'
import { type Colors, colorsFor, counted, formatDuration } from '../terminal.ts'
import { addEvmFlags, addFilterFlags, type TestFlags } from './test-flags.ts'

const VERDICTS = { Success: 'PASS', Failure: 'FAIL', Skipped: 'SKIP' }
const COLUMN_WIDTH = 38

function nameOf({ suite, signature }: { suite: string; signature: string }): string {
  return `${splitSuiteId(suite).name}.${signature}`
}

function columns(cells: readonly string[]): string {
  return `  ${cells.map((cell) => cell.padEnd(COLUMN_WIDTH)).join(' ')}`.trimEnd()
}

function summarize({ status, gas, logs, milliseconds }: Observation): string {
  const time = formatDuration(milliseconds)
  return `${VERDICTS[status]} ${gas ?? 'unknown'} gas, ${counted(logs.length, 'log')}, ${time}`
}

function explain(
  { sides, differences, divergence }: ComparedTest,
  names: readonly string[],
): string[] {
  const bySide = (title: string, texts: readonly (string | undefined)[]): string[] => [
    `  ${title}:`,
    ...texts.map((text, side) => `    ${names[side]}: ${printable(text ?? '(none)')}`),
  ]
  const [left, right] = sides
  const longer = left.logs.length > right.logs.length ? left : right
  const log = longer.logs.findIndex((_, index) => left.logs[index] !== right.logs[index])
  return [
    ...(differences.includes('reason') ? bySide('Reason', [left.reason, right.reason]) : []),
    ...(log >= 0 ? bySide(`Log ${log + 1}`, [left.logs[log], right.logs[log]]) : []),
    ...(divergence ? bySide(`They diverge at call ${divergence.index + 1}`, divergence.sides) : []),
  ]
}

function describe(
  { sides, tests, differing, needInterceptor }: Comparison,
  colors: Colors,
): string[] {
  const time = (side: 0 | 1): string =>
    formatDuration(tests.reduce((total, test) => total + test.sides[side].milliseconds, 0))
  const apart = needInterceptor.map((test) => `  ${nameOf(test)}: ${test.cheatcodes.join(', ')}`)
  return [
    colors.bold(columns(sides)),
    ...tests.flatMap((test) => [
      test.differences.length === 0
        ? `${colors.green('[SAME]')} ${nameOf(test)}`
        : `${colors.red(`[DIFFERENT: ${test.differences.join(', ')}]`)} ${nameOf(test)}`,
      columns(test.sides.map(summarize)),
      ...explain(test, sides),
    ]),
    ...(apart.length > 0 ? ['', 'Not compared, since they need the interceptor:', ...apart] : []),
    '',
    `Compared ${counted(tests.length, 'test')}: ${counted(differing.length, 'difference')}. ` +
      `${sides[0]} took ${time(0)}, ${sides[1]} ${time(1)}.`,
  ]
}

async function compare({ engines, ...flags }: TestFlags & { engines?: boolean }): Promise<void> {
  const { project, settings } = await openTests(flags, { onForge: announceForge })
  const comparison = await compareProject(project, settings, engines)
  if (flags.json) printJson(comparison)
  else print(describe(comparison, colorsFor(process.stdout)))
  if (comparison.differing.length > 0) process.exitCode = 1
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .description('run the tests on both backends, and show where they differ')
    .option('--engines', 'compare the two engines instead')
    .option('--json', 'print the comparison as JSON')
  addProjectFlags(addEvmFlags(addFilterFlags(command))).action((_path, flags) => compare(flags))
}
