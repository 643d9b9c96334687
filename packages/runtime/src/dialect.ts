import type { refusalOf } from '#analysis'
import type { RevertDecoder } from '#cheatcodes'
import type { Config } from '#compiler'
import type { Call, Fault, TransactionResult } from '#evm'

/** What a node knows of why its last request has failed. */
export interface Diagnosis {
  readonly decoder: RevertDecoder
  /** The reason in forge's words. */
  describe(result: TransactionResult): string
  /** The call that a revert without data has come from, if its callee's ABI tells why. */
  findRefusal(): { call: Call; cause: NonNullable<ReturnType<typeof refusalOf>> } | undefined
}

/** Where a runtime follows another tool's node, for the tests that were written against that. */
export interface Dialect {
  /** Gives the settings that the chain starts from. */
  adjust?(config: Config): Config
  /** The message of a failed call. */
  describeFailure?(result: TransactionResult, diagnosis: Diagnosis): string
  /** The message of a refused transaction, or undefined for the usual one. */
  describeFault?(fault: Fault): string | undefined
  readonly limitsRemedy?: string
  /** Whether a transaction that names no gas limit is refused if it would fail, as after an estimate. */
  readonly refusesFailures?: boolean
  /** Whether calls and estimates run with a base fee of 0. */
  readonly hidesBaseFee?: boolean
  /** Whether `evm_setIntervalMining` takes even the smallest number as milliseconds. */
  readonly countsMilliseconds?: boolean
  /** Whether the chain has the contract of EIP-4788. */
  readonly hasBeaconRoots?: boolean
}
