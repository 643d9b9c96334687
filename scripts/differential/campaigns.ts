// Tells a campaign's own calls from what the tools run after it, which the interpreter takes for more of them.

import {
  type Difference,
  differences,
  FIRST_CHECK,
  FIRST_HANDLER_CALL,
  type Observations,
} from './observations.ts'

/** The number of the handler's stage that an observation ends, if it ends one. */
export function handlerStageOf(name: string): number | undefined {
  const stage = Number(/^stage (\d+)$/.exec(name)?.[1])
  return stage >= FIRST_HANDLER_CALL && stage < FIRST_CHECK ? stage : undefined
}

/** forge checks the invariant only after a call that has succeeded. */
export function isChecked(forge: Observations, stage: number): boolean {
  return forge.has(`stage ${FIRST_CHECK + stage - FIRST_HANDLER_CALL + 1}`)
}

/** The names of what forge saw while it played the successful calls again, with no check between them. */
function replayedIn(forge: Observations): Set<string> | undefined {
  const names = [...forge.keys()]
  const hasFailed = forge.get('status') === 'Failure'
  let [reverts, successes, own] = [Number(forge.get('reverts')), 0, 0]
  for (const [at, name] of names.entries()) {
    const stage = handlerStageOf(name)
    if (stage !== undefined) {
      // The replay of a failure after one call looks like another call and its check.
      const isReplay = reverts === 0 && (!isChecked(forge, stage) || (hasFailed && successes === 1))
      if (isReplay) return new Set(names.slice(own))
      if (isChecked(forge, stage)) successes++
      else reverts--
    }
    if (name.startsWith('stage ')) own = at + 1
  }
  return undefined
}

export function differencesInCampaign(forge: Observations, cheatvm: Observations): Difference[] {
  const replayed = replayedIn(forge)
  const haveFailed = [forge, cheatvm].every((seen) => seen.get('status') === 'Failure')
  return differences(forge, cheatvm).filter(({ name }) => {
    if (name === 'status' || name === 'reason') return true
    // cheatvm goes on after a failure, to look for others.
    if (name === 'reverts') return !haveFailed
    // After the last call, a check cannot be told from the one that each tool makes for its logs.
    if (/after 4|stage 132/.test(name)) return false
    // If all calls have reverted, that is the only one, even if the last of them left no trace.
    if (forge.get('reverts') === '4' && /after 3|stage 131/.test(name)) return false
    return !replayed || (forge.has(name) && !replayed.has(name))
  })
}
