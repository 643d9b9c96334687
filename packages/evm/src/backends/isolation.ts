import { NO_BYTES } from '../bytes.ts'
import type { MessageCall } from '../engine/message-call.ts'
import {
  assignTransactionValues,
  type CheatedFees,
  showFees,
  type TransactionValues,
} from '../environment.ts'
import { SCRATCH_ACCOUNTS } from '../fork/index.ts'
import type { Hardfork } from '../hardfork.ts'
import type { Answer, Outcome } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import { andFinally, andThen, type MaybePromise } from '../maybe-promise.ts'
import type { Ledger } from '../state/ledger.ts'
import { InvalidTransaction } from '../transaction/fault.ts'
import { BASE_GAS } from '../transaction/gas.ts'
import { TransactionRun } from '../transaction/run.ts'
import { MINED, type Terms, type Transaction } from '../transaction/types.ts'
import { whenLoaded } from '../world.ts'

const INVALID_TRANSACTION: Answer = { status: 'revert', output: NO_BYTES }
const STRICT_LIMITS: Terms = { gasCap: MINED.gasCap, initCodeSize: MINED.initCodeSize }

type BeginUnder = (hardfork: Hardfork | undefined) => Hardfork | undefined

interface Inner {
  readonly run: TransactionRun
  /** Undefined when a cheatcode has asked for the transaction. */
  readonly call: MessageCall | undefined
  /** What the call had before it became a transaction. */
  readonly gasLimit: bigint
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
export class Isolation {
  /** Whether every call and CREATE that the test contract makes is such a transaction. */
  isolatesCalls = false
  heedsBlockGasLimit = true
  terms: Terms = { hasRealSender: true, settlesAsCheated: true }
  /** If it is set, these fees show in such transactions and after them, but nobody pays them. */
  cheatedFees: (() => CheatedFees) | undefined
  /** Hears of the start of each transaction. What it returns hears of the end of an inner one. */
  onBegin: (() => () => void) | undefined
  private readonly ledger: Ledger
  private readonly machine: Machine
  private readonly beginUnder: BeginUnder
  private readonly open: Inner[] = []

  constructor(ledger: Ledger, machine: Machine, beginUnder: BeginUnder) {
    this.ledger = ledger
    this.machine = machine
    this.beginUnder = beginUnder
  }

  /** The test contract's call that is running as a transaction. */
  get isolatedCall(): MessageCall | undefined {
    return this.open[0]?.call
  }

  appliesAt(depth: number): boolean {
    return this.isolatesCalls && depth === 1 && this.open.length === 0
  }

  /** Returns an answer for a call that would not be a valid transaction. */
  enter(call: MessageCall): Answer | undefined {
    if (!this.appliesAt(call.depth) || call.isAside || call.isLinked) return undefined
    const { ledger } = this
    const { kind, caller, value, data, isCreation } = call
    if (kind === 'staticcall') ledger.cool(this.machine.staysWarm)
    if (kind !== 'call' && kind !== 'create') return undefined
    const { block } = ledger
    const wanted = call.gasLimit + BASE_GAS
    const gasLimit = this.heedsBlockGasLimit && wanted > block.gasLimit ? block.gasLimit : wanted
    const target = isCreation ? undefined : call.target
    const { accessList } = ledger.transaction
    const { hardfork, isStrict } = this.machine
    // forge's isolated calls all have the test transaction's nonce.
    const nonce = isStrict ? 1n : undefined
    const transaction = { caller, target, data, value, gasLimit, accessList, nonce }
    const terms = isStrict ? { ...this.terms, ...STRICT_LIMITS } : this.terms
    const run = new TransactionRun(ledger, hardfork, transaction, terms)
    // Otherwise forge makes it a blob transaction that offers nothing for its blobs.
    const hasBlobs = !this.cheatedFees && ledger.transaction.blobHashes.length > 0
    if (hasBlobs || run.validate()) return INVALID_TRANSACTION
    // A transaction names only its target, so forge loses the effect of `mockFunction` here.
    // A replay's stand-in for the target's code stays.
    if (target && !call.codeAddress.startsWith(SCRATCH_ACCOUNTS)) call.codeAddress = target
    this.begin(run, call)
    block.baseFee = 0n
    ledger.transaction.gasPrice = 0n
    if (this.cheatedFees) showFees(ledger, this.cheatedFees())
    call.isTransaction = true
    call.gasLimit = run.callGasLimit
    return undefined
  }

  exit(call: MessageCall, outcome: Outcome): MaybePromise<Outcome> {
    const inner = call.isTransaction ? this.open.at(-1) : undefined
    if (inner?.call !== call) return outcome
    if (this.ledger.loadsLazily) return this.onceLoaded(() => this.settleCall(inner, call, outcome))
    return this.settleCall(inner, call, outcome)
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

  private settleCall(inner: Inner, call: MessageCall, outcome: Outcome): Outcome {
    if (this.cheatedFees) this.ledger.transaction.gasPrice = 0n
    const { gasUsed, gasRefund } = inner.run.settle(outcome, this.machine.pricedHardfork)
    this.end(inner)
    call.gasLimit = inner.gasLimit
    // forge charges nothing for a transaction that used more than the call was given.
    return withGas(outcome, gasUsed > inner.gasLimit ? 0n : gasUsed, gasRefund)
  }

  private begin(run: TransactionRun, call: MessageCall | undefined): Inner {
    const { ledger } = this
    const inner = {
      run,
      call,
      gasLimit: call?.gasLimit ?? 0n,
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
