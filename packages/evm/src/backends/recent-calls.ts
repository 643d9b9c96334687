import type { EVMResult } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { PlainCalls } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { isHalt, outcomeOf } from '../engine/results.ts'
import type { CallGas } from '../inspector.ts'

/** What cheatcodes ask about calls after the fact. As a hook it would slow every call down. */
export class RecentCalls {
  firstReverter: Address | undefined = undefined
  private call: MessageCall | undefined = undefined
  private result: EVMResult | undefined = undefined
  /** Holds while there is no `call`. */
  private restored: CallGas | undefined = undefined
  private readonly plainCalls: PlainCalls | undefined

  constructor(plainCalls: PlainCalls | undefined) {
    this.plainCalls = plainCalls
  }

  get lastCall(): CallGas | undefined {
    const { call, result } = this
    const plain = this.plainCalls?.last
    if (plain || !call || !result) return plain ?? this.restored
    const { gasUsed, gasRefund } = outcomeOf(call, result)
    return { gasLimit: call.gasLimit, gasUsed, gasRefund }
  }

  /** Comes before the `exit` hooks. */
  noteRevert(call: MessageCall, { execResult: { exceptionError } }: EVMResult): void {
    if (exceptionError && !isHalt(exceptionError) && !call.isCreation)
      this.firstReverter ??= call.target
  }

  /** Comes after them. */
  noteEnd(call: MessageCall, result: EVMResult): void {
    if (call.isCheat || call.isCreation || call.isFinal) return
    this.call = call
    this.result = result
    this.plainCalls?.forgetLast()
  }

  /** Returns a function that goes back to what it holds now. */
  save(): () => void {
    const { lastCall, firstReverter } = this
    return () => {
      this.firstReverter = firstReverter
      this.call = undefined
      this.restored = lastCall
      this.plainCalls?.forgetLast()
    }
  }
}
