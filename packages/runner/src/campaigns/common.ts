import { SavedFailures, type Subject } from '../fuzz/index.ts'
import type { Replay, Verdict } from '../results.ts'
import type { TestContext } from '../suite/context.ts'

export const SHRINKING_THREW = 'The failure is shown as it was found: shrinking it threw an error.'

export type Conclusion = Omit<Verdict, 'measurement'>

export function tooManyRejects(allowed: number): string {
  return `\`vm.assume\` rejected too many inputs (${allowed} allowed)`
}

/** The verdict on a campaign that ended without one run. forge passes it. */
export function nothingChecked(
  section: 'fuzz' | 'invariant',
  { depth, timeout }: { depth?: number; timeout?: number },
  hasRejected: boolean,
): Conclusion {
  const setting = depth === 0 ? 'depth' : timeout === undefined ? 'runs' : 'timeout'
  const cause = hasRejected
    ? '`vm.assume` rejected every input. Bound the inputs instead'
    : `${section}.${setting} is 0. Raise it, or leave the test out with a filter or \`vm.skip\``
  return { status: 'Failure', reason: `nothing was checked, as ${cause}` }
}

export function subjectOf({
  executor,
  project,
  contract,
  test,
  part,
  findings,
}: TestContext): Subject {
  const { chain, cheats, seed, target, config, settings } = executor
  const place = { chain, cheats, build: project.build, address: target, sender: config.sender }
  const draws = { seed, partIndex: part.index, isGuided: settings.guidance !== false }
  return { ...place, ...draws, contract, signature: test.signature, findings }
}

export function savedFailuresOf(context: TestContext, directory: string): SavedFailures {
  const { config, settings } = context.executor
  const used = settings.ignoresSavedFailures ? undefined : directory
  return new SavedFailures(subjectOf(context), config.root, used)
}

/** How to come by the same failure again. */
export function replayOf({ executor, test }: TestContext): Replay {
  const fuzzRuns = test.kind === 'fuzz' ? executor.config.fuzz.runs : undefined
  return { seed: executor.seed, fuzzRuns, isGuided: executor.settings.guidance !== false }
}
