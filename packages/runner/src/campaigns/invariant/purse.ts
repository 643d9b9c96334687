import { type Address, type MaybePromise, toAddress, type World, whenLoaded } from '#evm'
import type { Payment, Senders } from '#fuzz'

/** Above this, a balance has no room for more. */
const MAX_BALANCE = 1n << 255n
/** What the senders of one sequence may be given in all. Suites count on the real supply, which is more. */
const MAX_MINTED = 100_000_000n * 10n ** 18n
/** A call that asks for more than is left gets only a part of that, so that later calls can pay too. */
const PARTS_OF_THE_REST = 1024n

/**
 * Decides where the ether of a call comes from. A suite that funds its `targetSenders` may count
 * on there being no more, so they spend what they have. Any other sender is given what it sends,
 * within a limit for the whole sequence.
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

  /** Readies a sender to pay as much of the amount as it may. The sequence has been given `minted`. */
  fund(sender: Address, amount: bigint, minted: bigint): MaybePromise<Payment> {
    const { world } = this
    return whenLoaded(() => {
      const balance = world.balance(sender)
      if (!this.mints) return { value: amount < balance ? amount : balance, isMinted: false }
      // A contract that chance has made a sender keeps books of its ether.
      const isContract = this.senders.targeted.length === 0 && world.code(sender).length > 0
      if (isContract || balance > MAX_BALANCE) return { value: 0n, isMinted: false }
      const rest = MAX_MINTED - minted
      const value = amount <= rest ? amount : rest / PARTS_OF_THE_REST
      world.setBalance(sender, balance + value)
      return { value, isMinted: value > 0n }
    })
  }

  /** After a call that reverted. */
  takeBack(sender: Address, { value, isMinted }: Payment): void {
    const balance = this.world.balance(sender)
    if (isMinted && balance >= value) this.world.setBalance(sender, balance - value)
  }
}
