import type { EVMResult } from '@ethereumjs/evm'
import type { Backend } from './backends/service.ts'
import { type Address, toHex } from './bytes.ts'
import type { Branches } from './engine/branches.ts'
import type { EngineContext, Limits } from './engine/engine.ts'
import type { Feedback } from './engine/feedback.ts'
import { GasHold } from './engine/gas-hold.ts'
import { type OnMarker, type Paths, SteppedMarkers } from './engine/markers.ts'
import { MessageCall } from './engine/message-call.ts'
import { createReferenceEngine } from './engine/reference/create.ts'
import { outcomeOf } from './engine/results.ts'
import { WasmEngine } from './engine/wasm/engine.ts'
import type { Forks } from './fork/forks.ts'
import type { Hardfork } from './hardfork.ts'
import type { FailureReason, Log, Outcome } from './inspector.ts'
import { InspectorList } from './inspector-list.ts'
import { andFinally, andThen, type MaybePromise } from './maybe-promise.ts'
import { RuledHost } from './ruled-host.ts'
import { MAX_CODE_SIZE } from './state/code.ts'
import { Footprint } from './state/footprint.ts'
import { HAS_USED_ETHER, TOUCHED } from './state/protocol.ts'
import { Store } from './state/store.ts'
import { StoreLedger } from './state/store-ledger.ts'
import { InvalidTransaction } from './transaction/fault.ts'
import { accessListGas, intrinsicGasOf, type SettledGas } from './transaction/gas.ts'
import { TransactionRun } from './transaction/run.ts'
import { type CallRequest, MINED, type Terms, type Transaction } from './transaction/types.ts'
import { whenLoaded } from './world.ts'

const DEFAULT_MEMORY_LIMIT = 1 << 27
/** The WebAssembly core has 32-bit addresses, and its frames share them with code and stacks. */
const MAX_MEMORY_LIMIT = 1 << 30

export type EngineName = 'wasm' | 'reference'

export interface ChainOptions {
  /** Defaults to `wasm`. */
  engine?: EngineName
  /** Defaults to `interceptor`. */
  backend?: Backend
  /** Defaults to `osaka`. */
  hardfork?: Hardfork
  /** Bytes of EVM memory for all open frames together: 128 MiB by default, and 1 GiB at most. */
  memoryLimit?: number
  /** Defaults to the most that the engines take, 4 MiB. Init code may be twice a lower limit. */
  codeSizeLimit?: number
}

/** State, block values and cheatcode state between two transactions. It costs what changes after it. */
export interface Mark {
  /** Goes to the mark, from before or after it. All marks can still be used. */
  restore(): void
  /** Goes back to the mark, and frees the marks and snapshots that have been made since. */
  rollBack(): void
}

export interface TransactionResult extends SettledGas {
  status: Outcome['status']
  reason: FailureReason | undefined
  output: Uint8Array
  createdAddress: Address | undefined
  intrinsicGas: bigint
  gasPrice: bigint
  /** Empty unless the chain `keepsLogs`. */
  logs: readonly Log[]
}

export interface UnsignedRequest extends CallRequest {
  /** Defaults to the caller. */
  origin?: Address
}

type DropRest = ReturnType<Forks['setAside']>

const NONE: readonly never[] = []

function limitsOf({ memoryLimit, codeSizeLimit = MAX_CODE_SIZE }: ChainOptions): Limits {
  return {
    memory: Math.min(memoryLimit ?? DEFAULT_MEMORY_LIMIT, MAX_MEMORY_LIMIT),
    codeSize: Math.min(codeSizeLimit, MAX_CODE_SIZE),
    initCodeSize: Math.min(codeSizeLimit * 2, MAX_CODE_SIZE),
  }
}

/** An EVM over cheatvm's own state. It runs one transaction at a time. */
export class Chain extends RuledHost {
  /** Those of `transact`. */
  testTerms: Terms
  /** Whether a transaction that halts loses what cheatcodes and isolation did, as after a revert. */
  undoesHalts = false
  /** Whether it is rolled back to the same few marks over and over, as a suite's chain is. */
  repeatsRuns = false
  declare readonly forks: Forks
  declare protected readonly context: EngineContext<StoreLedger>
  private readonly store: Store

  constructor(options: ChainOptions = {}) {
    const { hardfork = 'osaka', backend = 'interceptor' } = options
    const context: EngineContext<StoreLedger> = {
      ledger: new StoreLedger(new Store()),
      inspectors: new InspectorList(),
      limits: limitsOf(options),
      heartbeat: undefined,
      keepsLogs: false,
      gasHold: new GasHold(),
    }
    const isWasm = options.engine !== 'reference'
    const engine = isWasm
      ? new WasmEngine(context, hardfork)
      : createReferenceEngine(context, hardfork)
    super(engine, context, backend, hardfork)
    this.store = context.ledger.store
    this.store.onHardfork = () => engine.refresh(this.hardfork)
    this.testTerms = { initCodeSize: context.limits.initCodeSize }
    this.refresh()
  }

  /** Lets timers through and enforces a timeout, also in an endless loop or a long precompile. */
  pace({ heartbeat, bound }: Pick<EngineContext, 'heartbeat' | 'bound'>): void {
    Object.assign(this.context, { heartbeat, bound })
  }

  /** Makes the cap on a transaction's gas (EIP-7825) hold for tests, and for what they send. */
  capGas(): void {
    const { gasCap } = MINED
    this.testTerms = { ...this.testTerms, gasCap }
    this.isolation.terms = { ...this.isolation.terms, gasCap }
  }

  /** Whether each call that a transaction's target makes is a transaction of its own. */
  set isolatesCalls(isOn: boolean) {
    this.isolation.isolatesCalls = isOn
  }

  /** Whether such a transaction gets no more gas than the block holds. On by default. */
  set heedsBlockGasLimit(isOn: boolean) {
    this.isolation.heedsBlockGasLimit = isOn
  }

  /** Whether SELFDESTRUCT removes a contract that an earlier one of them has created. */
  set remembersCreations(isOn: boolean) {
    this.store.remembersCreations = isOn
  }

  /** Whether results carry their logs. Off by default: tests watch logs through hooks. */
  set keepsLogs(isOn: boolean) {
    this.context.keepsLogs = isOn
  }

  /** What a fuzzer can learn from execution. The reference engine has none. */
  get feedback(): Feedback | undefined {
    return this.engine instanceof WasmEngine ? this.engine.feedback : undefined
  }

  /** Which ways conditional jumps have gone. The reference engine cannot tell. */
  get branches(): Branches | undefined {
    return this.engine instanceof WasmEngine ? this.engine.branches : undefined
  }

  /** In `onEnd`: what the transaction has used. The reference engine cannot tell. */
  footprint(): Footprint | undefined {
    const { hasReadClock } = this.context.ledger
    return this.engine instanceof WasmEngine ? new Footprint(this.store, hasReadClock) : undefined
  }

  /** In `onEnd`: the accounts with code that the transaction has created, called or written to. */
  touchedContracts(): Address[] {
    return this.store
      .loadedAccounts()
      .filter(({ flags, code }) => flags & TOUCHED && code.bytes.length > 0)
      .map(({ hex }) => hex)
  }

  /** From now on, reports each `markerLiteral` that code pushes, and keeps track of paths. */
  watchMarkers(onMarker: OnMarker): Paths {
    if (this.engine instanceof WasmEngine) return this.engine.watchMarkers(onMarker)
    const markers = new SteppedMarkers(onMarker)
    this.inspectors.append('markers', markers)
    return markers
  }

  mark(): Mark {
    const { store } = this
    store.endTransaction()
    const stored = store.mark()
    const restoreSurroundings = this.saveSurroundings()
    return {
      restore: () => {
        store.restore(stored)
        restoreSurroundings(false)
      },
      rollBack: () => {
        this.isolation.abandon()
        store.rollBack(stored, this.repeatsRuns)
        restoreSurroundings(false)
      },
    }
  }

  /** Runs a transaction as forge runs tests: no fee, no signature, and a nonce only for creations. */
  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    this.context.ledger.transaction.origin = request.origin ?? request.caller
    return this.execute(request, this.testTerms)
  }

  /** Runs a transaction as `transact` does, and rolls it back. */
  simulate(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const mark = this.mark()
    return andFinally(() => this.transact(request), mark.rollBack)
  }

  /** Runs a transaction, by Ethereum's rules unless other terms are given. Throws InvalidTransaction. */
  execute(transaction: Transaction, terms = MINED): MaybePromise<TransactionResult> {
    const { store } = this
    const { ledger } = this.context
    // What has been written since the last transaction is no part of this one.
    store.endTransaction()
    const first = terms.beginsAsConfigured ? this.configuredHardfork : this.hardfork
    const run = new TransactionRun(ledger, first, transaction, terms)
    const fault = ledger.loadsLazily ? whenLoaded(() => run.validate()) : run.validate()
    if (fault instanceof Promise) return fault.then(() => this.execute(transaction, terms))
    if (fault) throw new InvalidTransaction(fault)
    ledger.forks.outermost = transaction
    ledger.hasReadClock = false
    store.setCell(HAS_USED_ETHER, transaction.value ? 1 : 0)
    const dropRest = terms.keepsOnlyAccounts ? ledger.forks.setAside() : undefined
    this.beginUnder(first)
    this.isolation.onBegin?.()
    if (this.pricedHardfork !== this.hardfork) this.pricedHardfork = this.hardfork
    run.begin()
    this.interceptor.recentCalls.noteTransaction()
    const outcome = this.engine.runPlainly?.(transaction, run.callGasLimit)
    if (!outcome) return this.runAnnounced(run, dropRest)
    if (outcome instanceof Promise) return outcome.then((late) => this.end(run, late, dropRest))
    return this.end(run, outcome, dropRest)
  }

  private runAnnounced(
    run: TransactionRun,
    dropRest: DropRest | undefined,
  ): MaybePromise<TransactionResult> {
    const call = MessageCall.of(run.transaction, 0, this.context.ledger, run.callGasLimit)
    return andThen(this.engine.run(call), (ended) => {
      const outcome = outcomeOf(call, ended)
      const logs = outcome.status === 'success' && this.context.keepsLogs ? logsOf(ended) : NONE
      return this.end(run, outcome, dropRest, logs, call.isCheat)
    })
  }

  private end(
    run: TransactionRun,
    outcome: Outcome,
    dropRest: DropRest | undefined,
    logs: readonly Log[] = NONE,
    isCheat = false,
  ): MaybePromise<TransactionResult> {
    const { status } = outcome
    if (status === 'revert' || (status === 'halt' && this.undoesHalts)) {
      run.terms.onRevert?.()
      // No journal undoes isolated calls, so forge drops all that a reverted transaction did.
      if (this.isolation.isolatesCalls) this.store.endTransaction(false)
    }
    if (!this.store.hasForks) return this.settle(run, isCheat, outcome, logs, dropRest)
    return whenLoaded(() => this.settle(run, isCheat, outcome, logs, dropRest))
  }

  private settle(
    run: TransactionRun,
    isCheat: boolean,
    outcome: Outcome,
    logs: readonly Log[],
    dropRest: DropRest | undefined,
  ): TransactionResult {
    const hardfork = this.pricedHardfork
    const { transaction, gasPrice } = run
    const { gasUsed, gasRefund } = run.settle(outcome, hardfork)
    const { intrinsic } =
      hardfork === run.hardfork ? run.gas : intrinsicGasOf(hardfork, transaction)
    const intrinsicGas = intrinsic + this.closeLists(isCheat, transaction)
    run.terms.onEnd?.()
    dropRest?.(!this.forks.isBorrowed)
    this.store.endTransaction()
    this.isStrict = false
    if (this.hardforkSource === 'lent') this.returnTo(run.hardfork)
    const { status, reason, output, createdAddress } = outcome
    return {
      status,
      reason,
      output,
      createdAddress,
      gasUsed,
      intrinsicGas,
      gasRefund,
      gasPrice,
      logs,
    }
  }

  /**
   * Drops the transaction's blobs and access list, unless it was a cheatcode that set them for the
   * next one. Returns what forge adds to the intrinsic gas for the list that a cheatcode has left.
   */
  private closeLists(isCheat: boolean, { accessList: paidFor = NONE }: Transaction): bigint {
    const { transaction } = this.context.ledger
    const { accessList } = transaction
    if (!isCheat) transaction.blobHashes = this.isolation.cheatedFees?.().blobHashes ?? NONE
    transaction.accessList = NONE
    return accessList === paidFor ? 0n : BigInt(accessListGas(accessList) - accessListGas(paidFor))
  }
}

function logsOf({ execResult }: EVMResult): Log[] {
  return (execResult.logs ?? []).map(([address, topics, data]) => ({
    address: toHex(address),
    topics,
    data,
  }))
}
