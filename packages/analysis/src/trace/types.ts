import type { Address, CallKind, FailureReason, Hex } from '#evm'

export interface SourceLocation {
  /** As the compiler names it: relative to the project's root, for a file inside it. */
  source: string
  /** The absolute path. */
  path: string
  line: number
  column: number
  /** The whole line. */
  text: string
}

export interface StackFrame {
  /** Such as `Vault.withdraw`. */
  name: string
  /** Undefined for code without sources, and for checks that come before any function. */
  location?: SourceLocation
  /** Whether it lies in a library folder, as forge-std's assertions do. */
  isDependency?: boolean
}

export interface StackTrace {
  /** Innermost first. */
  frames: StackFrame[]
  /** Why the frames are missing or may be inexact. */
  note?: string
}

/** What a failed expectation asked for, beside the nearest thing that happened. */
export interface Mismatch {
  expected: string
  actual: string
}

export interface TraceLog {
  kind: 'log'
  topics: Hex[]
  data: Hex
  /** Undefined for an event that the project does not declare. */
  event?: { name: string; args: [name: string, value: string][] }
}

export interface TraceCall {
  kind: CallKind
  caller: Address
  /** Whose code ran, or the account that was created. */
  address: Address
  /** From `vm.label`, or else the name of the contract. */
  label?: string
  value: bigint
  data: Hex
  /** Undefined for a creation, and for a function that the project does not declare. */
  function?: { signature: string; args: string[] }
  gasLimit: bigint
  gasUsed: bigint
  status: 'success' | 'revert' | 'halt'
  reason?: FailureReason
  output: Hex
  /** The decoded return values or error. */
  result?: string
  /** Its calls and logs, in order. */
  steps: (TraceCall | TraceLog)[]
  /** The slots that it wrote, from verbosity 5 on. */
  storage: { slot: bigint; before: bigint; after: bigint }[]
}

/** A function, with the gas of all its calls from one stack of callers. */
export interface Flame {
  name: string
  /** Its own and that of its callees. */
  gas: number
  callees: Flame[]
}

/** What replays have found out about a transaction. */
export interface Findings {
  stackTrace?: StackTrace
  mismatch?: Mismatch
  tree?: TraceCall
  flame?: Flame
}
