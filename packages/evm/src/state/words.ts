// A 256-bit word is eight 32-bit limbs in an Int32Array, least significant first, which is also
// how the WebAssembly core lays out its stack.

const MAX_PART = 2n ** 64n - 1n

const scratch = new BigUint64Array(4)
const scratchLimbs = new Int32Array(scratch.buffer)

// The same slots and balances are read over and over, and a large bigint takes ten allocations.
const RECENT_COUNT = 256
const recentLimbs = new Int32Array(RECENT_COUNT * 8)
const recentWords = new Array<bigint>(RECENT_COUNT).fill(0n)
let lastPlace = 0

// V8 does not unroll loops, and these take half as long without them.

export function copyWord(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  to[toAt] = from[fromAt]!
  to[toAt + 1] = from[fromAt + 1]!
  to[toAt + 2] = from[fromAt + 2]!
  to[toAt + 3] = from[fromAt + 3]!
  to[toAt + 4] = from[fromAt + 4]!
  to[toAt + 5] = from[fromAt + 5]!
  to[toAt + 6] = from[fromAt + 6]!
  to[toAt + 7] = from[fromAt + 7]!
}

function clearWord(limbs: Int32Array, at: number): void {
  limbs[at] = 0
  limbs[at + 1] = 0
  limbs[at + 2] = 0
  limbs[at + 3] = 0
  limbs[at + 4] = 0
  limbs[at + 5] = 0
  limbs[at + 6] = 0
  limbs[at + 7] = 0
}

export function equalWords(a: Int32Array, aAt: number, b: Int32Array, bAt: number): boolean {
  return (
    a[aAt] === b[bAt] &&
    a[aAt + 1] === b[bAt + 1] &&
    a[aAt + 2] === b[bAt + 2] &&
    a[aAt + 3] === b[bAt + 3] &&
    a[aAt + 4] === b[bAt + 4] &&
    a[aAt + 5] === b[bAt + 5] &&
    a[aAt + 6] === b[bAt + 6] &&
    a[aAt + 7] === b[bAt + 7]
  )
}

function upperLimbs(limbs: Int32Array, at: number): number {
  return (
    limbs[at + 1]! |
    limbs[at + 2]! |
    limbs[at + 3]! |
    limbs[at + 4]! |
    limbs[at + 5]! |
    limbs[at + 6]! |
    limbs[at + 7]!
  )
}

const small = new BigUint64Array(1)
const smallLimbs = new Int32Array(small.buffer)

/** Does what `BigInt()` does for a number that is not negative, without leaving optimised code. */
export function fromCount(count: number): bigint {
  if (count > 0xffffffff) return BigInt(count)
  smallLimbs[0] = count
  return small[0]!
}

export function readWord(limbs: Int32Array, at: number): bigint {
  if (upperLimbs(limbs, at) === 0) return limbs[at] === 0 ? 0n : fromCount(limbs[at]! >>> 0)
  const place = limbs[at]! & (RECENT_COUNT - 1)
  if (!equalWords(limbs, at, recentLimbs, place * 8)) {
    copyWord(limbs, at, recentLimbs, place * 8)
    copyWord(limbs, at, scratchLimbs, 0)
    recentWords[place] =
      (((((scratch[3]! << 64n) | scratch[2]!) << 64n) | scratch[1]!) << 64n) | scratch[0]!
  }
  lastPlace = place
  return recentWords[place]!
}

/** The same wide value, such as a slot that every test asks for, is often written again. */
const wide = new BigUint64Array(4)
const wideLimbs = new Int32Array(wide.buffer)
let lastWide = 0n

/** Keeps the low 256 bits of a non-negative value. */
export function writeWord(limbs: Int32Array, at: number, value: bigint): void {
  if (value <= MAX_PART) {
    clearWord(limbs, at)
    scratch[0] = value
    limbs[at] = scratchLimbs[0]!
    limbs[at + 1] = scratchLimbs[1]!
    return
  }
  // A hook often passes on the slot that it has just been told of.
  if (value === recentWords[lastPlace]) {
    copyWord(recentLimbs, lastPlace * 8, limbs, at)
    return
  }
  if (value !== lastWide) {
    lastWide = value
    wide[0] = value
    wide[1] = value >> 64n
    wide[2] = value >> 128n
    wide[3] = value >> 192n
  }
  copyWord(wideLimbs, 0, limbs, at)
}
