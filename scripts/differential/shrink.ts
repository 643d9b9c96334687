// Takes steps out of programs for as long as they still differ. Each round is one batch for all of them.

import { type Comparison, compare } from './compare.ts'
import { type Program, type Step, stepsOf } from './program.ts'
import type { Rig } from './rig.ts'

/** A step to take out, with its body or leaving that in its place. */
interface Cut {
  readonly step: Step
  readonly keepsBody: boolean
}

function cut(program: Program, cuts: readonly Cut[]): Program {
  const rewrite = (steps: readonly Step[]): Step[] =>
    steps.flatMap((step) => {
      const own = cuts.filter((each) => each.step === step)
      if (own.some(({ keepsBody }) => !keepsBody)) return []
      if (!('body' in step)) return [step]
      return own.length > 0 ? rewrite(step.body) : [{ ...step, body: rewrite(step.body) }]
    })
  return { ...program, stages: program.stages.map(rewrite) }
}

function sizeOf({ program }: Comparison): number {
  return (
    stepsOf(program.stages.flat()).length + Number(program.isolate) + Number(program.startsOnFork)
  )
}

/** Runs the candidates of every program, and gives for each those that still differ. */
async function tryAll(rig: Rig, candidates: readonly Program[][]): Promise<Comparison[][]> {
  const compared = await compare(rig, candidates.flat())
  return candidates.map(({ length }) =>
    compared.splice(0, length).filter(({ difference }) => difference),
  )
}

/** What comes after the step that differs can usually go at once. */
export function cutShort({ program, difference }: Comparison): Program {
  const all = stepsOf(program.stages.flat())
  const at = Number.parseInt(difference?.name ?? '', 10)
  const later = at >= 0 ? all.slice(at + stepsOf(all.slice(at, at + 1)).length) : []
  return cut(
    program,
    later.map((step) => ({ step, keepsBody: false })),
  )
}

export async function shrink(rig: Rig, found: readonly Comparison[]): Promise<Comparison[]> {
  const short = await tryAll(
    rig,
    found.map((each) => [cutShort(each)]),
  )
  let open = found.map((each, at) => short[at]?.[0] ?? each)
  const done: Comparison[] = []
  while (open.length > 0) {
    const cutOf = new Map<Program, Cut>()
    const singles = await tryAll(
      rig,
      open.map(({ program }) => [
        ...stepsOf(program.stages.flat())
          .flatMap((step) =>
            [false, ...('body' in step && step.body.length > 0 ? [true] : [])].map((keepsBody) => ({
              step,
              keepsBody,
            })),
          )
          .map((each) => {
            const smaller = cut(program, [each])
            cutOf.set(smaller, each)
            return smaller
          }),
        ...(program.isolate ? [{ ...program, isolate: false }] : []),
        ...(program.startsOnFork ? [{ ...program, startsOnFork: false }] : []),
      ]),
    )
    // Cuts that each work alone mostly work together.
    const combined = await tryAll(
      rig,
      open.map(({ program }, at) => {
        const cuts = (singles[at] ?? []).flatMap((each) => cutOf.get(each.program) ?? []).reverse()
        return cuts.slice(1).map((_, last) => cut(program, cuts.slice(0, last + 2)))
      }),
    )
    open = open.flatMap((current, at) => {
      const smaller = [...(singles[at] ?? []), ...(combined[at] ?? [])]
      if (smaller.length === 0) done.push(current)
      return smaller.sort((left, right) => sizeOf(left) - sizeOf(right)).slice(0, 1)
    })
  }
  return done.sort((left, right) => sizeOf(left) - sizeOf(right))
}
