import { Fuzzer, type FuzzerOptions, type SavedFailure, SavedFailures } from '#fuzz'
import { recordsOf } from '../results/records.ts'
import { crashed, type Replay, type Verdict } from '../results/results.ts'
import type { TestContext } from '../suite/context.ts'

export type Conclusion = Omit<Verdict, 'measurement'>

/** What the campaigns of fuzz tests and of invariants have in common. */
export class Campaign {
  protected readonly context: TestContext
  protected readonly fuzzer: Fuzzer
  protected readonly saved: SavedFailures
  /** How to come by the same failure again. */
  protected readonly replay: Replay

  constructor(context: TestContext, options: FuzzerOptions) {
    const { executor, project, contract, test, part, findings } = context
    const { chain, cheats, seed, target, config, settings } = executor
    const isGuided = settings.guidance !== false
    const place = { chain, cheats, build: project.build, address: target, sender: config.sender }
    const draws = { seed, partIndex: part.index, isGuided }
    const subject = { ...place, ...draws, contract, signature: test.signature, findings }
    const directory = settings.ignoresSavedFailures ? undefined : options.settings.failurePersistDir
    this.context = context
    this.fuzzer = new Fuzzer(subject, options)
    this.saved = new SavedFailures(subject, config.root, directory)
    this.replay = { seed, fuzzRuns: test.kind === 'fuzz' ? config.fuzz.runs : undefined, isGuided }
  }

  protected saveCalls(cheatSeed: bigint, rest: Omit<SavedFailure, 'seed' | 'cheatSeed'>): Replay {
    const seeds = { seed: String(this.replay.seed), cheatSeed: String(cheatSeed) }
    return { ...this.replay, file: this.saved.save({ ...seeds, ...rest }) }
  }

  protected unshrunk(original: Conclusion, error: unknown): Conclusion {
    this.saved.warnings.push('The failure is shown as it was found: shrinking it threw an error.')
    return { ...original, stack: crashed(error).stack }
  }

  protected tooManyRejects(allowed: number): Conclusion {
    const reason = `\`vm.assume\` rejected too many inputs (${allowed} allowed)`
    return { status: 'Failure', reason, ...recordsOf(this.context.executor.cheats) }
  }

  /** The verdict on a campaign that ended without one run. forge passes it. */
  protected nothingChecked(section: 'fuzz' | 'invariant', hasRejected: boolean): Conclusion {
    const settings: { depth?: number; timeout?: number } = this.context.executor.config[section]
    const setting = (['depth', 'timeout'] as const).find((name) => settings[name] === 0) ?? 'runs'
    const cause = hasRejected
      ? '`vm.assume` rejected every input. Bound the inputs instead'
      : `${section}.${setting} is 0. Raise it, or leave the test out with a filter or \`vm.skip\``
    return { status: 'Failure', reason: `nothing was checked, as ${cause}` }
  }
}
