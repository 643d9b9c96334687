// From what a comparison saw at some values of a knob, the value at which its gap would close.

import { absolute } from '#cheatcodes'
import { bitLength } from '../shapes.ts'

const MAX_MISSES = 1
/** A step of one that moves an operand by this much has gone through a hash or has wrapped around. */
const CHAOTIC_SLOPE = 1n << 100n

export interface Sample {
  at: bigint
  gap: bigint
  left: bigint
  right: bigint
}

/** Where the line through both samples is zero, rounded away from the second. */
function secant(first: Sample, second: Sample): bigint | undefined {
  const numerator = -second.gap * (second.at - first.at)
  const denominator = second.gap - first.gap
  if (denominator === 0n) return undefined
  const step = numerator / denominator
  if (step * denominator === numerator) return second.at + step
  return second.at + step + (numerator < 0n === denominator < 0n ? 1n : -1n)
}

/** The same for an operand that grows as a power of the knob, which lines approach too slowly. */
function powerLaw(first: Sample, second: Sample): bigint | undefined {
  const isLeftMoving = first.right === second.right
  if (!isLeftMoving && first.left !== second.left) return undefined
  const [from, to, wanted] = isLeftMoving
    ? [first.left, second.left, second.right]
    : [first.right, second.right, second.left]
  const distance = Math.log(Number(wanted) / Number(to))
  if (Math.abs(distance) < 0.5) return undefined
  const power = Math.log(Number(to) / Number(from)) / Math.log(Number(second.at) / Number(first.at))
  const estimate = Number(second.at) * Math.exp(distance / power)
  return Number.isFinite(estimate) ? BigInt(Math.round(estimate)) : undefined
}

/** Halfway in magnitude if they are far apart, and in value if not. */
function between(low: bigint, high: bigint): bigint {
  const spread = bitLength(high) - bitLength(low)
  return low >= 0n && spread > 2 ? high >> BigInt(spread >> 1) : (low + high) / 2n
}

function areAdjacent(first: Sample, second: Sample): boolean {
  return absolute(second.at - first.at) === 1n
}

export function isChaotic(first: Sample, second: Sample): boolean {
  const slope = absolute(second.gap - first.gap)
  return areAdjacent(first, second) && slope > CHAOTIC_SLOPE && slope * 64n > absolute(second.gap)
}

/** The secant method, kept between the samples on either side of zero once there are such. */
export class Descent {
  private readonly range: { min: bigint; max: bigint }
  private readonly tried = new Set<bigint>()
  private older: Sample
  private newer: Sample
  private under: Sample | undefined = undefined
  private over: Sample | undefined = undefined
  private misses = 0

  constructor(first: Sample, second: Sample, range: { min: bigint; max: bigint }) {
    this.range = range
    this.older = this.newer = first
    this.add(first)
    this.add(second)
    this.misses = 0
  }

  add(sample: Sample): void {
    const side = sample.gap < 0n ? 'under' : 'over'
    const previous = this[side]
    if (previous && absolute(sample.gap) >= absolute(previous.gap)) this.misses++
    this[side] = sample
    this.tried.add(sample.at)
    // On a flat stretch the older sample is the one that still tells the slope.
    if (sample.gap !== this.newer.gap) this.older = this.newer
    this.newer = sample
  }

  hasTried(value: bigint): boolean {
    return this.tried.has(value)
  }

  /** Undefined when it has stopped getting closer. */
  next(): bigint | undefined {
    const { older, newer, under, over, range } = this
    if (this.misses > MAX_MISSES) return undefined
    let value = (this.tried.size > 2 ? powerLaw(older, newer) : undefined) ?? secant(older, newer)
    if (under && over) {
      const [low, high] = under.at < over.at ? [under.at, over.at] : [over.at, under.at]
      if (value === undefined || value <= low || value >= high) value = between(low, high)
    }
    if (value === undefined) return undefined
    value = value < range.min ? range.min : value > range.max ? range.max : value
    return this.tried.has(value) ? undefined : value
  }
}

/** The inverse of an odd number, modulo 2^256. Each round doubles the number of correct bits. */
function inverseOf(odd: bigint): bigint {
  let inverse = 1n
  for (let bits = 1; bits < 256; bits *= 2) {
    inverse = BigInt.asUintN(256, inverse * (2n - odd * inverse))
  }
  return inverse
}

/** Where two operands would be equal if the code flips bits, or if its arithmetic wraps around. */
export function wrappingGuesses(first: Sample, second: Sample): bigint[] {
  const difference = second.left ^ second.right
  const isFlipped =
    (first.left ^ first.right ^ difference) === BigInt.asUintN(256, first.at ^ second.at)
  const slope = (second.gap - first.gap) * (second.at - first.at)
  const isLinear = areAdjacent(first, second) && slope % 2n !== 0n
  return [
    ...(isFlipped ? [second.at ^ difference] : []),
    ...(isLinear ? [second.at - second.gap * inverseOf(slope)] : []),
  ]
}
