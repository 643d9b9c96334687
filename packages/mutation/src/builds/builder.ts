import { compileTwin, PIPELINES } from '#analysis'
import {
  type Build,
  CompileError,
  type CompileOptions,
  type Config,
  compile,
  digest,
  ProjectError,
} from '#compiler'
import type { Project } from '#runner'
import type { Mutant, Texts } from '../mutants/mutant.ts'
import { edited } from '../mutants/syntax.ts'
import { blame, isInSource, type Refusal } from './blame.ts'
import { markGasReaders } from './gas-readers.ts'
import { instrument } from './switches.ts'

/** Raise it when the marks on gas readers change, so that builds in caches are made anew. */
const MARKING_VERSION = 1

type OnProgress = CompileOptions['onProgress']

function refused(error: unknown): CompileError {
  if (error instanceof CompileError) return error
  throw error
}

/** Compiles mutants. It changes only what solc is given, and writes only to the cache. */
export class Builder {
  private readonly project: Project
  private readonly texts: Texts
  private readonly onProgress: OnProgress
  private readonly config: Config
  private readonly controls = new Map<string, Promise<Build>>()

  constructor(project: Project, texts: Texts, onProgress: OnProgress) {
    const { config } = project
    const { optimizerRuns, viaIr = config.viaIr } = config.mutation
    this.project = project
    this.texts = texts
    this.onProgress = onProgress
    // A mutant may well leave a variable unused, which is no reason to refuse it.
    this.config = { ...config, viaIr, deny: 'never' }
    if (optimizerRuns !== undefined) Object.assign(this.config, { optimizer: true, optimizerRuns })
  }

  /** The same as a mutant's own build in all but the change. Throws if it does not compile. */
  control(entries: string[]): Promise<Build> {
    const key = JSON.stringify(entries)
    const control = this.controls.get(key) ?? this.compileControl(entries)
    this.controls.set(key, control)
    return control
  }

  /** The change as a user would make it, compiled on this many cores. */
  own(mutant: Mutant, entries: string[], threads: number): Promise<Build | CompileError> {
    const text = this.texts.get(mutant.source) as string
    const mutated = edited(text, { start: 0, end: text.length }, [mutant])
    const rewrite = {
      id: 'mutant',
      version: digest([mutant.source, mutated]),
      apply: (source: string, original: string) => (source === mutant.source ? mutated : original),
    }
    return this.compile({ entries, rewrite }, { ...this.config, force: false, threads })
  }

  /** One build with a switch for each mutant. */
  async shared(mutants: readonly Mutant[], entries: string[]): Promise<Build | Refusal> {
    const texts = new Map<string, string>()
    for (const source of new Set(mutants.map((mutant) => mutant.source))) {
      const own = mutants.filter((mutant) => mutant.source === source)
      texts.set(source, markGasReaders(instrument(this.texts.get(source) as string, own)))
    }
    const rewrite = {
      id: 'mutants',
      version: digest([MARKING_VERSION, ...texts]),
      apply: (source: string, text: string) => texts.get(source) ?? markGasReaders(text),
    }
    let result = await this.compileQuickly({ entries, rewrite })
    if (!result || (result instanceof CompileError && !result.diagnostics.some(isInSource))) {
      result = await this.compile({ entries, rewrite }, this.config)
    }
    return result instanceof CompileError ? blame(result, mutants, texts) : result
  }

  private async compileControl(entries: string[]): Promise<Build> {
    const result = await this.compile({ entries }, { ...this.config, force: false })
    if (!(result instanceof CompileError)) return result
    throw new ProjectError(
      'the sources do not compile under the settings for mutants, even with no mutant in them. ' +
        'Change or remove --mutation-via-ir and --mutation-optimizer-runs, or `via_ir` and ' +
        `\`optimizer_runs\` under [mutation].\n\n${result.message}`,
    )
  }

  private compile(options: CompileOptions, config: Config): Promise<Build | CompileError> {
    const { onProgress } = this
    return compile(config, { ...options, onProgress, publishes: false }).then(
      ({ build }) => build,
      refused,
    )
  }

  /** Without the optimizer. The two code generators differ in meaning, so each source keeps its own. */
  private async compileQuickly(options: CompileOptions): Promise<Build | CompileError | undefined> {
    const { config, build } = this.project
    const { onProgress } = this
    const isMixed = build.contracts.some(
      ({ profile, isViaIr }) => profile !== 'default' && isViaIr !== config.viaIr,
    )
    if (isMixed || config.mutation.optimizerRuns !== undefined) return undefined
    const { plain, bareIr, tidyIr } = PIPELINES
    const pipelines = this.config.viaIr ? [bareIr, tidyIr] : [plain]
    return compileTwin(this.config, pipelines, { ...options, onProgress }).catch(refused)
  }
}
