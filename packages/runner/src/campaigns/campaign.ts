// What the campaigns of fuzz tests and of invariants have in common.

import type { Config, FuzzConfig, InvariantConfig } from '#compiler'
import { Corpus, SavedFailures, type Subject } from '#fuzz'
import type { Verdict } from '../results/results.ts'
import type { TestContext } from '../suite/context.ts'

export type Conclusion = Omit<Verdict, 'measurement'>

type Settings = FuzzConfig | InvariantConfig

export const NOT_SHRUNK = 'The failure is shown as it was found: shrinking it threw an error.'

export function subjectOf(context: TestContext, signature: string): Subject {
  const { executor, project, contract, part, findings } = context
  const { chain, cheats, seed, target, config, settings } = executor
  const place = { chain, cheats, build: project.build, address: target, sender: config.sender }
  const draws = { seed, partIndex: part.index, isGuided: settings.guidance !== false }
  return { ...place, ...draws, contract, signature, findings }
}

export function savedFailuresOf(
  context: TestContext,
  { failurePersistDir }: Settings,
  signature: string,
): SavedFailures {
  const { settings, config } = context.executor
  const directory = settings.ignoresSavedFailures ? undefined : failurePersistDir
  return new SavedFailures(subjectOf(context, signature), config.root, directory)
}

/** `name` is that of its folder. */
export function corpusOf(context: TestContext, settings: Settings, name: string): Corpus {
  const { executor, part } = context
  const { count, memory } = part
  return new Corpus(subjectOf(context, name), {
    directory: executor.settings.ignoresSavedFailures ? undefined : settings.corpusDir,
    name,
    root: executor.config.root,
    parts: memory && { count, memory, shareEntries: settings.timeout !== undefined },
  })
}

export function tooManyRejects(allowed: number): string {
  return `\`vm.assume\` rejected too many inputs (${allowed} allowed)`
}

/** Why a campaign fails that ended without one run. forge passes it. */
export function nothingChecked(
  config: Config,
  section: 'fuzz' | 'invariant',
  hasRejected: boolean,
): string {
  const settings: { depth?: number; timeout?: number } = config[section]
  const setting = (['depth', 'timeout'] as const).find((name) => settings[name] === 0) ?? 'runs'
  const cause = hasRejected
    ? '`vm.assume` rejected every input. Bound the inputs instead'
    : `${section}.${setting} is 0. Raise it, or leave the test out with a filter or \`vm.skip\``
  return `nothing was checked, as ${cause}`
}
