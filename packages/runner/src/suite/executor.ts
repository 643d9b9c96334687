import {
  type AbiValue,
  type Artifact,
  DEFAULT_HANDLER_TIMEOUT_SECONDS,
  DEFAULT_SENDER,
  type Dispatcher,
  encodeAbi,
  type Family,
  hasFailedAssertion,
  installBlockHistory,
  parseAbiFields,
  RevertDecoder,
  skipReason,
  testLogs,
  tryDecode,
} from '#cheatcodes'
import type { Config } from '#compiler'
import {
  type Address,
  type Chain,
  fromHex,
  type HookFault,
  type Mark,
  type MaybePromise,
  type TransactionResult,
  type UnsignedRequest,
  ZERO_ADDRESS,
} from '#evm'
import {
  type ContractFunction,
  gasLimitOf,
  hardforkOf,
  type InspectorFindings,
  openChain,
  type Pacer,
  testSettings,
} from '#project'
import type { Project, RunSettings } from '../open.ts'
import type { TestStatus } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import { NonContractCalls } from './non-contract-calls.ts'

/** ds-test's `failed()`. */
const FAILED: ContractFunction = {
  selector: fromHex('0xba414fa6'),
  inputs: [],
  outputs: parseAbiFields([{ type: 'bool' }]),
}

/** The gas that forge reports for a test. */
export function testGas({ gasUsed, intrinsicGas }: TransactionResult): bigint {
  return gasUsed > intrinsicGas ? gasUsed - intrinsicGas : 0n
}

/** Watches every transaction of a suite. */
export interface Meter {
  startSuite(): void
  startTest(test: Test): void
  /** Runs the transaction on the executor's chain. */
  transact(request: UnsignedRequest): MaybePromise<TransactionResult>
  /** What it has found in the running test, as plain data that a worker can send. */
  read(): unknown
}

/** Hears of suites and tests, and may fail them by throwing. */
export interface Witness {
  startSuite(id: string): void
  startTest(test: Test): void
  /** Says that the chain is as a run left it which counts: not one of shrinking, nor a rejected one. */
  countRun(): void
  endTest(status: TestStatus): void
  /** What it has found since this was last called. */
  take(): InspectorFindings | undefined
}

/**
 * Called when a test has failed, before the replays and compilation that explain why. It is told the
 * signature of an invariant that fails alone. What it returns is called after that work.
 */
export type OnFailure = (invariant: string | undefined) => (() => void) | undefined

/** A chain with cheatcodes, which calls a test contract and judges the results as forge does. */
export class Executor {
  readonly chain: Chain
  readonly cheats: Dispatcher
  readonly pacer: Pacer
  readonly settings: RunSettings
  /** Whether a cheatcode has looked at the project's artifacts since the suite was deployed. */
  readsArtifacts = false
  /** The config in force, with the `forge-config:` comments of the running test. */
  config: Config
  /** The test contract. */
  target: Address = ZERO_ADDRESS
  onFailure: OnFailure | undefined = undefined
  /** What `transact` ran last, for a replay. */
  lastRequest: UnsignedRequest | undefined = undefined
  meter: Meter | undefined = undefined
  witness: Witness | undefined = undefined
  readonly project: Project
  readonly nonContractCalls: NonContractCalls | undefined
  private readonly decoder: RevertDecoder
  private readonly gasLimit: bigint
  private readonly genesis: Mark

  /** `families` are installed ahead of the project's. */
  static async create(
    project: Project,
    settings: RunSettings,
    pacer: Pacer,
    families: readonly Family[] = [],
  ): Promise<Executor> {
    const { config, build, extensions } = project
    const { command = 'test', timeout = DEFAULT_HANDLER_TIMEOUT_SECONDS } = settings
    const { chain, cheats } = await openChain(config, {
      engine: settings.engine,
      backend: settings.backend,
      codeSizeLimit: config.codeSizeLimit,
      cheatcodes: [...families, ...extensions.cheatcodes],
      precompiles: extensions.precompiles,
      build,
      shared: project,
      settings: { command, handlerTimeoutSeconds: timeout },
    })
    chain.testTerms = { ...chain.testTerms, settlesAsCheated: true, beginsAsConfigured: true }
    chain.repeatsRuns = true
    // Each suite starts from here, and a change of hardfork is slow.
    chain.hardfork = hardforkOf(config)
    if (config.enableTxGasLimit) chain.capGas()
    chain.remembersCreations = cheats.settings.rules.remembersCreations
    chain.undoesHalts = cheats.settings.rules.undoesHalts
    return new Executor(chain, cheats, project, settings, pacer)
  }

  private constructor(
    chain: Chain,
    cheats: Dispatcher,
    project: Project,
    settings: RunSettings,
    pacer: Pacer,
  ) {
    this.chain = chain
    this.cheats = cheats
    this.pacer = pacer
    this.settings = settings
    this.project = project
    this.config = project.config
    this.gasLimit = gasLimitOf(project.config)
    this.decoder = new RevertDecoder(() => project.build.errorsAndEvents().errors)
    cheats.settings.describeRevert = (data) => this.decoder.describe(data)
    cheats.update(testLogs, (state) => {
      state.isCollecting = project.config.verbosity >= 2
    })
    const { artifacts } = cheats.settings
    cheats.settings.artifacts = () => {
      this.readsArtifacts = true
      return artifacts()
    }
    chain.pace(pacer)
    const isTracing = project.config.verbosity >= 3 || settings.reportsGas || settings.drawsFlames
    this.nonContractCalls = cheats.settings.rules.keepsEmptyReverts
      ? undefined
      : new NonContractCalls(chain, isTracing === true)
    this.genesis = chain.mark()
  }

  /** The seed of the fuzzer and of the random cheatcodes. */
  get seed(): bigint {
    return this.config.fuzz.seed ?? this.project.fallbackSeed
  }

  /** What a user's hook has failed the last transaction with. No setting excuses that. */
  get fault(): HookFault | undefined {
    return this.chain.inspectors.fault
  }

  /** Empties the chain for another suite. */
  reset(config: Config, testContract: Artifact): void {
    this.genesis.rollBack()
    this.readsArtifacts = false
    this.meter?.startSuite()
    this.chain.hardfork = hardforkOf(config)
    if (this.cheats.settings.rules.hasBlockHistory) installBlockHistory(this.chain)
    this.cheats.settings.runningArtifact = testContract
    this.configure(config)
  }

  configure(config: Config): void {
    this.config = config
    this.pacer.startCall()
    this.chain.usePrecompilesOf(hardforkOf(config))
    const isolatesTest = config.isolate || this.settings.reportsGas === true
    this.chain.isolatesCalls = isolatesTest
    this.chain.heedsBlockGasLimit = !config.disableBlockGasLimit
    Object.assign(this.cheats.settings, testSettings(config), { seed: this.seed, isolatesTest })
  }

  /** Runs a transaction that can be replayed, and that the meter sees. */
  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    this.lastRequest = request
    this.cheats.tape.startRecording()
    return (this.meter ?? this.chain).transact(request)
  }

  deploy(code: Uint8Array, caller: Address): MaybePromise<TransactionResult> {
    return this.send(caller, undefined, code)
  }

  /** Calls the test contract, and keeps what that changes. */
  call(data: Uint8Array, caller = this.config.sender): MaybePromise<TransactionResult> {
    return this.send(caller, this.target, data)
  }

  /** Calls any account or creates one, and keeps what that changes. */
  send(
    caller: Address,
    target: Address | undefined,
    data: Uint8Array,
    value?: bigint,
  ): MaybePromise<TransactionResult> {
    return this.transact({ caller, target, data, value, gasLimit: this.gasLimit })
  }

  /** Calls the test contract and leaves no trace. Undefined if the call fails. */
  async query(
    { selector, inputs, outputs }: ContractFunction,
    args: readonly AbiValue[] = [],
  ): Promise<AbiValue[] | undefined> {
    const { status, output } = await this.chain.simulate({
      caller: DEFAULT_SENDER,
      target: this.target,
      data: encodeAbi(inputs, args, selector),
      gasLimit: this.gasLimit,
    })
    if (this.fault) throw this.fault.error
    return status === 'success' ? tryDecode(outputs, output) : undefined
  }

  /** Ask before rolling the call back: an assertion that does not revert leaves a flag in state. */
  hasPassed(result: TransactionResult): MaybePromise<boolean> {
    if (result.status !== 'success') return false
    if (hasFailedAssertion(this.cheats, this.chain.world)) return false
    return !this.config.legacyAssertions || this.query(FAILED).then((flags) => !flags?.[0])
  }

  /** Undefined unless `vm.skip` ended the call. */
  skipOf(result: TransactionResult): { reason: string | undefined } | undefined {
    const reason = result.status === 'revert' ? skipReason(this.cheats, result.output) : undefined
    return reason === undefined ? undefined : { reason: reason || undefined }
  }

  /** Undefined for a call that did not revert, even if it failed an assertion. */
  reasonFor(result: Pick<TransactionResult, 'status' | 'reason' | 'output'>): string | undefined {
    return result.status === 'success' ? undefined : this.decoder.describe(result.output, result)
  }
}
