import { type Address, type MaybePromise, toAddress, type World, whenLoaded } from '#evm'
import type { Payment, Senders } from '#fuzz'

/** Above this, a balance has no room for more. */
const MAX_BALANCE = 1n << 255n

/**
 * Decides where the ether of a call comes from. A suite that funds its `targetSenders` may count
 * on there being no more, so they spend what they have. Any other sender is given what it sends.
 */
export class Purse {
  private readonly world: World
  private readonly senders: Senders
  private readonly mints: boolean

  /** Call it in the state after `setUp`. */
  static async open(world: World, senders: Senders): Promise<Purse> {
    const isFunded = (sender: bigint): boolean => world.balance(toAddress(sender)) > 0n
    return new Purse(world, senders, !(await whenLoaded(() => senders.targeted.some(isFunded))))
  }

  private constructor(world: World, senders: Senders, mints: boolean) {
    this.world = world
    this.senders = senders
    this.mints = mints
  }

  /** Readies a sender to pay as much of the amount as it may. */
  fund(sender: Address, amount: bigint): MaybePromise<Payment> {
    const { world } = this
    return whenLoaded(() => {
      const balance = world.balance(sender)
      if (!this.mints) return { value: amount < balance ? amount : balance, isMinted: false }
      // A contract that chance has made a sender keeps books of its ether.
      const isContract = this.senders.targeted.length === 0 && world.code(sender).length > 0
      if (isContract || balance > MAX_BALANCE) return { value: 0n, isMinted: false }
      world.setBalance(sender, balance + amount)
      return { value: amount, isMinted: true }
    })
  }

  /** After a call that reverted. */
  takeBack(sender: Address, { value, isMinted }: Payment): void {
    const balance = this.world.balance(sender)
    if (isMinted && balance >= value) this.world.setBalance(sender, balance - value)
  }
}
