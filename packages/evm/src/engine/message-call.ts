import type { ExecResult, Message } from '@ethereumjs/evm'
import { type Address, fromHex, NO_BYTES, toBigInt, toWordHex } from '../bytes.ts'
import { create2Address, createAddress } from '../crypto/addresses.ts'
import type { Call, CallKind } from '../inspector.ts'
import { Code } from '../state/code.ts'
import type { Ledger } from '../state/ledger.ts'
import { readCallee } from '../transaction/run.ts'
import { type CallRequest, MAX_NONCE } from '../transaction/types.ts'
import { CallMessage } from './light-message.ts'
import { isHalt, refusal } from './results.ts'

/** An ethereumjs message as hooks see it, with what the engines keep beside it while it runs. */
export class MessageCall implements Call {
  readonly kind: CallKind
  readonly message: Message
  readonly depth: number
  readonly isCreation: boolean
  readonly value: bigint
  readonly data: Uint8Array
  /** What the caller set aside, whatever a hook has since done to `gasLimit`. */
  grantedGas: bigint
  isCheat = false
  /** Whether `beforeMessage` is behind it. */
  hasStarted = false
  /** Whether it is priced and warmed as a transaction of its own. */
  isTransaction = false
  /** Whether `enter` and `exit` hooks are spared it. They still see the calls that it makes. */
  skipsHooks = false
  /** Whether families hear of its end inside its transaction: in spite of `skipsHooks`, or else twice. */
  showsEnd = false
  /** Whether no instruction of the user's has made it. Tracers hear of it, but families do not. */
  isAside = false
  isLinked = false
  ignoresDelegation = false
  /** Whether all that it does will be undone. */
  isSandboxed = false
  /** Whether its logs go to whoever ran it, and not into the frame around it. */
  returnsLogs = false
  /** Unlike the refund in an ethereumjs result, this is the frame's own and outlasts a revert. */
  earnedRefund = 0n
  /** What the init code of a creation has returned. */
  returnedCode: Uint8Array | undefined = undefined
  createdAddress: Address | undefined = undefined
  replacedBy: string | undefined = undefined
  isFinal = false
  /** Set by a listener that has work to finish before the engine goes on. */
  pending: Promise<void> | undefined = undefined
  private readonly ledger: Ledger
  private fixedTarget: Address | undefined = undefined
  private replacedCode: Uint8Array | undefined = undefined

  constructor(kind: CallKind, message: Message, ledger: Ledger) {
    this.kind = kind
    this.message = message
    this.ledger = ledger
    this.depth = message.depth
    this.isCreation = message.to === undefined
    this.value = message.value
    this.data = message.data
    this.grantedGas = message.gasLimit
  }

  static of(
    request: CallRequest,
    depth: number,
    ledger: Ledger,
    gasLimit = request.gasLimit,
  ): MessageCall {
    const { caller, target, data = NO_BYTES, value = 0n, salt } = request
    if (value < 0n) throw new RangeError(`a call cannot send a negative value: ${value}`)
    const to = target && ledger.stockAddress(target)
    const message = new CallMessage(ledger.stockAddress(caller), to, value, data, gasLimit, depth)
    if (salt !== undefined) message.salt = fromHex(toWordHex(salt))
    return new MessageCall(kindOf(message), message, ledger)
  }

  get isStatic(): boolean {
    return this.message.isStatic
  }

  get salt(): bigint | undefined {
    return this.message.salt && toBigInt(this.message.salt)
  }

  get caller(): Address {
    return this.message.caller.toString()
  }

  set caller(address: Address) {
    this.message.caller = this.ledger.stockAddress(address)
  }

  get target(): Address {
    if (!this.isCreation) return this.message.to!.toString()
    return this.fixedTarget ?? this.addressToCreate()
  }

  set target(address: Address) {
    if (this.isCreation) {
      this.fixedTarget = address
      return
    }
    // Storage needs a loaded account. Under a prank, which makes it the caller too, forge loads none.
    if (this.message.delegatecall && address !== this.caller) this.ledger.touch(address)
    this.message._codeAddress = this.message.codeAddress
    this.message.to = this.ledger.stockAddress(address)
  }

  get codeAddress(): Address {
    return this.isCreation
      ? this.target
      : (this.message._codeAddress ?? this.message.to!).toString()
  }

  set codeAddress(address: Address) {
    this.message._codeAddress = this.ledger.stockAddress(address)
  }

  get initCode(): Uint8Array {
    return this.replacedCode ?? this.data
  }

  replaceInitCode(code: Uint8Array): void {
    this.fixedTarget = this.target
    this.message.data = code
    this.replacedCode = code
  }

  get gasLimit(): bigint {
    return this.message.gasLimit
  }

  set gasLimit(gas: bigint) {
    this.message.gasLimit = gas
  }

  /**
   * The checks and the nonce that ethereumjs deals with before it announces a message. They come
   * afterwards here, since a hook may change the caller. Returns a result if the message fails them.
   */
  admit(): ExecResult | undefined {
    const { ledger, message } = this
    // A creation that a hook has answered moves nothing and makes nothing.
    if (this.isCreation && message.isCompiled) return undefined
    if (ledger.loadsLazily) this.readParties()
    if (this.isCreation) ledger.warm(this.caller)
    if (
      message.value !== 0n &&
      !message.delegatecall &&
      ledger.balance(this.caller) < message.value
    ) {
      return refusal('OutOfFunds')
    }
    if (!this.isCreation) return undefined
    const nonce = ledger.nonce(this.caller)
    if (nonce >= MAX_NONCE) return refusal('NonceOverflow')
    this.fixedTarget = this.target
    ledger.setNonce(this.caller, nonce + 1n)
    ledger.forks?.noteCreation(this)
    return undefined
  }

  /** What the caller loses of the gas that it set aside. */
  gasCharged({ exceptionError, executionGasUsed }: ExecResult): bigint {
    const { grantedGas } = this
    return isHalt(exceptionError) || executionGasUsed > grantedGas ? grantedGas : executionGasUsed
  }

  takePending(): Promise<void> | undefined {
    const { pending } = this
    this.pending = undefined
    return pending
  }

  /** Once these are loaded, the engine can start the message without a StateMiss. */
  private readParties(): void {
    const { ledger } = this
    if (!ledger.forks) return
    ledger.nonce(this.caller)
    ledger.nonce(this.target)
    readCallee(ledger, this.codeAddress)
  }

  private addressToCreate(): Address {
    const { caller, salt } = this
    if (salt === undefined) return createAddress(caller, this.ledger.nonce(caller))
    return create2Address(caller, salt, Code.of(this.data).hash)
  }
}

/** The kind of a message that no instruction made. */
export function kindOf(message: Message): CallKind {
  if (!message.to) return message.salt ? 'create2' : 'create'
  if (message.delegatecall) return 'delegatecall'
  return message.isStatic ? 'staticcall' : 'call'
}
