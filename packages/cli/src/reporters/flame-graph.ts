import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import type { Flame } from '#analysis'
import { writeAtomically } from '#compiler'
import { functionName } from '#project'
import { type SuiteResult, splitSuiteId } from '#runner'
import { escapeMarkup } from '../markup.ts'

const WIDTH = 1200
const MARGIN = 10
const TITLE_HEIGHT = 44
const ROW_HEIGHT = 19
const CHARACTER_WIDTH = 7.3
const PADDING = 4

const STYLE = `text { font: 12px monospace; pointer-events: none }
.title { font: bold 16px sans-serif; text-anchor: middle }
g:hover rect { stroke: black }`

function depthOf({ callees }: Flame): number {
  return 1 + callees.reduce((deepest, callee) => Math.max(deepest, depthOf(callee)), 0)
}

/** A function has the same warm colour wherever it appears. */
function colorOf(name: string): string {
  const hash = crc32(name)
  return `hsl(${hash % 50}, 90%, ${62 + ((hash >>> 8) % 14)}%)`
}

/** As much as fits: the gas goes first, then the contract, then the end of the name. */
function captionOf({ name, gas }: Flame, width: number): string {
  const room = Math.floor((width - 2 * PADDING) / CHARACTER_WIDTH)
  const short = name.slice(name.lastIndexOf('.') + 1)
  const fitting = [`${name} (${gas.toLocaleString('en')})`, name, short].find(
    ({ length }) => length <= room,
  )
  return fitting ?? (room > 2 ? `${short.slice(0, room - 1)}…` : '')
}

function boxes(flame: Flame, whole: number, x: number, y: number): string[] {
  const widthOf = ({ gas }: Flame): number => (gas / whole) * (WIDTH - 2 * MARGIN)
  const { name, gas, callees } = flame
  const width = widthOf(flame)
  const own = callees.reduce((left, callee) => left - callee.gas, gas)
  const share = ((100 * gas) / whole).toFixed(1)
  const tip = `${name}: ${gas.toLocaleString('en')} gas (${share}%), ${own.toLocaleString('en')} of it its own`
  const box =
    `<g><title>${escapeMarkup(tip)}</title>` +
    `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${ROW_HEIGHT - 1}" rx="2" fill="${colorOf(name)}" stroke="white" stroke-width="0.5"/>` +
    `<text x="${(x + PADDING).toFixed(1)}" y="${y + 13}">${escapeMarkup(captionOf(flame, width))}</text></g>`
  let left = x
  const above = callees.flatMap((callee) => {
    const start = left
    left += widthOf(callee)
    return boxes(callee, whole, start, y - ROW_HEIGHT)
  })
  return [box, ...above]
}

/** Callers lie below their callees, and width is gas. */
function flameGraph(title: string, flame: Flame): string {
  const height = TITLE_HEIGHT + depthOf(flame) * ROW_HEIGHT + MARGIN
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" preserveAspectRatio="xMidYMin">`,
    `<title>${escapeMarkup(title)}</title>`,
    `<style>${STYLE}</style>`,
    `<rect width="${WIDTH}" height="${height}" fill="white"/>`,
    `<text class="title" x="${WIDTH / 2}" y="26">${escapeMarkup(title)}</text>`,
    ...boxes(flame, flame.gas, MARGIN, height - MARGIN - ROW_HEIGHT),
    '</svg>\n',
  ].join('\n')
}

/** Writes a file for each test that has a flame, and returns their paths. */
export function writeFlameGraphs(folder: string, results: readonly SuiteResult[]): string[] {
  const paths: string[] = []
  for (const { id, tests } of results) {
    for (const { signature, flame } of tests) {
      if (!flame) continue
      const { name } = splitSuiteId(id)
      const stem = join(folder, `flamegraph_${name}_${functionName(signature)}`)
      let path = `${stem}.svg`
      for (let copy = 2; paths.includes(path); copy++) path = `${stem}_${copy}.svg`
      writeAtomically(path, flameGraph(`Gas of ${name}.${signature}`, flame))
      paths.push(path)
    }
  }
  return paths
}
