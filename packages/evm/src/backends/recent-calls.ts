import type { EVMResult } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { isHalt, outcomeOf } from '../engine/results.ts'
import type { Machine } from '../machine.ts'

/** What cheatcodes ask about calls after the fact. As a hook it would slow every call down. */
export class RecentCalls {
  firstReverter: Address | undefined = undefined
  private call: MessageCall | undefined = undefined
  private result: EVMResult | undefined = undefined

  get lastCall(): Machine['lastCall'] {
    const { call, result } = this
    return call && result && { call, outcome: outcomeOf(call, result) }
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
  }

  /** Returns a function that goes back to what it holds now. */
  save(): () => void {
    const { call, result, firstReverter } = this
    return () => {
      this.firstReverter = firstReverter
      this.call = call
      this.result = result
    }
  }
}
