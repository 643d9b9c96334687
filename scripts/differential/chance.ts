// `rollFork` journals the accounts that it warms in the order of a hash table. Which of them a
// revert then makes cold again changes from one run of forge to the next.

import type { Comparison } from './compare.ts'
import { differences, type Observations } from './observations.ts'
import { stepsOf } from './program.ts'
import type { Rig } from './rig.ts'

const TRIES = 40

/** Excuses a difference if forge, asked again and again, once gives all that cheatvm gives. */
export async function excuseChance(rig: Rig, comparison: Comparison): Promise<Comparison> {
  const { program, difference } = comparison
  const rolls = stepsOf(program.stages.flat()).some(
    (step) => step.op === 'cheat' && step.signature.startsWith('rollFork'),
  )
  if (!difference || !rolls) return comparison
  const copies = Array.from({ length: TRIES }, () => ({ ...program }))
  const ours = (await rig.run('cheatvm', [program])).get(program) as Observations
  const theirs = [...(await rig.run('forge', copies)).values()]
  return theirs.some((seen) => differences(seen, ours).length === 0)
    ? { program, difference: undefined, listedAs: 'warmth after rollFork and a revert' }
    : comparison
}
