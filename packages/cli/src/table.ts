import Table from 'cli-table3'

/** The borders of forge's tables. */
const BORDERS = {
  top: '-',
  'top-mid': '+',
  'top-left': '╭',
  'top-right': '╮',
  bottom: '-',
  'bottom-mid': '+',
  'bottom-left': '╰',
  'bottom-right': '╯',
  left: '|',
  'left-mid': '|',
  mid: '-',
  'mid-mid': '+',
  right: '|',
  'right-mid': '|',
  middle: '|',
}

/** Cells may have colours. Pass users' text through `printable` first. */
export function renderTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
): string {
  const table = new Table({ head: [...header], chars: BORDERS, style: { head: [], border: [] } })
  table.push(...rows.map((row) => [...row]))
  return table
    .toString()
    .replace(/^\|(-[-+]*)\|$/m, (_, rule: string) => `+${'='.repeat(rule.length)}+`)
}
