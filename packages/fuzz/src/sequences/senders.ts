import type { Address } from '#evm'
import { SYSTEM_ADDRESSES } from '../fuzzer.ts'

/** The zero address, and then the precompiles. */
const LAST_LOW_PRECOMPILE = 0x11n
const P256_VERIFY = 0x100n
const LEAST_STAND_IN = 0x10000n

/** Who may send a sequence's calls. */
export class Senders {
  /** With none listed, anyone who is not excluded may. */
  readonly targeted: readonly bigint[]
  private readonly excluded: Set<bigint>

  constructor(targetSenders: readonly Address[], excludeSenders: readonly Address[]) {
    this.excluded = new Set([...excludeSenders, ...SYSTEM_ADDRESSES].map(BigInt))
    this.targeted = targetSenders.map(BigInt).filter((sender) => !this.isExcluded(sender))
  }

  readonly allows = (sender: bigint): boolean =>
    this.targeted.length > 0 ? this.targeted.includes(sender) : !this.isExcluded(sender)

  /** The sender itself if it is allowed, and else always the same one that is. */
  standInFor(sender: bigint): bigint {
    const { targeted } = this
    let standIn = this.allows(sender)
      ? sender
      : targeted[Number(sender % BigInt(targeted.length || 1))]
    for (standIn ??= LEAST_STAND_IN; !this.allows(standIn); ) standIn++
    return standIn
  }

  private isExcluded(sender: bigint): boolean {
    return sender <= LAST_LOW_PRECOMPILE || sender === P256_VERIFY || this.excluded.has(sender)
  }
}
