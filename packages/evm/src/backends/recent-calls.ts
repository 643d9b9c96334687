import type { EVMResult } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { PlainCalls } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { isHalt, outcomeOf } from '../engine/results.ts'
import type { CallGas } from '../inspector.ts'

/** A list that shares its earlier part with what `save` has kept. */
interface Creation {
  readonly call: MessageCall
  readonly previous: Creation | undefined
}

function gasOf(call: MessageCall, result: EVMResult): CallGas {
  const { gasUsed, gasRefund } = outcomeOf(call, result)
  return { gasLimit: call.gasLimit, gasUsed, gasRefund }
}

/** What cheatcodes ask about calls after the fact. As a hook it would slow every call down. */
export class RecentCalls {
  firstReverter: Address | undefined = undefined
  private call: MessageCall | undefined = undefined
  private result: EVMResult | undefined = undefined
  /** Holds while there is no `call`. */
  private restored: CallGas | undefined = undefined
  /** What has ended since the last call: a creation, or with no figures a final answer. */
  private later: { readonly gas: CallGas | undefined } | undefined = undefined
  private creations: Creation | undefined = undefined
  private readonly plainCalls: PlainCalls | undefined

  constructor(plainCalls: PlainCalls | undefined) {
    this.plainCalls = plainCalls
  }

  get lastCall(): CallGas | undefined {
    const { call, result } = this
    const plain = this.plainCalls?.last
    if (plain || !call || !result) return plain ?? this.restored
    return gasOf(call, result)
  }

  get lastFrame(): CallGas | undefined {
    return this.later && !this.plainCalls?.last ? this.later.gas : this.lastCall
  }

  get createdAccounts(): Address[] {
    const newestFirst = new Set<Address>()
    for (let creation = this.creations; creation; creation = creation.previous) {
      if (creation.call.createdAddress) newestFirst.add(creation.call.createdAddress)
    }
    return [...newestFirst].reverse()
  }

  noteTransaction(): void {
    this.firstReverter = this.creations = undefined
  }

  noteStart(call: MessageCall): void {
    if (call.depth === 0) this.noteTransaction()
    if (call.isCreation) this.creations = { call, previous: this.creations }
  }

  /** Comes before the `exit` hooks of a call that has failed. */
  noteRevert(call: MessageCall, { execResult: { exceptionError } }: EVMResult): void {
    if (!isHalt(exceptionError) && !call.isCreation && !call.isAside)
      this.firstReverter ??= call.target
  }

  /** Comes after them. */
  noteEnd(call: MessageCall, result: EVMResult): void {
    if (call.isCheat || (call.skipsHooks && call.isTransaction)) return
    if (!call.isCreation && !call.isFinal) {
      this.call = call
      this.result = result
      this.later = undefined
      this.plainCalls?.forgetLast()
    } else if (call.depth > 0 && !call.skipsHooks) {
      if (this.plainCalls?.last) this.holdLastCall(this.lastCall)
      this.later = { gas: call.isFinal ? undefined : gasOf(call, result) }
    }
  }

  /** Returns a function that goes back to what it holds now. */
  save(): () => void {
    const { lastCall, firstReverter, creations } = this
    const later = this.later && this.plainCalls?.last ? undefined : this.later
    return () => {
      this.firstReverter = firstReverter
      this.creations = creations
      this.later = later
      this.holdLastCall(lastCall)
    }
  }

  private holdLastCall(gas: CallGas | undefined): void {
    this.call = undefined
    this.restored = gas
    this.plainCalls?.forgetLast()
  }
}
