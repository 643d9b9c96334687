import type { EVMResult } from '@ethereumjs/evm'
import type { Backend } from './backends/service.ts'
import { type Address, toHex } from './bytes.ts'
import type { EngineContext, Limits } from './engine/engine.ts'
import type { Feedback } from './engine/feedback.ts'
import { GasHold } from './engine/gas-hold.ts'
import { type OnMarker, type Paths, SteppedMarkers } from './engine/markers.ts'
import { MessageCall } from './engine/message-call.ts'
import { createReferenceEngine } from './engine/reference/create.ts'
import { outcomeOf } from './engine/results.ts'
import { WasmEngine } from './engine/wasm/engine.ts'
import type { Forks } from './fork/forks.ts'
import { FIRST_WASM_HARDFORK, type Hardfork, isAtLeast } from './hardfork.ts'
import { Host } from './host.ts'
import type { FailureReason, Log, Outcome } from './inspector.ts'
import { InspectorList } from './inspector-list.ts'
import type { CallRequest } from './machine.ts'
import { andFinally, andThen, type MaybePromise } from './maybe-promise.ts'
import { useNativeP256 } from './precompiles/p256.ts'
import { MAX_CODE_SIZE } from './state/code.ts'
import { Store } from './state/store.ts'
import { StoreLedger } from './state/store-ledger.ts'
import { chargeFees, gasPriceOf } from './transaction/fees.ts'
import {
  type AccessListItem,
  accessListGas,
  type IntrinsicGas,
  intrinsicGasOf,
  settleGas,
} from './transaction/gas.ts'
import {
  applyAuthorizations,
  InvalidTransaction,
  type Transaction,
  validate,
} from './transaction/rules.ts'
import { readParties, warmAtStart } from './transaction/warmth.ts'
import { whenLoaded } from './world.ts'

const DEFAULT_MEMORY_LIMIT = 1 << 27
/** The WebAssembly core has 32-bit addresses, and its frames share them with code and stacks. */
const MAX_MEMORY_LIMIT = 1 << 30

export type EngineName = 'wasm' | 'reference'

export interface ChainOptions {
  /** Defaults to `wasm`. Hardforks before Istanbul run on `reference` whatever is asked. */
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

/** State, block values and cheatcode state between two transactions. */
export interface Mark {
  /** Goes back to the mark. It can be used again, but marks made since then cannot. */
  rollBack(): void
}

export interface TransactionResult {
  status: Outcome['status']
  reason: FailureReason | undefined
  output: Uint8Array
  createdAddress: Address | undefined
  /** After the capped refund and the calldata floor, with the intrinsic gas. */
  gasUsed: bigint
  intrinsicGas: bigint
  /** The refund that has been taken off `gasUsed`. */
  gasRefund: bigint
  /** Empty unless the chain `keepsLogs`. */
  logs: readonly Log[]
}

export interface UnsignedRequest extends CallRequest {
  /** Defaults to the caller. */
  origin?: Address
}

const NONE: readonly never[] = []

function limitsOf({ memoryLimit, codeSizeLimit = MAX_CODE_SIZE }: ChainOptions): Limits {
  return {
    memory: Math.min(memoryLimit ?? DEFAULT_MEMORY_LIMIT, MAX_MEMORY_LIMIT),
    codeSize: Math.min(codeSizeLimit, MAX_CODE_SIZE),
    initCodeSize: Math.min(codeSizeLimit * 2, MAX_CODE_SIZE),
  }
}

/** An EVM over cheatvm's own state. It runs one transaction at a time. */
export class Chain extends Host {
  readonly engineName: EngineName
  private readonly store: Store

  constructor(options: ChainOptions = {}) {
    const { hardfork = 'osaka', backend = 'interceptor' } = options
    const engineName = isAtLeast(hardfork, FIRST_WASM_HARDFORK)
      ? (options.engine ?? 'wasm')
      : 'reference'
    const context: EngineContext<StoreLedger> = {
      ledger: new StoreLedger(new Store()),
      inspectors: new InspectorList(),
      limits: limitsOf(options),
      heartbeat: undefined,
      keepsLogs: false,
      gasHold: new GasHold(),
    }
    const isWasm = engineName === 'wasm'
    const engine = isWasm
      ? new WasmEngine(context, hardfork)
      : createReferenceEngine(context, hardfork)
    if (isWasm) useNativeP256(engine.evm)
    super(engine, context, backend)
    this.engineName = engineName
    this.store = context.ledger.store
    this.refresh()
  }

  /** Called every so often, also in an endless loop. It may throw, or make execution wait. */
  set heartbeat(beat: (() => MaybePromise<void>) | undefined) {
    this.context.heartbeat = beat
  }

  /** Whether each call that a transaction's target makes is a transaction of its own. */
  set isolatesCalls(isOn: boolean) {
    this.isolation.isolatesCalls = isOn
  }

  /** Whether such a transaction gets no more gas than the block holds. On by default. */
  set heedsBlockGasLimit(isOn: boolean) {
    this.isolation.heedsBlockGasLimit = isOn
  }

  /** Whether results carry their logs. Off by default: tests watch logs through hooks. */
  set keepsLogs(isOn: boolean) {
    this.context.keepsLogs = isOn
  }

  override get forks(): Forks {
    return this.context.ledger.forks!
  }

  /** What a fuzzer can learn from execution. The reference engine has none. */
  get feedback(): Feedback | undefined {
    return this.engine instanceof WasmEngine ? this.engine.feedback : undefined
  }

  /** From now on, reports each `markerLiteral` that code pushes, and keeps track of paths. */
  watchMarkers(onMarker: OnMarker): Paths {
    if (this.engine instanceof WasmEngine) return this.engine.watchMarkers(onMarker)
    const markers = new SteppedMarkers(onMarker)
    this.inspectors.append('markers', markers)
    return markers
  }

  mark(): Mark {
    const stored = this.store.mark()
    const restore = this.saveSurroundings()
    return {
      rollBack: () => {
        this.isolation.abandon()
        this.store.rollBack(stored)
        restore(false)
      },
    }
  }

  /** Runs a transaction as forge runs tests: no fee, no signature, and a nonce only for creations. */
  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const loading = this.loadParties(request)
    if (loading) return loading.then(() => this.transact(request))
    const gas = this.price(request)
    this.world.transaction.origin = request.origin ?? request.caller
    return this.runTransaction(request, gas, 0n)
  }

  /** Runs a transaction as `transact` does, and rolls it back. */
  simulate(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const mark = this.mark()
    return andFinally(() => this.transact(request), mark.rollBack)
  }

  /** Runs a transaction by Ethereum's rules, fees included. Throws InvalidTransaction. */
  execute(transaction: Transaction): MaybePromise<TransactionResult & { gasPrice: bigint }> {
    const { world } = this
    const loading = this.loadParties(transaction)
    if (loading) return loading.then(() => this.execute(transaction))
    const { caller, target, authorizations = [] } = transaction
    validate(transaction, world, this.hardfork)
    const gas = this.price(transaction)
    const gasPrice = gasPriceOf(world, transaction)
    const settleFees = chargeFees(world, transaction)
    if (target) world.setNonce(caller, world.nonce(caller) + 1n)
    const refund = applyAuthorizations(world, authorizations)
    const result = this.runTransaction(transaction, gas, refund, settleFees)
    return andThen(result, (ended) => ({ ...ended, gasPrice }))
  }

  private loadParties(request: CallRequest): MaybePromise<void> {
    if (this.context.ledger.loadsLazily) return whenLoaded(() => readParties(this.world, request))
  }

  private price(request: CallRequest & Partial<Transaction>): IntrinsicGas {
    const { target, data, gasLimit, accessList, authorizations } = request
    const { hardfork } = this
    const isCreation = target === undefined
    const { initCodeSize } = this.context.limits
    if (isCreation && data.length > initCodeSize && isAtLeast(hardfork, 'shanghai')) {
      throw new InvalidTransaction(
        `invalid transaction: its ${data.length} bytes of init code exceed the limit of ${initCodeSize}`,
      )
    }
    const authorizationCount = authorizations?.length
    const gas = intrinsicGasOf(hardfork, { data, isCreation, accessList, authorizationCount })
    const least = gas.floor > gas.intrinsic ? gas.floor : gas.intrinsic
    if (gasLimit >= least) return gas
    throw new InvalidTransaction(
      `invalid transaction: intrinsic gas too low: it needs ${least} gas, and its limit is ${gasLimit}`,
    )
  }

  private runTransaction(
    request: CallRequest,
    gas: IntrinsicGas,
    certainRefund: bigint,
    settleFees?: (gasUsed: bigint) => void,
  ): MaybePromise<TransactionResult> {
    const { hardfork } = this
    const { caller, target, data, value, salt } = request
    const gasLimit = request.gasLimit - gas.intrinsic
    const { accessList } = this.world.transaction
    warmAtStart(this.world, hardfork, request)
    const call = MessageCall.of(
      { caller, target, data, value, gasLimit, salt },
      0,
      this.context.ledger,
    )
    return andThen(this.engine.run(call), (ended) => {
      const outcome = outcomeOf(call, ended)
      const { status, reason, output, createdAddress } = outcome
      const { gasUsed, gasRefund } = settleGas(hardfork, gas, gasLimit, outcome, certainRefund)
      const logs = status === 'success' && this.context.keepsLogs ? logsOf(ended) : NONE
      const intrinsicGas = this.closeLists(call, gas, accessList)
      const result = {
        status,
        reason,
        output,
        createdAddress,
        gasUsed,
        intrinsicGas,
        gasRefund,
        logs,
      }
      settleFees?.(gasUsed)
      this.store.endTransaction()
      return result
    })
  }

  /**
   * Drops the transaction's blobs and access list, unless it was a cheatcode that set them for the
   * next one. Returns the intrinsic gas as forge reports it, for the list that a cheatcode has left.
   */
  private closeLists(
    call: MessageCall,
    { intrinsic }: IntrinsicGas,
    paidFor: readonly AccessListItem[],
  ): bigint {
    const { transaction } = this.world
    const { accessList } = transaction
    if (!call.isCheat) transaction.blobHashes = NONE
    transaction.accessList = NONE
    if (accessList === paidFor) return intrinsic
    return intrinsic + BigInt(accessListGas(accessList) - accessListGas(paidFor))
  }
}

function logsOf({ execResult }: EVMResult): Log[] {
  return (execResult.logs ?? []).map(([address, topics, data]) => ({
    address: toHex(address),
    topics,
    data,
  }))
}
