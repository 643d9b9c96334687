import { differencesInCampaign } from './campaigns.ts'
import { excuse } from './listed.ts'
import { type Difference, differences, type Observations } from './observations.ts'
import { isInvariant, type Program } from './program.ts'
import type { Rig } from './rig.ts'

export interface Comparison {
  readonly program: Program
  /** The first that docs/foundry.md does not list. */
  readonly difference: Difference | undefined
  /** The row of that page which covers a difference. */
  readonly listedAs: string | undefined
}

/** A control may be excused by controls of its own, and those could go round in a circle. */
const MAX_CONTROL_DEPTH = 5

/** A control that differs takes the place of its program, whose listed difference would hide that. */
export async function compare(
  rig: Rig,
  programs: readonly Program[],
  depth = 0,
): Promise<Comparison[]> {
  const [theirs, ours] = await Promise.all([rig.askForge(programs), rig.run('cheatvm', programs)])
  const controls = new Map<Program, number>()
  const comparisons = programs.map((program, at) => {
    const [forge, cheatvm] = [theirs.get(program), ours.get(program)] as [
      Observations,
      Observations,
    ]
    const all = (isInvariant(program) ? differencesInCampaign : differences)(forge, cheatvm)
    const excuses = all.map((difference) => excuse({ program, difference, forge, cheatvm }))
    const difference = all[depth < MAX_CONTROL_DEPTH ? excuses.indexOf(undefined) : 0]
    const controlled = excuses.filter((each) => each?.controls.length).reverse()
    const byName = new Map(controlled.map((each) => [each?.name, each?.controls ?? []]))
    if (!difference) for (const control of [...byName.values()].flat()) controls.set(control, at)
    return { program, difference, listedAs: excuses[0]?.name }
  })
  if (controls.size === 0) return comparisons
  const checked = await compare(rig, [...controls.keys()], depth + 1)
  for (const [index, at] of [...controls.values()].entries()) {
    if (checked[index]?.difference) comparisons[at] = checked[index]
  }
  return comparisons
}
