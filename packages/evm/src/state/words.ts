// A 256-bit word is eight 32-bit limbs in an Int32Array, least significant first, which is also
// how the WebAssembly core lays out its stack.

const scratch = new BigUint64Array(4)
const scratchLimbs = new Int32Array(scratch.buffer)

export function copyWord(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  for (let limb = 0; limb < 8; limb++) to[toAt + limb] = from[fromAt + limb]!
}

export function clearWord(limbs: Int32Array, at: number): void {
  for (let limb = 0; limb < 8; limb++) limbs[at + limb] = 0
}

export function equalWords(a: Int32Array, aAt: number, b: Int32Array, bAt: number): boolean {
  for (let limb = 0; limb < 8; limb++) if (a[aAt + limb] !== b[bAt + limb]) return false
  return true
}

function upperLimbs(limbs: Int32Array, at: number): number {
  let bits = 0
  for (let limb = 1; limb < 8; limb++) bits |= limbs[at + limb]!
  return bits
}

export function isZeroWord(limbs: Int32Array, at: number): boolean {
  return (limbs[at]! | upperLimbs(limbs, at)) === 0
}

export function readWord(limbs: Int32Array, at: number): bigint {
  if (upperLimbs(limbs, at) === 0) return limbs[at] === 0 ? 0n : BigInt(limbs[at]! >>> 0)
  copyWord(limbs, at, scratchLimbs, 0)
  return (((((scratch[3]! << 64n) | scratch[2]!) << 64n) | scratch[1]!) << 64n) | scratch[0]!
}

/** Keeps the low 256 bits of a non-negative value. */
export function writeWord(limbs: Int32Array, at: number, value: bigint): void {
  if (value === 0n) {
    clearWord(limbs, at)
    return
  }
  for (let part = 0, rest = value; part < 4; part++, rest >>= 64n) scratch[part] = rest
  copyWord(scratchLimbs, 0, limbs, at)
}

export function toLimbs(value: bigint): Int32Array {
  const limbs = new Int32Array(8)
  writeWord(limbs, 0, value)
  return limbs
}
