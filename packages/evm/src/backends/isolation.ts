import { NO_BYTES } from '../bytes.ts'
import type { MessageCall } from '../engine/message-call.ts'
import type { Answer, Outcome } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import type { Ledger } from '../state/ledger.ts'
import { BASE_GAS, type IntrinsicGas, intrinsicGasOf, settleGas } from '../transaction/gas.ts'

const INVALID_TRANSACTION: Answer = { status: 'revert', output: NO_BYTES }

interface OpenTransaction {
  readonly call: MessageCall
  readonly gas: IntrinsicGas
  /** What the call had before it became a transaction. */
  readonly gasLimit: bigint
  readonly restore: () => void
}

/** Runs a call as a transaction of its own inside the current one, as forge's `isolate` does. */
export class Isolation {
  /** Whether every call and CREATE that the test contract makes is such a transaction. */
  isolatesCalls = false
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
    if (call.kind === 'staticcall') this.ledger.cool()
    if (call.kind !== 'call' && call.kind !== 'create') return undefined
    const { block, transaction } = this.ledger
    const wanted = call.gasLimit + BASE_GAS
    const fees = { baseFee: block.baseFee, gasPrice: transaction.gasPrice }
    return this.begin(call, wanted < block.gasLimit ? wanted : block.gasLimit, fees)
  }

  exit(call: MessageCall, outcome: Outcome): Outcome {
    if (this.open.length === 0 || this.open.at(-1)!.call !== call) return outcome
    const { gas, gasLimit, restore } = this.open.pop()!
    const { gasUsed, gasRefund } = settleGas(this.machine.hardfork, gas, call.gasLimit, outcome)
    restore()
    call.gasLimit = gasLimit
    // forge charges nothing for a transaction that used more than the call was given.
    return { ...outcome, gasUsed: gasUsed > gasLimit ? 0n : gasUsed, gasRefund }
  }

  /** Ends the transactions that an exception has left open. */
  abandon(): void {
    while (this.open.length > 0) this.open.pop()!.restore()
  }

  private begin(
    call: MessageCall,
    gasLimit: bigint,
    waivedFees?: { baseFee: bigint; gasPrice: bigint },
  ): Answer | undefined {
    const { ledger } = this
    const { caller, value, data, isCreation } = call
    const gas = intrinsicGasOf(this.machine.hardfork, { data, isCreation })
    const nonce = ledger.nonce(caller)
    if (gasLimit < gas.intrinsic || gasLimit < gas.floor || ledger.balance(caller) < value) {
      return INVALID_TRANSACTION
    }
    const restoreWarmth = ledger.isolate()
    ledger.warm(caller)
    if (!isCreation) {
      ledger.warm(call.target)
      ledger.setNonce(caller, nonce + 1n)
    }
    const setFees = (fees: typeof waivedFees): void => {
      if (!waivedFees) return
      ledger.block.baseFee = fees?.baseFee ?? 0n
      ledger.transaction.gasPrice = fees?.gasPrice ?? 0n
    }
    setFees(undefined)
    const restore = (): void => {
      restoreWarmth()
      setFees(waivedFees)
    }
    this.open.push({ call, gas, gasLimit: call.gasLimit, restore })
    call.isTransaction = true
    call.gasLimit = gasLimit - gas.intrinsic
    return undefined
  }
}
