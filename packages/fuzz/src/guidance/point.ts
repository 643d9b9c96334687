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

/** An input, with the comparisons that it led to. */
export class Point {
  readonly shape: Tuple
  readonly input: Input
  readonly comparisons: Comparisons
  /** Where small changes have led. One run serves all goals. */
  readonly neighbours = new Map<string, Point | undefined>()
  /** Whether `vm.assume` has rejected it. */
  isRejected = false
  private knownKnobs: Knob[] | undefined
  private preimages: Map<bigint, Uint8Array> | undefined

  constructor(shape: Tuple, input: Input, comparisons: Comparisons) {
    this.shape = shape
    this.input = input
    this.comparisons = comparisons
  }

  get knobs(): Knob[] {
    this.knownKnobs ??= knobsOf(this.shape, this.input, MAX_ELEMENTS).filter(
      (knob) => knob.kind !== 'scalar' || knob.shape.max > 0n,
    )
    return this.knownKnobs
  }

  /** Undefined if the run did not reach the probe. */
  indexOf(probe: number): number | undefined {
    const index = this.comparisons.indexOf(probe)
    return index < 0 ? undefined : index
  }

  meets({ probe, order }: Goal): boolean {
    const index = this.indexOf(probe)
    return index !== undefined && this.comparisons.order(index) === order
  }

  operands({ probe }: Goal): [bigint, bigint] | undefined {
    const index = this.indexOf(probe)
    if (index === undefined) return undefined
    return [this.comparisons.left(index), this.comparisons.right(index)]
  }

  /** By how much the left operand is too large for the goal. */
  gap(goal: Goal): bigint | undefined {
    const operands = this.operands(goal)
    if (!operands) return undefined
    const [left, right] = operands
    if (goal.kind === ComparisonKind.equality) return BigInt.asIntN(256, left - right)
    const isSigned = goal.kind === ComparisonKind.signed
    const difference = isSigned
      ? BigInt.asIntN(256, left) - BigInt.asIntN(256, right)
      : left - right
    return difference - offsetOf(goal)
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
