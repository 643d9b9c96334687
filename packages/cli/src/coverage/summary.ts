import { stripVTControlCharacters } from 'node:util'
import type { FileCoverage } from '#analysis'
import { printable } from '#project'
import { renderTable } from '../table.ts'
import type { Colors } from '../terminal.ts'
import { describeTotal, gradeOf, MEASURES, totalsOf, UNDECIDED_REASON } from './totals.ts'

/** Lines that hold anything undecided, by file. Undefined if there are none. */
export function undecidedWarning(files: readonly FileCoverage[]): string | undefined {
  const places = files.flatMap(({ source, statements, functions, branches }) => {
    const items = [
      ...[...statements, ...functions].filter(({ hits }) => hits === undefined),
      ...branches.filter(({ ways }) => ways.includes(undefined)),
    ]
    const lines = [...new Set(items.map(({ line }) => line))].sort((left, right) => left - right)
    return lines.length > 0 ? `  ${source}: ${lines.join(', ')}` : []
  })
  if (places.length === 0) return undefined
  const heading = `these lines hold code that may or may not have run, and that the figures count as missed: ${UNDECIDED_REASON}.`
  return [heading, ...places].join('\n')
}

/** forge's table. Where the terminal is too narrow for it, each file gets lines of its own. */
export function summaryLines(
  files: readonly FileCoverage[],
  colors: Colors,
  columns = Infinity,
): string[] {
  const paints = { none: colors.dim, low: colors.red, medium: colors.yellow, high: colors.green }
  const rowOf = (name: string, counted: readonly FileCoverage[]): string[] => [
    printable(name),
    ...totalsOf(counted).map((total) => paints[gradeOf(total)](describeTotal(total))),
  ]
  const header = ['File', ...MEASURES.map((measure) => `% ${measure}`)]
  const rows = [...files.map((file) => rowOf(file.source, [file])), rowOf('Total', files)]
  const table = renderTable(header, rows)
  if (table.indexOf('\n') <= columns) return [table]
  const widths = totalsOf(files).map(
    ({ total }) => describeTotal({ hit: total, total, undecided: 0 }).length,
  )
  const align = (cells: readonly string[]): string =>
    cells
      .map(
        (cell, index) =>
          ' '.repeat(
            2 + Math.max(0, (widths[index] as number) - stripVTControlCharacters(cell).length),
          ) + cell,
      )
      .join('')
  return [align(header.slice(1)), ...rows.flatMap(([name = '', ...cells]) => [name, align(cells)])]
}
