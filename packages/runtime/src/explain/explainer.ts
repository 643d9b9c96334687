import { existsSync } from 'node:fs'
import {
  CallRecorder,
  Catalog,
  callTreeLines,
  compileAndWait,
  examine,
  type RecordedTransaction,
  replay,
  type StackTrace,
  stackLine,
  unwatched,
} from '#analysis'
import { type Dispatcher, Secrets } from '#cheatcodes'
import { type Build, type Config, joinBuilds } from '#compiler'
import { andThen, type Chain, type MaybePromise, type TransactionResult } from '#evm'
import { printable, printableLines } from '#project'
import type { CallTrace } from '../types.ts'
import type { Recorder } from './recorder.ts'
import type { Run } from './stacks.ts'

type Lines = MaybePromise<string[]>

interface Node {
  readonly chain: Chain
  readonly dispatcher: Dispatcher
  readonly recorder: Recorder
  runAtOnce<Result>(work: () => MaybePromise<Result>): MaybePromise<Result>
}

interface Builds {
  /** What the runtime has compiled. */
  own?: Build
  /** The whole project, for code that a test has deployed from artifacts. */
  project?: Build
}

export const NO_BUILD = {
  contracts: [],
  libraries: [],
  sources: [],
  errorsAndEvents: () => ({ errors: [], events: [] }),
} satisfies Partial<Build> as unknown as Build

/** The JavaScript frames of each error that a hook has thrown. It may throw the same one again. */
const ownFrames = new WeakMap<object, string[]>()

function stackLines(trace: StackTrace | undefined): string[] {
  const { frames = [], note } = trace ?? {}
  return [...frames.map(stackLine), ...(note ? [`    ${printable(note)}`] : [])]
}

/** Explains what a node has run, by replays that leave it as it was. */
export class Explainer {
  /** All that is compiled. It stays the same object until that grows, since caches go by it. */
  build = NO_BUILD
  private readonly node: Node
  private readonly config: Config
  private readonly builds: Builds = {}
  private hasSoughtProject = false

  constructor(node: Node, config: Config) {
    this.node = node
    this.config = config
    node.recorder.onFault = (result, error) => this.explainFault(result, error)
  }

  learn(builds: Builds): void {
    const { own, project } = Object.assign(this.builds, builds)
    this.build = own && project ? joinBuilds(own, project) : (own ?? project ?? NO_BUILD)
  }

  /** Call it from inside `node.run`. */
  revisit<Found>(
    result: TransactionResult,
    work: (transaction: RecordedTransaction) => MaybePromise<Found>,
  ): MaybePromise<Found> {
    const { node, config, build } = this
    const compileTwin = (twinOf: string[]): Build | undefined => compileAndWait({ config, twinOf })
    return node.recorder.revisit(result, { config, build, compileTwin }, (transaction) =>
      unwatched(node.chain, () => work(transaction)),
    )
  }

  /** It works nothing out until that is asked for. */
  runOf(result: TransactionResult): Run {
    let lines: Lines | undefined
    const frames = (): Lines => {
      lines ??= andThen(this.findLines(result), (found) => (lines = found))
      return lines
    }
    return { result, frames }
  }

  /** Call it from inside `node.run`. */
  async trace(result: TransactionResult): Promise<CallTrace> {
    const { tree, stackTrace } = await this.examine(result, { tree: true })
    if (!tree) throw new Error(stackTrace?.note)
    return { root: tree, text: callTreeLines(tree).join('\n') }
  }

  /** Whatever goes wrong here must not hide the failure that is being shown. */
  private findLines(result: TransactionResult): Lines {
    const excuse = (error: unknown): string[] =>
      stackLines(this.mask({ frames: [], note: `There is no Solidity stack: ${error}` }))
    try {
      const finding = this.node.runAtOnce(() => this.examine(result, { stack: true }))
      const lines = andThen(finding, ({ stackTrace }) => stackLines(stackTrace))
      return lines instanceof Promise ? lines.catch(excuse) : lines
    } catch (error) {
      return excuse(error)
    }
  }

  /** Adds the Solidity frames and the call tree of a run to the error that a hook has failed it with. */
  private async explainFault(result: TransactionResult, error: unknown): Promise<void> {
    if (!(error instanceof Error)) return
    const frames = ownFrames.get(error) ?? error.stack?.match(/^ +at .*/gm) ?? []
    ownFrames.set(error, frames)
    const find = async (): Promise<string[]> => {
      const { tree, stackTrace } = await this.examine(result, { tree: true, stack: true })
      if (!tree) return frames
      return [...(stackTrace?.frames.map(stackLine) ?? []), ...frames, '', ...callTreeLines(tree)]
    }
    const [text = '', ...lines] = this.mask([error.message, ...(await find().catch(() => frames))])
    const message = printableLines(text)
    Reflect.set(error, 'message', message)
    Reflect.set(error, 'stack', [`${error.name}: ${message}`, ...lines].join('\n'))
  }

  private examine(
    result: TransactionResult,
    wishes: Parameters<typeof examine>[1],
  ): ReturnType<typeof examine> {
    const finding = andThen(this.seekProject(result), () =>
      this.revisit(result, (transaction) => examine(transaction, wishes)),
    )
    return andThen(finding, (found) => this.mask(found))
  }

  /** Opens the project's build the first time that code turns up which this runtime has not compiled. */
  private seekProject(result: TransactionResult): MaybePromise<void> {
    const { config } = this
    if (this.builds.project || this.hasSoughtProject || !existsSync(config.out)) return
    return this.revisit(result, (transaction) => {
      const { calls, stop } = new CallRecorder(transaction.chain)
      return andThen(replay(transaction, stop), () => {
        const catalog = Catalog.of(transaction.build)
        this.hasSoughtProject = calls.some(
          ({ code, isCheat }) => !isCheat && code.length > 0 && !catalog.identify(code),
        )
        if (this.hasSoughtProject) this.learn({ project: compileAndWait({ config }) })
      })
    })
  }

  private mask<Data>(data: Data): Data {
    return Secrets.of(this.node.dispatcher.settings).mask(data)
  }
}
