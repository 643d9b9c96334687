import { ComparisonKind, type Comparisons, keccak256, Order, toBigInt } from '#evm'
import { type Knob, knobsOf } from '../knobs.ts'
import type { Input, Tuple } from '../shapes.ts'

/** The engine follows no more turns of a loop than this. */
const MAX_ELEMENTS = 40

/** An order for a comparison to show. */
export interface Goal {
  probe: number
  kind: number
  order: number
}

export interface Operands {
  readonly left: bigint
  readonly right: bigint
}

/** An input, with the comparisons that it led to. */
export class Point {
  readonly shape: Tuple
  readonly input: Input
  readonly comparisons: Comparisons
  /** Whether `vm.assume` has rejected it. */
  isRejected = false
  private knownNeighbours: Map<string, Point | undefined> | undefined = undefined
  private knownKnobs: Knob[] | undefined = undefined
  private preimages: Map<bigint, Uint8Array> | undefined = undefined

  constructor(shape: Tuple, input: Input, comparisons: Comparisons) {
    this.shape = shape
    this.input = input
    this.comparisons = comparisons
  }

  /** Where small changes have led. One run serves all goals. */
  get neighbours(): Map<string, Point | undefined> {
    this.knownNeighbours ??= new Map()
    return this.knownNeighbours
  }

  get knobs(): Knob[] {
    this.knownKnobs ??= knobsOf(this.shape, this.input, MAX_ELEMENTS).filter(
      (knob) => knob.kind !== 'scalar' || knob.shape.max > 0n,
    )
    return this.knownKnobs
  }

  reaches({ probe }: Goal): boolean {
    return this.comparisons.indexOf(probe) >= 0
  }

  meets({ probe, order }: Goal): boolean {
    const index = this.comparisons.indexOf(probe)
    return index >= 0 && this.comparisons.order(index) === order
  }

  operands({ probe }: Goal): Operands | undefined {
    const index = this.comparisons.indexOf(probe)
    if (index < 0) return undefined
    return { left: this.comparisons.left(index), right: this.comparisons.right(index) }
  }

  /** What the run hashed to get this word. */
  preimageOf(hash: bigint): Uint8Array | undefined {
    this.preimages ??= new Map(
      this.comparisons.preimages().map((bytes) => [toBigInt(keccak256(bytes)), bytes]),
    )
    return this.preimages.get(hash)
  }
}

/** The least difference between the left operand and the right that meets the goal. */
export function offsetOf({ order }: Goal): bigint {
  if (order === Order.equal) return 0n
  return order === Order.less ? -1n : 1n
}

/** By how much the left operand is too large for the goal. */
export function gapOf({ left, right }: Operands, goal: Goal): bigint {
  if (goal.kind === ComparisonKind.equality) return BigInt.asIntN(256, left - right)
  const isSigned = goal.kind === ComparisonKind.signed
  const difference = isSigned ? BigInt.asIntN(256, left) - BigInt.asIntN(256, right) : left - right
  return difference - offsetOf(goal)
}
