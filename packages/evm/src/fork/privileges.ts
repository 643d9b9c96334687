import { type Address, ZERO_ADDRESS } from '../bytes.ts'
import type { Call } from '../inspector.ts'
import type { CallRequest } from '../transaction/types.ts'

/**
 * Which accounts are persistent, and which may call cheatcodes on a fork. After `setUp`, forge lends
 * each call its backend, and grants both when a cheatcode first makes it copy that.
 */
export class Privileges {
  /** The running transaction, and not one inside it. */
  outermost: Pick<CallRequest, 'caller' | 'target'> = { caller: ZERO_ADDRESS }
  isBorrowed = false
  /** Whether `setUp` is over. From then on forge caches nothing that a transaction reads. */
  protected isLent = false
  /** The CREATE2 factory, if it was deployed here and did not come with a fork. */
  ownFactory: Address | undefined = undefined
  /** Never changed, only replaced, so that saving it costs nothing. */
  protected persistent: ReadonlySet<Address> = new Set()
  protected readonly trusted = new Set<Address>()
  private readonly trustedInOrder: Address[] = []

  /** Comes after `setUp`. */
  lend(): void {
    this.isBorrowed = true
    this.isLent = true
  }

  /** Takes forge's copy of the backend, which makes the transaction's target persistent. */
  own(): void {
    if (!this.isBorrowed) return
    const { caller, target = caller } = this.outermost
    this.isBorrowed = false
    this.setPersistent(target)
    for (const address of [caller, target]) this.trust(address)
  }

  isPersistent(address: Address): boolean {
    return this.persistent.has(address)
  }

  setPersistent(address: Address, isPersistent = true): void {
    if (isPersistent === this.isPersistent(address)) return
    const persistent = new Set(this.persistent).add(address)
    if (!isPersistent) persistent.delete(address)
    this.persistent = persistent
  }

  trust(address: Address): void {
    if (this.trusted.has(address)) return
    this.trusted.add(address)
    this.trustedInOrder.push(address)
  }

  /** Contracts that tests deploy may call cheatcodes, and so may those that these deploy. */
  noteCreation(call: Pick<Call, 'depth' | 'caller' | 'target'>): void {
    if (call.depth <= 1 || this.trusted.has(call.caller)) this.trust(call.target)
  }

  /** Returns a function that goes back to how they stand now. */
  save(): () => void {
    const { isBorrowed, isLent, persistent } = this
    const { length } = this.trustedInOrder
    return () => {
      this.isBorrowed = isBorrowed
      this.isLent = isLent
      this.persistent = persistent
      while (this.trustedInOrder.length > length) this.trusted.delete(this.trustedInOrder.pop()!)
    }
  }
}
