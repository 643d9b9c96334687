import type { Address } from '../bytes.ts'
import type { Answer, Call } from '../inspector.ts'
import type { MaybePromise } from '../maybe-promise.ts'
import type { Draft } from '../state/ledger.ts'

/** How a call to a cheat address is caught. */
export type Backend = 'interceptor' | 'precompile'

export interface CheatAddress {
  readonly address: Address
  /** Whether it gets the byte of code that Solidity checks for before a call. */
  readonly hasCode: boolean
  /** Whether it starts warm and answers DELEGATECALL. Foundry's addresses do neither. */
  readonly actsAsPrecompile: boolean
}

/** What a backend hands cheat calls to. */
export interface CheatService {
  readonly addresses: readonly CheatAddress[]
  answer(call: Call): MaybePromise<Answer>
  /** Saves the state that the service keeps outside the EVM. Returns a function that puts it back. */
  saveState(): (isLastUse: boolean) => void
  /** Tracks changes to that state. On a fork every call has a draft, so it must cost next to nothing. */
  draftState(): Draft
}
