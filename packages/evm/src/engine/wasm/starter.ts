import type { ExecResult, Message } from '@ethereumjs/evm'
import { type Address, NO_BYTES } from '../../bytes.ts'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import type { MaybePromise } from '../../maybe-promise.ts'
import type { Account } from '../../state/account.ts'
import { Code } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import { type CallRequest, MAX_BALANCE } from '../../transaction/types.ts'
import type { MessageCall } from '../message-call.ts'
import { halt, resultOf } from '../results.ts'
import type { Core } from './core.ts'

export interface Precompiles {
  find(address: Address): Message['code']
  /** Runs the function that is in place of a message's code. */
  run(message: Message): MaybePromise<ExecResult>
}

/** A message's result, or undefined if it has opened a frame. */
type Start = MaybePromise<ExecResult> | undefined

/** Moves the message's value. Returns a result if it cannot. */
function transfer(store: Store, message: Message, to: Account): ExecResult | undefined {
  const { value } = message
  if (message.delegatecall || message.caller === message.to) return undefined
  const from = value === 0n ? undefined : store.accountOf(message.caller)
  if (from) store.touch(from)
  store.touch(to)
  if (!from) return undefined
  if (to.balance + value <= MAX_BALANCE) return void store.transfer(from, to, value)
  // forge has taken a call's value from its sender by now, past the journal.
  store.load(from)
  if (message.to) from.balance -= value
  return halt('OverflowPayment', message.gasLimit)
}

/** Readies the account that init code will run in. Returns a result if it cannot. */
function openAccount(
  store: Store,
  call: MessageCall,
  account: Account,
  hardfork: Hardfork,
): ExecResult | undefined {
  if (account.nonce > 0n || !account.code.isEmpty) {
    return halt('CreateCollision', call.gasLimit, call.gasLimit)
  }
  call.createdAddress = account.hex
  store.markCreated(account)
  // The entry for the creation undoes this too.
  if (isAtLeast(hardfork, 'spuriousDragon')) account.nonce = 1n
  return transfer(store, call.message, account)
}

/** Starts the messages that the host deals with. Each gets a checkpoint, which the engine closes. */
export class Starter {
  private readonly store: Store
  private readonly core: Core
  private readonly precompiles: Precompiles

  constructor(store: Store, core: Core, precompiles: Precompiles) {
    this.store = store
    this.core = core
    this.precompiles = precompiles
  }

  /** `refusal` is what `admit` has given. */
  start(call: MessageCall, refusal: ExecResult | undefined, hardfork: Hardfork): Start {
    const { store } = this
    const { message } = call
    const isAnswered = typeof message.code === 'function'
    if (call.isCreation && !refusal && !isAnswered) return this.startCreation(call, hardfork)
    store.checkpoint()
    if (refusal) return refusal
    // forge answers cheatcodes before anything is touched.
    const movesNothing = call.isCreation || (call.isCheat && message.value === 0n)
    if (movesNothing && isAnswered) return this.runNative(message)

    const account = store.accountOf(message.to!)
    const failure = movesNothing ? undefined : transfer(store, message, account)
    if (failure) return failure
    if (isAnswered) return this.runNative(message)
    const source = message._codeAddress ? store.accountOf(message._codeAddress) : account
    if (!source.isPrecompile) return this.openFrame(call, account, source.record, Code.EMPTY)
    message.code = this.precompiles.find(source.hex)
    return this.runNative(message)
  }

  /** Opens the frame of a transaction's own call, if that is a plain one with no value. */
  startPlainly({ caller, target, data, value }: CallRequest, gasLimit: bigint): boolean {
    if (!target || value) return false
    const { store } = this
    const { length } = store.journal
    const to = store.account(target).record
    const from = store.account(caller).record
    const dataAt = this.core.exports.openPlainMessage(to, from, data.length, gasLimit)
    if (dataAt === 0) return false
    store.heap.bytes.set(data, dataAt)
    store.checkpoint(length)
    return true
  }

  private startCreation(call: MessageCall, hardfork: Hardfork): Start {
    const { store } = this
    const account = store.account(call.target)
    // A new address stays warm even if its creation fails.
    store.warm(account)
    store.checkpoint()
    return (
      openAccount(store, call, account, hardfork) ??
      this.openFrame(call, account, 0, Code.of(call.message.data))
    )
  }

  /** `source` is the record of the account whose code runs, or zero for init code. */
  private openFrame(call: MessageCall, account: Account, source: number, initCode: Code): Start {
    const { store, core } = this
    const { caller, data, isStatic, gasLimit } = call.message
    const dataAt = core.exports.openMessage(
      account.record,
      store.accountOf(caller).record,
      source,
      data.length,
      call.depth,
      isStatic,
      gasLimit,
    )
    if (dataAt === 0) return resultOf(0n, NO_BYTES)
    if (source !== 0) store.heap.bytes.set(data, dataAt)
    core.frame!.fill(call, initCode)
    return undefined
  }

  private runNative(message: Message): Start {
    message.isCompiled = true
    return this.precompiles.run(message)
  }
}
