import { NO_BYTES } from '../bytes.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { assignTransactionValues } from '../environment.ts'
import type { Answer, Outcome } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import type { Ledger } from '../state/ledger.ts'
import { BASE_GAS, type IntrinsicGas, intrinsicGasOf, settleGas } from '../transaction/gas.ts'
import { applyAuthorizations } from '../transaction/rules.ts'
import { readParties, warmAtStart } from '../transaction/warmth.ts'

const INVALID_TRANSACTION: Answer = { status: 'revert', output: NO_BYTES }

interface OpenTransaction {
  readonly call: MessageCall
  readonly gas: IntrinsicGas
  /** What the call had before it became a transaction. */
  readonly gasLimit: bigint
  /** What its authorizations have earned. */
  readonly refund: bigint
  readonly restore: () => void
}

/** Makes gas free. The function that it returns also undoes what cheatcodes did to the transaction. */
function waiveFees({ block, transaction }: Ledger): () => void {
  const { baseFee } = block
  const outer = { ...transaction }
  block.baseFee = 0n
  transaction.gasPrice = 0n
  return () => {
    block.baseFee = baseFee
    assignTransactionValues(transaction, outer)
  }
}

/** Runs a call as a transaction of its own inside the current one, as forge's `isolate` does. */
export class Isolation {
  /** Whether every call and CREATE that the test contract makes is such a transaction. */
  isolatesCalls = false
  heedsBlockGasLimit = true
  private readonly ledger: Ledger
  private readonly machine: Machine
  private readonly open: OpenTransaction[] = []

  constructor(ledger: Ledger, machine: Machine) {
    this.ledger = ledger
    this.machine = machine
  }

  /** Returns an answer for a call that would not be a valid transaction. */
  enter(call: MessageCall): Answer | undefined {
    if (call.isTransaction) return this.begin(call, call.gasLimit)
    if (!this.isolatesCalls || call.depth !== 1 || this.open.length > 0) return undefined
    if (call.kind === 'staticcall') this.ledger.cool(this.machine.staysWarm)
    if (call.kind !== 'call' && call.kind !== 'create') return undefined
    // A transaction names only its target, so forge loses the effect of `mockFunction` here.
    if (!call.isCreation) call.codeAddress = call.target
    const { block } = this.ledger
    const wanted = call.gasLimit + BASE_GAS
    const isCapped = this.heedsBlockGasLimit && wanted > block.gasLimit
    return this.begin(call, isCapped ? block.gasLimit : wanted)
  }

  exit(call: MessageCall, outcome: Outcome): Outcome {
    if (this.open.length === 0 || this.open.at(-1)!.call !== call) return outcome
    const { gas, gasLimit, refund, restore } = this.open.pop()!
    const { hardfork } = this.machine
    const { gasUsed, gasRefund } = settleGas(hardfork, gas, call.gasLimit, outcome, refund)
    restore()
    call.gasLimit = gasLimit
    // forge charges nothing for a transaction that used more than the call was given.
    return { ...outcome, gasUsed: gasUsed > gasLimit ? 0n : gasUsed, gasRefund }
  }

  /** Ends the transactions that an exception has left open. */
  abandon(): void {
    while (this.open.length > 0) this.open.pop()!.restore()
  }

  private begin(call: MessageCall, gasLimit: bigint): Answer | undefined {
    const { ledger } = this
    const { hardfork } = this.machine
    const { caller, value, data, isCreation } = call
    const { authorizations = [], leavesNoWarmth = false } = call.request ?? {}
    const { accessList } = ledger.transaction
    const authorizationCount = authorizations.length
    const gas = intrinsicGasOf(hardfork, { data, isCreation, accessList, authorizationCount })
    if (gasLimit < gas.intrinsic || gasLimit < gas.floor || ledger.balance(caller) < value) {
      return INVALID_TRANSACTION
    }
    if (ledger.loadsLazily) readParties(ledger, { caller, target: call.target, authorizations })
    const restoreWarmth = ledger.isolate()
    if (!isCreation) ledger.setNonce(caller, ledger.nonce(caller) + 1n)
    const refund = applyAuthorizations(ledger, authorizations)
    warmAtStart(ledger, hardfork, isCreation ? { caller } : call)
    const restoreFees = call.request ? undefined : waiveFees(ledger)
    const restore = (): void => {
      if (leavesNoWarmth) ledger.cool()
      restoreWarmth()
      restoreFees?.()
    }
    this.open.push({ call, gas, gasLimit: call.gasLimit, refund, restore })
    call.isTransaction = true
    call.gasLimit = gasLimit - gas.intrinsic
    return undefined
  }
}
