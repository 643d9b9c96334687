import type { ErrorFragment, EventFragment, Result } from 'ethers'
import { matchesAll, show } from './values.ts'

/** What `withArgs` has asked of an event or a custom error, if it has been used. */
export class ExpectedArguments {
  private readonly fragment: EventFragment | ErrorFragment
  private values: unknown[] | undefined

  constructor(fragment: EventFragment | ErrorFragment) {
    this.fragment = fragment
  }

  /** Throws for a list that could never match, which `not` would turn into a pass. */
  set(values: unknown[]): void {
    if (this.values) throw new TypeError('withArgs can be used once for each event or error')
    this.values = values
    if (values.length === this.fragment.inputs.length) return
    throw new TypeError(`withArgs got ${values.length} arguments for ${this.fragment.format()}`)
  }

  async accept(actual: Result): Promise<boolean> {
    return !this.values || matchesAll(this.values, actual, this.fragment.inputs)
  }

  /** Such as `Transfer(1n, 2n)`, by default with the expected arguments. */
  describe(values: readonly unknown[] | undefined = this.values): string {
    const { name } = this.fragment
    return values ? `${name}(${Array.from(values, show).join(', ')})` : name
  }
}
