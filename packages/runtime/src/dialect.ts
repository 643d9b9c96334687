import type { RevertDecoder } from '#cheatcodes'
import type { Config } from '#compiler'
import type { Fault, TransactionResult } from '#evm'

/** Where a runtime follows another tool's node, for the tests that were written against that. */
export interface Dialect {
  /** Gives the settings that the chain starts from. */
  adjust?(config: Config): Config
  /** The message of a failed call. `explain` gives the usual reason. */
  describeFailure?(result: TransactionResult, decoder: RevertDecoder, explain: () => string): string
  /** The message of a refused transaction, or undefined for the usual one. */
  describeFault?(fault: Fault): string | undefined
  readonly limitsRemedy?: string
  /** Whether a transaction that names no gas limit is refused if it would fail, as after an estimate. */
  readonly refusesFailures?: boolean
}
