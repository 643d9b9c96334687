import type { EVMResult } from '@ethereumjs/evm'
import type { Backend } from './backends/service.ts'
import { type Address, toHex } from './bytes.ts'
import type { EngineContext, Limits } from './engine/engine.ts'
import type { Feedback } from './engine/feedback.ts'
import { MessageCall } from './engine/message-call.ts'
import { createReferenceEngine } from './engine/reference/create.ts'
import { outcomeOf } from './engine/results.ts'
import { WasmEngine } from './engine/wasm/engine.ts'
import { type Hardfork, isAtLeast } from './hardfork.ts'
import { Host } from './host.ts'
import type { FailureReason, Log, Outcome } from './inspector.ts'
import { InspectorList } from './inspector-list.ts'
import type { CallRequest } from './machine.ts'
import { andFinally, andThen, type MaybePromise } from './maybe-promise.ts'
import type { Precompile } from './precompiles/custom.ts'
import { delegateOf, MAX_CODE_SIZE } from './state/code.ts'
import { Store } from './state/store.ts'
import { StoreLedger } from './state/store-ledger.ts'
import { type IntrinsicGas, intrinsicGasOf, settleGas } from './transaction/gas.ts'
import {
  applyAuthorizations,
  blobGasOf,
  InvalidTransaction,
  type Transaction,
  validate,
} from './transaction/rules.ts'

const DEFAULT_MEMORY_LIMIT = 1 << 27
/** The WebAssembly core has 32-bit addresses, and its frames share them with code and stacks. */
const MAX_MEMORY_LIMIT = 1 << 30

export type EngineName = 'wasm' | 'reference'

export interface ChainOptions {
  /** Defaults to `wasm`. Hardforks before London run on `reference` whatever is asked. */
  engine?: EngineName
  /** Defaults to `interceptor`. */
  backend?: Backend
  /** Defaults to `osaka`. */
  hardfork?: Hardfork
  precompiles?: readonly Precompile[]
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

const NO_LOGS: readonly Log[] = []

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
    const { hardfork = 'osaka', backend = 'interceptor', precompiles = [] } = options
    const engineName = isAtLeast(hardfork, 'london') ? (options.engine ?? 'wasm') : 'reference'
    const context: EngineContext<StoreLedger> = {
      ledger: new StoreLedger(new Store()),
      inspectors: new InspectorList(),
      limits: limitsOf(options),
      heartbeat: undefined,
      keepsLogs: false,
    }
    const isWasm = engineName === 'wasm'
    const engine = isWasm
      ? new WasmEngine(context, hardfork)
      : createReferenceEngine(context, hardfork)
    super(engine, context, backend)
    this.engineName = engineName
    this.store = context.ledger.store
    this.refresh()
    for (const precompile of precompiles) this.addPrecompile(precompile)
  }

  /** Called every so often, also in an endless loop. It may throw, or make execution wait. */
  set heartbeat(beat: (() => MaybePromise<void>) | undefined) {
    this.context.heartbeat = beat
  }

  /** Whether each call that a transaction's target makes is a transaction of its own. */
  set isolatesCalls(isOn: boolean) {
    this.isolation.isolatesCalls = isOn
  }

  /** Whether results carry their logs. Off by default: tests watch logs through hooks. */
  set keepsLogs(isOn: boolean) {
    this.context.keepsLogs = isOn
  }

  /** What a fuzzer can learn from execution. The reference engine has none. */
  get feedback(): Feedback | undefined {
    return this.engine instanceof WasmEngine ? this.engine.feedback : undefined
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
    const { block } = world
    const { caller, target, gasLimit, maxFeePerGas, accessList = [] } = transaction
    validate(transaction, world, this.hardfork)
    const gas = this.price(transaction)
    const credit = (address: Address, amount: bigint): void =>
      world.setBalance(address, world.balance(address) + amount)

    const offered = block.baseFee + transaction.maxPriorityFeePerGas
    const gasPrice = offered < maxFeePerGas ? offered : maxFeePerGas
    const tip = gasPrice - block.baseFee
    const { coinbase } = block
    Object.assign(world.transaction, {
      origin: caller,
      gasPrice,
      blobHashes: transaction.blobHashes ?? [],
    })
    credit(caller, -(gasLimit * gasPrice + blobGasOf(transaction) * block.blobBaseFee))
    if (target) world.setNonce(caller, world.nonce(caller) + 1n)
    for (const { address, slots } of accessList) {
      world.warm(address)
      for (const slot of slots) world.warmSlot(address, slot)
    }
    const refund = applyAuthorizations(world, transaction.authorizations ?? [])
    const result = this.runTransaction(transaction, gas, refund, ({ gasUsed }) => {
      credit(caller, (gasLimit - gasUsed) * gasPrice)
      credit(coinbase, gasUsed * tip)
    })
    return andThen(result, (ended) => ({ ...ended, gasPrice }))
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
    payFees?: (result: TransactionResult) => void,
  ): MaybePromise<TransactionResult> {
    const { hardfork } = this
    const { caller, target, data, value, salt } = request
    const gasLimit = request.gasLimit - gas.intrinsic
    this.warmParties(request)
    const call = MessageCall.of(
      { caller, target, data, value, gasLimit, salt },
      0,
      this.context.ledger,
    )
    return andThen(this.engine.run(call), (ended) => {
      const outcome = outcomeOf(call, ended)
      const { status, reason, output, createdAddress } = outcome
      const { gasUsed, gasRefund } = settleGas(hardfork, gas, gasLimit, outcome, certainRefund)
      const logs = status === 'success' && this.context.keepsLogs ? logsOf(ended) : NO_LOGS
      const intrinsicGas = gas.intrinsic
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
      payFees?.(result)
      this.store.endTransaction()
      return result
    })
  }

  private warmParties({ caller, target }: CallRequest): void {
    const { world, hardfork } = this
    world.warm(caller)
    if (isAtLeast(hardfork, 'shanghai')) world.warm(world.block.coinbase)
    if (!target) return
    world.warm(target)
    const delegate = delegateOf(world.code(target))
    if (delegate && isAtLeast(hardfork, 'prague')) world.warm(delegate)
  }
}

function logsOf({ execResult }: EVMResult): Log[] {
  return (execResult.logs ?? []).map(([address, topics, data]) => ({
    address: toHex(address),
    topics,
    data,
  }))
}
