import { VM_ADDRESS } from '../../../cheatcodes/src/index.ts'
import type { Address, Call, Inspector, Outcome } from '../../../evm/src/index.ts'

/** Notes whose call reverted first, which decides a run when `fail_on_revert` is off. */
export class RevertOrigin implements Inspector {
  private readonly testContract: Address
  private first: Address | undefined

  constructor(testContract: Address) {
    this.testContract = testContract
  }

  /** Whether the revert came from the code under test, and not from the test or an assertion. */
  get isOutsideTest(): boolean {
    return this.first !== undefined && this.first !== this.testContract && this.first !== VM_ADDRESS
  }

  forget(): void {
    this.first = undefined
  }

  exit(call: Call, outcome: Outcome): undefined {
    if (outcome.status === 'revert' && !call.isCreation) this.first ??= call.target
  }
}
