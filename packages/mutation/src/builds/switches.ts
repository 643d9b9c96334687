// Puts all the mutants of a source into its text, each behind a switch. A switch is a marker, which
// the engine pushes as zero while it is on.

import { groupOf } from '#analysis'
import { markerLiteral } from '#evm'
import type { FunctionSite, Mutant, Site } from '../mutants/mutant.ts'
import { type Edit, edited, type Range } from '../mutants/syntax.ts'

/** Code tests a site's marker whenever it gets there, and a mutant's only if that one is on. */
export interface Switch {
  group: number
  site: number
  mutant: number
}

/** Both count from above 0, as the optimizer would turn a marker that ends in zeros into a shift. */
export function switchesOf(mutants: readonly Mutant[]): Map<Mutant, Switch> {
  const sites = new Map<Site | undefined, number>()
  return new Map(
    mutants.map((mutant) => {
      const site = sites.get(mutant.site) ?? 2 * mutant.index + 2
      sites.set(mutant.site, site)
      return [mutant, { group: groupOf(mutant.source), site, mutant: 2 * mutant.index + 1 }]
    }),
  )
}

/** Not zero unless the marker is. The optimizer cannot know that, and `pure` code may ask. */
function isOff(marker: string): string {
  return `and(not(calldatasize()),${marker})`
}

/** Comments around a mutant's or a site's code tell which of them solc complains of. */
function bracketed(marker: number, code: string): string {
  return `/*<$${marker}*/${code}/*$${marker}>*/`
}

/** The marker of the innermost mutant or site around an offset in an instrumented text. */
export function markerAround(text: string, offset: number): number | undefined {
  const open: number[] = []
  for (const [, opened] of text.slice(0, offset).matchAll(/\/\*(?:<\$(\d+)|\$\d+>)\*\//g)) {
    if (opened) open.push(Number(opened))
    else open.pop()
  }
  return open.at(-1)
}

/** The markers of the mutants and sites that start in a part of an instrumented text. */
export function markersIn(text: string): number[] {
  return Array.from(text.matchAll(/\/\*<\$(\d+)\*\//g), ([, marker]) => Number(marker))
}

/** One version of a site's code. */
interface Arm {
  marker: number
  code: string
}

class Instrumenter {
  private readonly text: string
  private readonly group: number
  private readonly library: string
  private readonly switches: ReadonlyMap<Mutant, Switch>
  private readonly bySite = new Map<Site, Mutant[]>()
  /** Outer sites come before those inside them. */
  private readonly sites: Site[]

  constructor(text: string, mutants: readonly Mutant[]) {
    this.text = text
    this.group = groupOf((mutants[0] as Mutant).source)
    this.library = `Mutants$${this.group}`
    this.switches = switchesOf(mutants)
    for (const mutant of mutants) {
      const site = mutant.site as Site
      this.bySite.set(site, [...(this.bySite.get(site) ?? []), mutant])
    }
    this.sites = [...this.bySite.keys()].sort((left, right) => left.start - right.start)
  }

  whole(): string {
    const test = `assembly{$isOn := iszero(${isOff('$marker')})}`
    return `${this.within({ start: 0, end: this.text.length })}
library ${this.library}{function on(uint256 $marker) internal pure returns (bool $isOn){${test}}}
`
  }

  /** A part of the text, with the switches of the sites in it. */
  private within(range: Range): string {
    const edits: Edit[] = []
    for (const site of this.sites) {
      const isNext = site.start >= (edits.at(-1)?.end ?? range.start) && site.end <= range.end
      if (isNext && site !== range) edits.push({ ...site, text: this.switched(site) })
    }
    return edited(this.text, range, edits)
  }

  private on(marker: number): string {
    return `${this.library}.on(${markerLiteral(this.group, marker)})`
  }

  private switched(site: Site): string {
    const mutants = this.bySite.get(site) as Mutant[]
    const { site: marker } = this.switches.get(mutants[0] as Mutant) as Switch
    const armsOf = (codeOf: (mutant: Mutant, marker: number) => string): Arm[] =>
      mutants.map((mutant) => {
        const own = (this.switches.get(mutant) as Switch).mutant
        return { marker: own, code: codeOf(mutant, own) }
      })
    if (site.form === 'function') {
      const arms = armsOf(({ start }) => this.functionCopy(site, start))
      return bracketed(
        marker,
        this.functions(site, { marker, code: this.functionCopy(site) }, arms),
      )
    }
    const shape = (code: string): string =>
      site.form === 'yul' && site.declared ? code.slice('let'.length) : code
    const original = { marker, code: shape(this.within(site)) }
    const arms = armsOf((mutant, own) => bracketed(own, shape(edited(this.text, site, [mutant]))))
    if (site.form === 'yul' && site.setsPointer) {
      return bracketed(marker, this.yulSwitch(original, arms))
    }
    if (site.form === 'yul') return bracketed(marker, this.yul(original, arms, site.declared))
    if (site.form === 'statement') return bracketed(marker, this.statement(original, arms))
    return bracketed(marker, this.expression(original, arms, site.cast))
  }

  private statement(original: Arm, arms: readonly Arm[]): string {
    const choice = arms
      .map(
        ({ marker, code }, index) =>
          `${index < arms.length - 1 ? `if(${this.on(marker)})` : ''}{${code}}`,
      )
      .join('else ')
    return `{if(${this.on(original.marker)}){${choice}}else{${original.code}}}`
  }

  private expression(original: Arm, arms: readonly Arm[], cast = ''): string {
    const choice = arms
      .map(
        ({ marker, code }, index) =>
          `${index < arms.length - 1 ? `${this.on(marker)}?` : ''}${cast}(${code})`,
      )
      .join(':')
    return `(${this.on(original.marker)}?(${choice}):${cast}(${original.code}))`
  }

  /** A `switch` or a variable would take a slot of the stack, which assembly often cannot spare. */
  private yul(original: Arm, arms: readonly Arm[], declared = ''): string {
    const off = (marker: number): string => isOff(markerLiteral(this.group, marker))
    const choice = arms.map(({ marker, code }) => `if iszero(${off(marker)}){${code}}`).join(' ')
    const test = off(original.marker)
    return `${declared} if iszero(${test}){${choice}} if ${test}{${original.code}}`
  }

  /** solc has to see that exactly one arm runs. */
  private yulSwitch(original: Arm, arms: readonly Arm[]): string {
    const choose = (marker: number, ifOn: string, ifOff: string): string =>
      `switch ${isOff(markerLiteral(this.group, marker))} case 0 {${ifOn}} default {${ifOff}}`
    const choice = arms
      .slice(0, -1)
      .reduceRight(
        (rest, { marker, code }) => choose(marker, code, rest),
        (arms.at(-1) as Arm).code,
      )
    return choose(original.marker, choice, original.code)
  }

  /** All of a private copy but its name. It lacks the modifier that starts at `dropped`. */
  private functionCopy({ signature, modifiers, body }: FunctionSite, dropped?: number): string {
    const textOf = (range: Range): string =>
      dropped === undefined ? this.within(range) : edited(this.text, range, [])
    const kept = modifiers.filter(({ start }) => start !== dropped).map(textOf)
    return [signature[0], ...kept, signature[1], textOf(body)].join(' ')
  }

  /** A modifier cannot be skipped, so the function hands its work to one of its copies. */
  private functions(site: FunctionSite, original: Arm, arms: readonly Arm[]): string {
    const nameOf = ({ marker }: Arm): string => `copy$${this.group}$${marker}`
    const calling = (arm: Arm): Arm => ({
      ...arm,
      code: `return ${nameOf(arm)}(${site.parameterNames.join()});`,
    })
    const copies = [original, ...arms].map((arm) => `function ${nameOf(arm)}${arm.code}`)
    return [site.bareHeader, this.statement(calling(original), arms.map(calling)), ...copies].join(
      ' ',
    )
  }
}

/** The mutants must be of this one source, and each must have a site. */
export function instrument(text: string, mutants: readonly Mutant[]): string {
  return new Instrumenter(text, mutants).whole()
}
