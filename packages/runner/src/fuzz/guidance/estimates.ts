// From what a comparison saw at two values of a knob, the value at which its gap would close.

import { absolute } from '../../../../cheatcodes/src/index.ts'

export interface Sample {
  at: bigint
  gap: bigint
  left: bigint
  right: bigint
}

/** Where the line through both samples is zero, rounded away from the second. */
export function secant(first: Sample, second: Sample): bigint {
  const numerator = -second.gap * (second.at - first.at)
  const denominator = second.gap - first.gap
  const step = numerator / denominator
  if (step * denominator === numerator) return second.at + step
  return second.at + step + (numerator < 0n === denominator < 0n ? 1n : -1n)
}

/** The same for an operand that grows as a power of the knob, which lines approach too slowly. */
export function powerLaw(first: Sample, second: Sample): bigint | undefined {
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

/** For samples one apart, where the line is zero in arithmetic that wraps around. */
export function modular(first: Sample, second: Sample): bigint | undefined {
  const slope = (second.gap - first.gap) * (second.at - first.at)
  if (slope % 2n === 0n || absolute(slope) === 1n) return undefined
  // Each round of Newton's method doubles the number of correct bits.
  let inverse = 1n
  for (let bits = 1; bits < 256; bits *= 2) {
    inverse = BigInt.asUintN(256, inverse * (2n - slope * inverse))
  }
  return second.at - second.gap * inverse
}

/** For an operand that is the knob with some bits flipped. */
export function flipped(first: Sample, second: Sample): bigint | undefined {
  const difference = second.left ^ second.right
  const moved = BigInt.asUintN(256, first.at ^ second.at)
  return (first.left ^ first.right ^ difference) === moved ? second.at ^ difference : undefined
}
