// Finds the mutants that keep a shared build from compiling.

import { findDeclarations } from '#analysis'
import { type CompileError, type Diagnostic, tokenize } from '#compiler'
import type { Mutant, Texts } from '../mutants/mutant.ts'
import { markerAround, markersIn, switchesOf } from './switches.ts'

/** All of it is empty if solc does not say where the fault is. */
export interface Refusal {
  /** These would not compile on their own either. With solc's message. */
  invalid: Map<Mutant, string>
  /** The switches of these are at fault. */
  suspects: Set<Mutant>
  /** For each fault outside any switch, the mutants of the function or else the file that it is in. */
  neighbours: Mutant[][]
}

/** solc's first line. */
export function summaryOf([first]: readonly Diagnostic[]): string {
  return first?.text.split('\n')[0] ?? ''
}

/** Faults in the source have a code, and those of the code generator, such as a deep stack, have none. */
export function isInSource({ code }: Diagnostic): boolean {
  return code !== undefined
}

function markersOfFunctionAt(text: string, offset: number): number[] {
  const around = findDeclarations(tokenize(text)).find(
    ({ start, end }) => start <= offset && offset < end,
  )
  return markersIn(around ? text.slice(around.start, around.end) : text)
}

/** `texts` are the instrumented ones. */
export function blame(
  { diagnostics }: CompileError,
  mutants: readonly Mutant[],
  texts: Texts,
): Refusal {
  const refusal: Refusal = { invalid: new Map(), suspects: new Set(), neighbours: [] }
  const switches = [...switchesOf(mutants)]
  for (const diagnostic of diagnostics) {
    const { source = '' } = diagnostic
    const text = texts.get(source) ?? ''
    const offset = Buffer.from(text).toString('utf8', 0, diagnostic.offset ?? 0).length
    const own = switches.filter(([mutant]) => mutant.source === source)
    const marker = markerAround(text, offset)
    if (marker === undefined) {
      const markers = new Set(markersOfFunctionAt(text, offset))
      refusal.neighbours.push(
        own.flatMap(([mutant, { site }]) => (markers.has(site) ? mutant : [])),
      )
    }
    for (const [mutant, on] of own) {
      if (marker === on.mutant && isInSource(diagnostic)) {
        refusal.invalid.set(mutant, summaryOf([diagnostic]))
      } else if (marker === on.mutant || marker === on.site) {
        refusal.suspects.add(mutant)
      }
    }
  }
  for (const mutant of refusal.invalid.keys()) refusal.suspects.delete(mutant)
  return refusal
}

/** Smaller builds in which to look for the fault. There are none if all mutants share a site. */
export function partsOf(mutants: readonly Mutant[], { neighbours }: Refusal): Mutant[][] {
  const sites = [...new Set(mutants.map(({ site }) => site))]
  if (sites.length === 1) return []
  const split = (partOf: (mutant: Mutant) => number): Mutant[][] =>
    [...new Set(mutants.map(partOf))].map((part) => mutants.filter((one) => partOf(one) === part))
  const byPlace = split((mutant) => neighbours.findIndex((group) => group.includes(mutant)))
  const firstHalf = new Set(sites.slice(0, sites.length >> 1))
  return byPlace.length > 1 ? byPlace : split(({ site }) => Number(firstHalf.has(site)))
}
