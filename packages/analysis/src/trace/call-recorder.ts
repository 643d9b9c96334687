import type { Address, Answer, Call, Chain, Log, Outcome } from '#evm'
import { codeOf } from './catalog.ts'

export interface StorageChange {
  readonly slot: bigint
  readonly before: bigint
  after: bigint
}

/** A call as it happened, not yet decoded. */
export interface RecordedCall
  extends Pick<Call, 'kind' | 'depth' | 'isCheat' | 'isCreation' | 'caller' | 'value' | 'data'> {
  /** Counts the calls of the transaction in the order in which they began. */
  readonly index: number
  readonly parent: RecordedCall | undefined
  /** Whose code ran, or the account that was created. */
  readonly address: Address
  /** Whose storage it ran on. */
  readonly target: Address
  readonly code: Uint8Array
  readonly gasLimit: bigint
  readonly steps: (RecordedCall | Log)[]
  readonly storage: Map<bigint, StorageChange>
  /** How the call itself ended. */
  outcome: Outcome
  /** What its caller was told, once expectations had their say. */
  judged: Outcome
}

export function isCall(step: RecordedCall | Log): step is RecordedCall {
  return 'steps' in step
}

/** Records the calls of transactions until it is stopped. */
export class CallRecorder {
  /** Every call, by its index. */
  readonly calls: RecordedCall[] = []
  readonly stop: () => void
  /** The innermost call that is running. */
  current: RecordedCall | undefined
  private lastEntered: Call | undefined
  private lastEnded: Call | undefined

  /** An answer from `onEnd` replaces what the caller is told. */
  constructor(chain: Chain, onEnd?: (call: RecordedCall) => Answer | undefined) {
    const first = chain.inspectors.watch({
      enter: (call) => void this.enter(call, codeOf(chain.world, call)),
      exit: (call, outcome) => {
        this.lastEnded = call
        if (this.current) this.current.outcome = outcome
      },
      log: (log) => void this.current?.steps.push(log),
      storage: ({ slot, value, newValue }) => {
        if (newValue === undefined) return
        const { before = value } = this.current?.storage.get(slot) ?? {}
        this.current?.storage.set(slot, { slot, before, after: newValue })
      },
    })
    const last = chain.inspectors.append('trace', {
      exit: (call, outcome) => {
        // Coverage replays a transaction while it is being traced, and suspends only the first hooks.
        if (call !== this.lastEnded) return undefined
        const ended = this.current as RecordedCall
        Object.assign(ended, { caller: call.caller, target: call.target, judged: outcome })
        // By now a prank has changed the address of a creation, and a hook may have changed its code.
        if (call.isCreation) Object.assign(ended, { address: call.target, code: call.initCode })
        this.current = ended.parent
        return onEnd?.(ended)
      },
    })
    this.stop = () => {
      first.remove()
      last.remove()
    }
  }

  private enter(call: Call, code: Uint8Array): void {
    // On a fork, the hooks run again once a later one has had state fetched.
    if (call === this.lastEntered) return
    this.lastEntered = call
    const { kind, depth, isCheat, isCreation, caller, value, data, gasLimit } = call
    const recorded = {
      ...{ kind, depth, isCheat, isCreation, caller, value, data, gasLimit, code },
      index: this.calls.length,
      parent: this.current,
      address: isCreation ? call.target : call.codeAddress,
      steps: [] as RecordedCall['steps'],
      storage: new Map(),
    } as RecordedCall
    this.calls.push(recorded)
    this.current?.steps.push(recorded)
    this.current = recorded
  }
}
