import { NO_BYTES } from '../bytes.ts'
import type { CallIsolation } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import {
  assignTransactionValues,
  type CheatedFees,
  showFees,
  type TransactionValues,
} from '../environment.ts'
import { SCRATCH_ACCOUNTS } from '../fork/index.ts'
import type { Hardfork } from '../hardfork.ts'
import type { Answer, CallGas, Outcome } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import { andFinally, andThen, type MaybePromise } from '../maybe-promise.ts'
import type { Ledger } from '../state/ledger.ts'
import { InvalidTransaction } from '../transaction/fault.ts'
import { BASE_GAS, type Spending } from '../transaction/gas.ts'
import { TransactionRun } from '../transaction/run.ts'
import { type CallRequest, MINED, type Terms, type Transaction } from '../transaction/types.ts'
import { whenLoaded } from '../world.ts'

const INVALID_TRANSACTION: Answer = { status: 'revert', output: NO_BYTES }
const STRICT_LIMITS: Terms = { gasCap: MINED.gasCap, initCodeSize: MINED.initCodeSize }

type BeginUnder = (hardfork: Hardfork | undefined) => Hardfork | undefined

interface Inner {
  readonly run: TransactionRun
  /** What the call had before it became a transaction. Undefined when a cheatcode has asked for that. */
  readonly gasLimit: bigint | undefined
  /** Undefined also while the call is a plain one. */
  call: MessageCall | undefined
  showsEnd: boolean
  // What its end brings back.
  readonly baseFee: bigint
  readonly values: TransactionValues
  readonly hardfork: Hardfork | undefined
  readonly merge: () => void
  readonly onEnd: (() => void) | undefined
}

/** Spreading the outcome takes several times as long. */
function withGas(outcome: Outcome, gasUsed: bigint, gasRefund: bigint): Outcome {
  const { status, reason, output, createdAddress, replacedBy, isFinal } = outcome
  return { status, reason, output, gasUsed, gasRefund, createdAddress, replacedBy, isFinal }
}

/** Runs transactions inside the current one, as forge's `isolate` and some cheatcodes do. */
export class Isolation implements CallIsolation {
  /** Whether every call and CREATE that the test contract makes is such a transaction. */
  isolatesCalls = false
  heedsBlockGasLimit = true
  terms: Terms = { hasRealSender: true, settlesAsCheated: true }
  /** If it is set, these fees show in such transactions and after them, but nobody pays them. */
  cheatedFees: (() => CheatedFees) | undefined = undefined
  /** Hears of the start of each transaction. What it returns hears of the end of an inner one. */
  onBegin: (() => () => void) | undefined = undefined
  private readonly ledger: Ledger
  private readonly machine: Machine
  private readonly beginUnder: BeginUnder
  private readonly open: Inner[] = []

  constructor(ledger: Ledger, machine: Machine, beginUnder: BeginUnder) {
    this.ledger = ledger
    this.machine = machine
    this.beginUnder = beginUnder
  }

  get isInCall(): boolean {
    return this.open[0]?.gasLimit !== undefined
  }

  /** Sets `showsEnd` on the call that is running as a transaction. */
  showEndOfCall(): void {
    const [inner] = this.open
    if (inner) inner.showsEnd = true
    if (inner?.call) inner.call.showsEnd = true
  }

  appliesAt(depth: number): boolean {
    return this.isolatesCalls && depth === 1 && this.open.length === 0
  }

  /** Returns an answer for a call that would not be a valid transaction. */
  enter(call: MessageCall): Answer | undefined {
    if (!this.appliesAt(call.depth) || call.isAside || call.isLinked) return undefined
    const { kind, caller, value, data, gasLimit, isCreation } = call
    if (kind === 'staticcall') this.cool()
    if (kind !== 'call' && kind !== 'create') return undefined
    const target = isCreation ? undefined : call.target
    const callGasLimit = this.beginCall({ caller, target, data, value, gasLimit })
    if (callGasLimit === undefined) return INVALID_TRANSACTION
    // A transaction names only its target, so forge loses the effect of `mockFunction` here.
    // A replay's stand-in for the target's code stays.
    if (target && !call.codeAddress.startsWith(SCRATCH_ACCOUNTS)) call.codeAddress = target
    call.ignoresDelegation = false
    this.adopt(call)
    return undefined
  }

  cool(): void {
    this.ledger.cool(this.machine.staysWarm?.())
  }

  beginCall({ caller, target, data, value, gasLimit: granted }: CallRequest): bigint | undefined {
    const { ledger } = this
    const { block } = ledger
    const wanted = granted + BASE_GAS
    const gasLimit = this.heedsBlockGasLimit && wanted > block.gasLimit ? block.gasLimit : wanted
    const { accessList } = ledger.transaction
    const { hardfork, isStrict } = this.machine
    // forge's isolated calls all have the test transaction's nonce.
    const nonce = isStrict ? 1n : undefined
    const transaction = { caller, target, data, value, gasLimit, accessList, nonce }
    const terms = isStrict ? { ...this.terms, ...STRICT_LIMITS } : this.terms
    const run = new TransactionRun(ledger, hardfork, transaction, terms)
    // Otherwise forge makes it a blob transaction that offers nothing for its blobs.
    const hasBlobs = !this.cheatedFees && ledger.transaction.blobHashes.length > 0
    if (hasBlobs || run.validate()) return undefined
    this.begin(run, granted)
    block.baseFee = 0n
    ledger.transaction.gasPrice = 0n
    if (this.cheatedFees) showFees(ledger, this.cheatedFees())
    return run.callGasLimit
  }

  adopt(call: MessageCall): void {
    const inner = this.open[0]!
    inner.call = call
    call.isTransaction = true
    call.showsEnd ||= inner.showsEnd
    call.grantedGas = inner.gasLimit!
    call.gasLimit = inner.run.callGasLimit
  }

  endCall(outcome: Spending): CallGas {
    const inner = this.open[0]!
    const gasLimit = inner.gasLimit!
    if (this.cheatedFees) this.ledger.transaction.gasPrice = 0n
    const { gasUsed, gasRefund } = inner.run.settle(outcome, this.machine.pricedHardfork)
    this.end(inner)
    // forge charges nothing for a transaction that used more than the call was given.
    return { gasLimit, gasUsed: gasUsed > gasLimit ? 0n : gasUsed, gasRefund }
  }

  exit(call: MessageCall, outcome: Outcome): MaybePromise<Outcome> {
    if (!call.isTransaction || this.open.at(-1)?.call !== call) return outcome
    return this.onceLoaded(() => {
      const { gasLimit, gasUsed, gasRefund } = this.endCall(outcome)
      call.gasLimit = gasLimit
      return withGas(outcome, gasUsed, gasRefund)
    })
  }

  /** `send` runs its first message, with the gas that is left for it. Throws InvalidTransaction. */
  run(
    transaction: Transaction,
    terms: Terms,
    send: (gasLimit: bigint) => MaybePromise<Outcome>,
  ): MaybePromise<Outcome> {
    const capped = { gasCap: this.terms.gasCap, ...terms }
    const run = new TransactionRun(this.ledger, this.machine.hardfork, transaction, capped)
    const validation = this.onceLoaded(() => run.validate())
    return andThen(validation, (fault) => {
      if (fault) throw new InvalidTransaction(fault)
      const settle = (outcome: Outcome): MaybePromise<Outcome> =>
        this.onceLoaded(() => ({ ...outcome, ...run.settle(outcome, this.machine.pricedHardfork) }))
      const inner = this.begin(run, undefined)
      return andFinally(
        () => andThen(send(run.callGasLimit), settle),
        () => this.end(inner),
      )
    })
  }

  /** Forgets the transactions that an exception has left open. */
  abandon(): void {
    while (this.open.length > 0) this.open.pop()
  }

  /** A miss that escaped would run the whole cheatcode again, and a block has many transactions. */
  private onceLoaded<Result>(work: () => Result): MaybePromise<Result> {
    return this.ledger.forks && this.ledger.loadsLazily ? whenLoaded(work) : work()
  }

  private begin(run: TransactionRun, gasLimit: bigint | undefined): Inner {
    const { ledger } = this
    const inner = {
      run,
      gasLimit,
      call: undefined,
      showsEnd: false,
      baseFee: ledger.block.baseFee,
      values: { ...ledger.transaction },
      merge: ledger.isolate(),
      hardfork: this.beginUnder(this.machine.hardfork),
      onEnd: this.onBegin?.(),
    }
    run.begin()
    this.open.push(inner)
    return inner
  }

  /** It also undoes what cheatcodes did to the transaction's values. */
  private end(inner: Inner): void {
    const { ledger } = this
    this.open.pop()
    inner.onEnd?.()
    this.beginUnder(inner.hardfork)
    inner.merge()
    ledger.block.baseFee = inner.baseFee
    assignTransactionValues(ledger.transaction, inner.values)
    if (this.cheatedFees) showFees(ledger, this.cheatedFees())
  }
}
