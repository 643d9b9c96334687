import type { FileCoverage, HitCount } from '#analysis'
import { escapeMarkup } from '../markup.ts'
import {
  describeTotal,
  gradeOf,
  MEASURES,
  type Total,
  totalsOf,
  UNDECIDED_REASON,
} from './totals.ts'

const STYLE = `
:root { color-scheme: light dark; font: 15px system-ui, sans-serif }
body { margin: 1.5rem auto; padding: 0 1rem; max-width: 80rem }
h1 { font-size: 1.3rem; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100%; margin: 1rem 0 }
.totals :is(td, th) { padding: .35rem .6rem; border-bottom: 1px solid #8884; text-align: right }
.totals :is(td, th):first-child { text-align: left; overflow-wrap: anywhere }
.totals td + td { white-space: nowrap; font-variant-numeric: tabular-nums }
tfoot { font-weight: bold }
.source { font: 13px/1.45 ui-monospace, monospace }
.source :is(td, th) { padding: 0 .6rem; text-align: right; vertical-align: top; white-space: nowrap }
.source :is(td, th):last-child { text-align: left; white-space: pre-wrap; overflow-wrap: anywhere; width: 100% }
.source a { color: gray; text-decoration: none }
.high, .hit { background: #2da44e30 }
.medium, .partial { background: #e3b34150 }
.low, .missed { background: #f8514945 }
.undecided { background: #8888ff45 }
.legend span { padding: .15rem .5rem; margin-right: .3rem; white-space: nowrap }
`

const LEGEND = `<p class="legend"><span class="hit">ran</span> <span class="partial">ran, but not every way</span> <span class="missed">never ran</span> <span class="undecided">? undecided</span></p>`

function page(title: string, body: readonly string[]): string {
  return [
    '<!doctype html>',
    '<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
    `<title>${escapeMarkup(title)}</title><style>${STYLE}</style>`,
    `<h1>${escapeMarkup(title)}</h1>`,
    ...body,
    '',
  ].join('\n')
}

function totalCell(total: Total): string {
  const doubt = total.undecided > 0 ? `, ${total.undecided} undecided` : ''
  return `<td class="${gradeOf(total)}">${describeTotal(total)}${doubt}</td>`
}

function totalsTable(rows: readonly string[], files: readonly FileCoverage[]): string[] {
  const totals = totalsOf(files)
  const hasDoubt = totals.some(({ undecided }) => undecided > 0)
  return [
    `<table class="totals"><thead><tr><th>File${MEASURES.map((name) => `<th>${name}`).join('')}</thead>`,
    `<tbody>${rows.join('\n')}</tbody>`,
    `<tfoot><tr><td>Total</td>${totals.map(totalCell).join('')}</tr></tfoot></table>`,
    hasDoubt ? `<p>Undecided items count as missed: ${UNDECIDED_REASON}.</p>` : '',
  ]
}

function stateOf(hits: HitCount, parts: readonly HitCount[]): string {
  if (hits === 0) return 'missed'
  if (hits === undefined || parts.includes(undefined)) return 'undecided'
  return parts.includes(0) ? 'partial' : 'hit'
}

function sourceRows({ text, lines, statements, branches }: FileCoverage): string[] {
  const hitsByLine = new Map(lines.map(({ line, hits }) => [line, hits]))
  return text
    .replace(/\n$/, '')
    .split('\n')
    .map((code, index) => {
      const line = index + 1
      const hits = hitsByLine.get(line)
      const ways = branches
        .filter((branch) => branch.line === line)
        .flatMap((branch) => branch.ways)
      const parts = [
        ...ways,
        ...statements.filter((item) => item.line === line).map((item) => item.hits),
      ]
      const cells = [
        `<a href="#L${line}">${line}</a>`,
        hitsByLine.has(line) ? (hits ?? '?') : '',
        ways.map((count) => count ?? '?').join(' / '),
        escapeMarkup(code),
      ]
      const state = hitsByLine.has(line) ? ` class="${stateOf(hits, parts)}"` : ''
      return `<tr id="L${line}"${state}>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`
    })
}

/** The pages of the report, by file name. They need no script and no network. */
export function htmlPages(files: readonly FileCoverage[]): Map<string, string> {
  const pages = new Map<string, string>()
  const rows = files.map((file) => {
    const stem = file.source.replace(/[^\w.-]+/g, '_').replace(/^\.+/, '')
    let name = `${stem.toLowerCase()}.html`
    for (let copy = 2; pages.has(name); copy++) name = `${stem.toLowerCase()}.${copy}.html`
    const body = [
      '<a href="index.html">All files</a>',
      ...totalsTable([], [file]),
      LEGEND,
      '<table class="source"><tr><th>Line<th>Hits<th>Branches<th>Source</tr>',
      ...sourceRows(file),
      '</table>',
    ]
    pages.set(name, page(file.source, body))
    const link = `<a href="${name}">${escapeMarkup(file.source)}</a>`
    return `<tr><td>${link}</td>${totalsOf([file]).map(totalCell).join('')}</tr>`
  })
  return pages.set('index.html', page('Coverage', totalsTable(rows, files)))
}
