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
import { Secrets } from '#cheatcodes'
import { type Build, type Config, joinBuilds } from '#compiler'
import { andThen, type MaybePromise, type TransactionResult } from '#evm'
import { printable } from '#project'
import type { LocalNode } from '../local-node.ts'
import type { CallTrace } from '../types.ts'
import { noteRun, type Run } from './stacks.ts'

type Lines = MaybePromise<string[]>

const NO_BUILD = {
  contracts: [],
  libraries: [],
  sources: [],
  errorsAndEvents: () => ({ errors: [], events: [] }),
} satisfies Partial<Build> as unknown as Build

const explainers = new WeakMap<LocalNode, Explainer>()

function stackLines(trace: StackTrace | undefined): string[] {
  const { frames = [], note } = trace ?? {}
  return [...frames.map(stackLine), ...(note ? [`    ${printable(note)}`] : [])]
}

/** Explains what a node has run, by replays that leave it as it was. */
export class Explainer {
  private readonly node: LocalNode
  private readonly config: Config
  private readonly contracts: { readonly build: Build | undefined }
  /** The whole project, for code that a test has deployed from artifacts. */
  private project: Build | undefined
  private hasSoughtProject = false
  private known: { own?: Build; project?: Build; joined: Build } = { joined: NO_BUILD }

  static of(node: LocalNode): Explainer {
    return explainers.get(node) as Explainer
  }

  constructor(node: LocalNode, config: Config, contracts: Explainer['contracts'], project?: Build) {
    this.node = node
    this.config = config
    this.contracts = contracts
    this.project = project
    explainers.set(node, this)
  }

  /** All that is compiled. It stays the same object until that grows, since caches go by it. */
  get build(): Build {
    const { project } = this
    const own = this.contracts.build
    if (own !== this.known.own || project !== this.known.project) {
      const joined = own && project ? joinBuilds(own, project) : (own ?? project ?? NO_BUILD)
      this.known = { own, project, joined }
    }
    return this.known.joined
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

  /** Ties an error or a value to a result. */
  note<Subject extends object>(subject: Subject, result: TransactionResult): Subject {
    return noteRun(subject, this.runOf(result))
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

  /** Call it from inside `node.run`. Secrets are masked in what it finds. */
  examine(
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
    if (this.project || this.hasSoughtProject || !existsSync(config.out)) return
    return this.revisit(result, (transaction) => {
      const { calls, stop } = new CallRecorder(transaction.chain)
      return andThen(replay(transaction, stop), () => {
        const catalog = Catalog.of(transaction.build)
        this.hasSoughtProject = calls.some(
          ({ code, isCheat }) => !isCheat && code.length > 0 && !catalog.identify(code),
        )
        if (this.hasSoughtProject) this.project = compileAndWait({ config })
      })
    })
  }

  private mask<Data>(data: Data): Data {
    return Secrets.of(this.node.dispatcher.settings).mask(data)
  }
}
