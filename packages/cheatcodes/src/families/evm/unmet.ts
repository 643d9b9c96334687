import type { Address, Hex, Log, Outcome } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import type { LogChecks } from './log-matching.ts'

export interface UnmetCall {
  readonly kind: 'call'
  readonly callee: Address
  readonly data: Hex
  readonly value?: bigint
  readonly gas?: bigint
  readonly minGas?: bigint
  readonly isDelegated?: boolean
  readonly count: bigint
  readonly isExact: boolean
  readonly seen: bigint
}

export interface UnmetEmit {
  readonly kind: 'emit'
  readonly template: Log | undefined
  readonly checks: LogChecks
  readonly emitter: Address | undefined
  readonly count: number
}

export interface UnmetRevert {
  readonly kind: 'revert'
  readonly data: Uint8Array | undefined
  readonly reverter: Address | undefined
  readonly isPartial: boolean
  readonly count: bigint
  readonly actual: Outcome
  readonly revertedBy: Address | undefined
}

export type Unmet = UnmetCall | UnmetEmit | UnmetRevert

/** Keeps what forge's messages leave out, so that a report can show what was expected. */
export const unmetExpectations = defineCheatcodes({
  name: 'unmetExpectations',
  address: VM_ADDRESS,
  state: (): { last: Unmet | undefined } => ({ last: undefined }),
})

export function noteUnmet({ stateOf }: HookContext<unknown>, expectation: Unmet): void {
  stateOf(unmetExpectations).last = Object.freeze(expectation)
}

/** The last expectation that failed a call or the test. Ask before rolling the test back. */
export function unmetExpectation(dispatcher: Dispatcher): Unmet | undefined {
  return dispatcher.stateOf(unmetExpectations).last
}
