import { Interceptor } from './backends/interceptor.ts'
import { Isolation } from './backends/isolation.ts'
import { serveAsPrecompiles } from './backends/precompile.ts'
import type { Backend, CheatService } from './backends/service.ts'
import { type Address, fromHex } from './bytes.ts'
import { type Engine, type EngineContext, isAtDepthLimit } from './engine/engine.ts'
import { MessageCall } from './engine/message-call.ts'
import { hardforkOf, stockHardfork } from './engine/options.ts'
import { outcomeOf, refusal } from './engine/results.ts'
import { assignBlockValues, assignTransactionValues, type CheatedFees } from './environment.ts'
import type { Hardfork } from './hardfork.ts'
import type { Frame, Outcome } from './inspector.ts'
import type { InspectorList } from './inspector-list.ts'
import type { Machine, NestedCallRequest, NestedTransactionRequest } from './machine.ts'
import { andFinally, andThen, type MaybePromise } from './maybe-promise.ts'
import { addPrecompile, type Precompile } from './precompiles/custom.ts'
import { NativeFrame } from './precompiles/frame.ts'
import { keccak256 } from './scan.ts'
import { MAX_CODE_SIZE } from './state/code.ts'
import type { Draft, Ledger } from './state/ledger.ts'
import type { Terms } from './transaction/types.ts'
import type { World } from './world.ts'

/** An EVM that cheatcodes can be installed on: cheatvm's own, or a user's. */
export class Host implements Machine {
  readonly world: World
  readonly forks: Machine['forks']
  readonly backend: Backend
  readonly inspectors: InspectorList
  readonly reruns: Ledger['reruns']
  /** The cheatcodes that the precompile backend has had to refuse. */
  readonly refusals = new Set<string>()
  create2Factory: Machine['create2Factory']
  staysWarm: Machine['staysWarm']
  hardforkSource: Machine['hardforkSource'] = 'configured'
  isStrict = false
  /** Whether a `callAside` is running. */
  isAside = false
  protected readonly engine: Engine
  protected readonly context: EngineContext
  protected readonly isolation: Isolation
  protected readonly interceptor: Interceptor
  /** What takes cheatvm off the EVM again, oldest first. */
  protected readonly removers: (() => MaybePromise<void>)[] = []
  private readonly ledger: Ledger
  private service: CheatService | undefined = undefined
  private knownHardfork: { stockName: string; name: Hardfork } | undefined = undefined
  private sandboxDepth = 0
  private precompiles = new Set<Address>()
  private lastWithoutHooks: MessageCall | undefined = undefined

  constructor(engine: Engine, context: EngineContext, backend: Backend) {
    this.engine = engine
    this.context = context
    this.backend = backend
    this.world = this.ledger = context.ledger
    this.forks = context.ledger.forks
    this.inspectors = context.inspectors
    this.reruns = context.ledger.reruns
    this.isolation = new Isolation(this.ledger, this, (hardfork) => this.beginUnder(hardfork))
    context.isolation = this.isolation
    this.interceptor = new Interceptor(engine, context, this, this.isolation)
    this.removers.push(() => this.interceptor.stopListening())
  }

  /** Whether the state is a fork's or a user's, which a read may have to wait for. */
  get loadsLazily(): boolean {
    return this.ledger.loadsLazily
  }

  get frame(): Frame | undefined {
    return this.engine.frame
  }

  get lastCall(): Machine['lastCall'] {
    return this.interceptor.recentCalls.lastCall
  }

  get lastFrame(): Machine['lastFrame'] {
    return this.interceptor.recentCalls.lastFrame
  }

  get createdAccounts(): Address[] {
    return this.interceptor.recentCalls.createdAccounts
  }

  get firstReverter(): Address | undefined {
    return this.interceptor.recentCalls.firstReverter
  }

  get initCodeSizeLimit(): number {
    return this.context.limits.initCodeSize
  }

  get isGasPaused(): boolean {
    return this.context.gasHold.isOn
  }

  set isGasPaused(isPaused: boolean) {
    if (isPaused !== this.context.gasHold.isOn) this.context.gasHold.toggle()
  }

  /** Makes the fees that `read` gives hold through isolated calls. */
  keepFees(read: () => CheatedFees): void {
    this.isolation.cheatedFees = read
  }

  get hardfork(): Hardfork {
    const { common } = this.engine.evm
    if (this.knownHardfork?.stockName !== common.hardfork()) {
      this.knownHardfork = { stockName: common.hardfork(), name: hardforkOf(common) }
    }
    return this.knownHardfork.name
  }

  set hardfork(name: Hardfork) {
    if (name !== this.hardfork) this.takeUp(name)
  }

  get pricedHardfork(): Hardfork {
    return this.engine.pricedHardfork ?? this.hardfork
  }

  set pricedHardfork(name: Hardfork) {
    this.engine.priceAs?.(name)
  }

  /** Makes the backend hand calls to the service's addresses to it. */
  async serve(service: CheatService): Promise<void> {
    if (this.service) throw new Error('cheatcodes are already installed on this EVM')
    const { engine, ledger } = this
    this.service = service
    ledger.draftOutsideState = () => this.draftSurroundings(service)
    for (const { address } of service.addresses) ledger.forks?.setPersistent(address)
    const intercepts = this.backend === 'interceptor'
    this.interceptor.recognise(service.addresses, intercepts ? service : undefined)
    if (!intercepts) this.removers.push(serveAsPrecompiles(engine, ledger, service))
    this.refresh()
    for (const { address, hasCode } of service.addresses) {
      // forge gives its cheat account this hash rather than that of its code.
      if (hasCode) this.removers.push(await ledger.plantCode(address, keccak256(fromHex(address))))
    }
  }

  /** Adds a precompile, or replaces a standard one. Do so before any `mark`. */
  async addPrecompile({ address, hasCode, run: code }: Precompile): Promise<void> {
    const { engine, ledger, context } = this
    const run = (call: MessageCall) =>
      ledger.attempt(() => {
        const frame = new NativeFrame(engine, context, call)
        return andThen(code(call, frame), (answer) => frame.conclude(answer))
      })
    this.removers.push(addPrecompile(engine, address, run))
    this.refresh()
    if (!hasCode) return
    // No fork has that code.
    ledger.forks?.setPersistent(address)
    this.removers.push(await ledger.plantCode(address))
  }

  isPrecompile(address: Address): boolean {
    return this.precompiles.has(address)
  }

  isolatesAt(depth: number): boolean {
    return this.isolation.appliesAt(depth)
  }

  watchCallsTo(address: Address): void {
    this.engine.plainCalls?.watchCallsTo(address)
  }

  call(request: NestedCallRequest): MaybePromise<Outcome> {
    const call = MessageCall.of(request, request.depth, this.ledger)
    if (!(request.standsFor instanceof MessageCall)) return this.runNested(call)
    request.standsFor.isAside = call.isLinked = true
    if (call.kind !== 'create' || !this.isolation.appliesAt(call.depth)) return this.runNested(call)
    return andFinally(() => this.runNested(call), this.ledger.isolateTransientStorage())
  }

  /** Makes a call that leaves no trace in warmth or among the last calls. Families see only its inner calls. */
  callAside(request: NestedCallRequest): MaybePromise<Outcome> {
    const call = MessageCall.of(request, request.depth, this.ledger)
    if (isAtDepthLimit(this.context, call.depth - 1)) {
      return outcomeOf(call, { execResult: refusal('CallTooDeep') })
    }
    const restorers = [this.ledger.saveWarmth(), this.saveRecentCalls()]
    const wasAside = this.isAside
    this.isAside = call.isAside = true
    const ended = andFinally(
      () => this.runNested(call),
      () => {
        this.isAside = wasAside
      },
    )
    return andThen(ended, (outcome) => {
      for (const restore of restorers) restore()
      return outcome
    })
  }

  callAsTransaction(request: NestedTransactionRequest, terms: Terms): MaybePromise<Outcome> {
    // That call is over unless this one is asked for inside it. This one need not be valid.
    if (request.skipsHooks) {
      if (this.lastWithoutHooks) this.lastWithoutHooks.showsEnd = true
      this.isolation.showEndOfCall()
    }
    return this.isolation.run(request, terms, (gasLimit) => {
      const call = MessageCall.of(request, request.depth, this.ledger, gasLimit)
      call.isTransaction = true
      call.skipsHooks = request.skipsHooks ?? false
      if (call.skipsHooks) this.lastWithoutHooks = call
      return this.runNested(call)
    })
  }

  unobserved<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    const { inspectors, gasHold } = this.context
    const restorers = [inspectors.suspend(), gasHold.suspend(), this.saveRecentCalls()]
    return andFinally(work, () => {
      for (const restore of restorers) restore()
    })
  }

  /** The function that it returns makes cheatcodes forget the calls that have ended since. */
  saveRecentCalls(): () => void {
    return this.interceptor.recentCalls.save()
  }

  /** Lets code of any size be deployed, until the function that it returns is called. */
  liftSizeLimits(): () => void {
    const { limits } = this.context
    const { evm } = this.engine
    const saved = { ...limits }
    const { allowUnlimitedContractSize, allowUnlimitedInitCodeSize } = evm
    Object.assign(limits, { codeSize: MAX_CODE_SIZE, initCodeSize: MAX_CODE_SIZE })
    Object.assign(evm, { allowUnlimitedContractSize: true, allowUnlimitedInitCodeSize: true })
    return () => {
      Object.assign(limits, saved)
      Object.assign(evm, { allowUnlimitedContractSize, allowUnlimitedInitCodeSize })
    }
  }

  sandbox<Result>(work: () => MaybePromise<Result>): MaybePromise<Result> {
    const restore = this.saveSurroundings()
    this.sandboxDepth++
    return andFinally(
      () => this.ledger.sandbox(work),
      () => {
        this.sandboxDepth--
        restore(true)
      },
    )
  }

  /** Saves all that is not accounts and storage. */
  protected saveSurroundings(): (isLastUse: boolean) => void {
    const restoreOwn = this.saveOwnValues()
    const restoreService = this.service?.saveState()
    return (isLastUse) => {
      restoreOwn()
      restoreService?.(isLastUse)
    }
  }

  protected takeUp(hardfork: Hardfork): void {
    this.engine.evm.common.setHardfork(stockHardfork(hardfork))
    this.knownHardfork = { stockName: stockHardfork(hardfork), name: hardfork }
    this.refresh()
  }

  protected refresh(): void {
    const precompiles = [...this.engine.evm.precompiles.keys()].map((key): Address => `0x${key}`)
    const cheats = this.service?.addresses.filter((entry) => entry.actsAsPrecompile) ?? []
    this.precompiles = new Set(precompiles.filter((address) => !this.isCheatAddress(address)))
    this.ledger.keepWarm([...this.precompiles, ...cheats.map((entry) => entry.address)])
    this.engine.refresh(this.hardfork)
  }

  /** Says which hardfork a transaction begins under. Returns that of the one around it. */
  protected beginUnder(hardfork: Hardfork | undefined): Hardfork | undefined {
    const outer = this.context.firstHardfork
    this.context.firstHardfork = hardfork
    if (hardfork !== outer) this.engine.refresh(this.hardfork)
    return outer
  }

  private draftSurroundings(service: CheatService): Draft {
    const restoreOwn = this.saveOwnValues()
    const { keep, discard } = service.draftState()
    return {
      keep,
      discard() {
        restoreOwn()
        discard()
      },
    }
  }

  private saveOwnValues(): () => void {
    const { ledger, hardfork, hardforkSource, isStrict, isGasPaused } = this
    const block = { ...ledger.block }
    const transaction = { ...ledger.transaction }
    const restoreForks = ledger.forks?.save()
    const restoreRecentCalls = this.saveRecentCalls()
    return () => {
      assignBlockValues(ledger.block, block)
      assignTransactionValues(ledger.transaction, transaction)
      restoreForks?.()
      if (this.hardfork !== hardfork) this.hardfork = hardfork
      this.hardforkSource = hardforkSource
      this.isStrict = isStrict
      this.isGasPaused = isGasPaused
      restoreRecentCalls()
    }
  }

  private isCheatAddress(address: Address): boolean {
    return this.service?.addresses.some((entry) => entry.address === address) ?? false
  }

  private runNested(call: MessageCall): MaybePromise<Outcome> {
    call.isSandboxed = this.sandboxDepth > 0
    const result = this.ledger.handOver(() => this.engine.run(call))
    return andThen(result, (ended) => outcomeOf(call, ended))
  }
}
