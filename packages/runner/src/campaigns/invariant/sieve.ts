import { type Action, outlineOf } from '#fuzz'
import type { Breach } from './player.ts'

/** What may be spent on looking at one function's failures, before ever fewer are looked at. */
const GAS_PER_FUNCTION = 20_000_000n
const LEAST_GAS_PER_LOOK = 200_000n
const MAX_REASONS = 16
const MAX_PATHS = 4096

interface Seen {
  reasons: Set<string>
  paths: Set<bigint>
  gasLeft: bigint
}

/**
 * Finding the place of a failure takes replays, and a function may fail in every run. So only the
 * failures are looked at that may well be somewhere new. The gas that a call used stands for its path.
 */
export class Sieve {
  private readonly seen = new Map<string, Seen>()

  isWorthALook({ name }: Action, { reason, result }: Breach, hasNewBranch: boolean): boolean {
    const seen = this.seen.get(name) ?? {
      reasons: new Set(),
      paths: new Set(),
      gasLeft: GAS_PER_FUNCTION,
    }
    this.seen.set(name, seen)
    const gas = result.gasUsed - result.intrinsicGas
    const isNewReason = addTo(seen.reasons, outlineOf(reason), MAX_REASONS)
    const isNewPath = addTo(seen.paths, gas, MAX_PATHS)
    const isPowerOfTwo = (seen.paths.size & (seen.paths.size - 1)) === 0
    if (!hasNewBranch && !isNewReason && !(isNewPath && (seen.gasLeft > 0n || isPowerOfTwo)))
      return false
    seen.gasLeft -= gas > LEAST_GAS_PER_LOOK ? gas : LEAST_GAS_PER_LOOK
    return true
  }
}

/** Returns whether the set has grown. */
function addTo<Member>(set: Set<Member>, member: Member, capacity: number): boolean {
  const { size } = set
  return size < capacity && set.add(member).size > size
}
