import { type Dispatcher, dropWaitingCheats, judgeCall, Secrets, waitingCheats } from '#cheatcodes'
import type { Call, Outcome } from '#evm'
import { setLooseEnd } from './loose-ends.ts'

/** It has no code and no data, so that no client takes it for a revert. */
export class UnmetExpectation extends Error {
  override readonly name = 'UnmetExpectation'
}

/** The expectations and the prank that a TypeScript test has set for its next call. */
export class Expectations {
  /** Where the test last used such a cheatcode. */
  readonly callSite: { stack?: string } = {}
  /** What the last request has left waiting. */
  left: readonly string[] = []
  private readonly dispatcher: Dispatcher
  /** An estimate or `measureGas` uses a prank, and leaves it for the next call. */
  private hasTriedPrank = false

  constructor(dispatcher: Dispatcher) {
    this.dispatcher = dispatcher
  }

  get waiting(): string[] {
    const names = waitingCheats(this.dispatcher)
    return this.hasTriedPrank ? names.filter((name) => name !== 'prank') : names
  }

  /** Call it after the families' `exit` hooks. */
  judge(call: Call, outcome: Outcome): UnmetExpectation | undefined {
    if (this.dispatcher.fault) return undefined
    this.hasTriedPrank ||= !call.isCheat
    const message = judgeCall(this.dispatcher, call, outcome)
    if (!message) return undefined
    const { describeRevert } = this.dispatcher.settings
    const isHidden = message !== outcome.output && outcome.status === 'revert'
    const failure = isHidden ? `. The call failed: ${describeRevert(outcome.output)}` : ''
    const text = `unmet expectation: ${describeRevert(message)}${failure}`
    return new UnmetExpectation(Secrets.of(this.dispatcher.settings).mask(text))
  }

  /** Comes before going back to a time when only `earlier` were waiting. */
  refuseToLose(earlier: readonly string[]): void {
    if (this.left.length === 0) return
    const lost = this.left.filter((name) => !earlier.includes(name))
    if (lost.length > 0) throw this.unused(lost)
  }

  /** The fault of a test that ends, or goes back to a fixture, with these still waiting. */
  private unused(names: readonly string[]): UnmetExpectation {
    const error = new UnmetExpectation(
      `unmet expectation: no call followed ${names.join(' and ')}. Make the call after the cheatcode, and await both.`,
    )
    error.stack = this.callSite.stack?.replace(/.*/, () => String(error)) ?? String(error)
    return error
  }

  /** Makes what is waiting now fail the test, unless a call uses it first. */
  report(): void {
    // Only a cheatcode can leave anything waiting.
    if (this.dispatcher.impureCalls === 0) return
    this.hasTriedPrank &&= waitingCheats(this.dispatcher).includes('prank')
    const { waiting } = this
    this.left = waiting
    if (waiting.length === 0 && !this.hasTriedPrank) return void setLooseEnd(this, undefined)
    const discard = (): void => {
      dropWaitingCheats(this.dispatcher)
      this.hasTriedPrank = false
      this.left = []
    }
    setLooseEnd(this, { error: waiting.length > 0 ? this.unused(waiting) : undefined, discard })
  }
}
