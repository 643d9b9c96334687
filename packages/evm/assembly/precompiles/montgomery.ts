// Powers modulo an odd number of up to 96 bytes, by Montgomery's multiplication.
// WebAssembly has no carry flag. With limbs of 29 bits, a whole column of products fits in 64.

const LIMB_BITS: u32 = 29
const LIMB_MASK: u64 = (1 << LIMB_BITS) - 1
/** Room for 32 limbs, lowest first, in 8 bytes each. */
const NUMBER_SIZE: usize = 256
const WINDOW_BITS = 4

const MODULUS = memory.data(<i32>NUMBER_SIZE, 8)
const QUOTIENT = memory.data(<i32>NUMBER_SIZE, 8)
const RESULT = memory.data(<i32>NUMBER_SIZE, 8)
/** The base to the powers 0 to 15. */
const POWERS = memory.data((<i32>NUMBER_SIZE) << WINDOW_BITS, 8)

/** In bytes. */
let length: usize = 0
/** Minus the modulus's inverse, in the lowest limb. */
let factor: u64 = 0

/** The bits of the radix. Two are spare, so that values may stay anywhere below twice the modulus. */
export function limbBitsFor(size: u32): u32 {
  return ((size * 8 + 2 + LIMB_BITS - 1) / LIMB_BITS) * LIMB_BITS
}

/** Divides the product by the radix. `product` may be one of the operands. */
function multiply(product: usize, left: usize, right: usize): void {
  const end = length
  let sum: u64 = 0
  for (let column: usize = 0; column < end; column += 8) {
    for (let at: usize = 0; at < column; at += 8) {
      sum +=
        load<u64>(left + at) * load<u64>(right + column - at) +
        load<u64>(at, QUOTIENT) * load<u64>(column - at, MODULUS)
    }
    sum += load<u64>(left + column) * load<u64>(right)
    const digit = (sum * factor) & LIMB_MASK
    store<u64>(column, digit, QUOTIENT)
    sum = (sum + digit * load<u64>(MODULUS)) >> LIMB_BITS
  }
  for (let column = end; column < 2 * end; column += 8) {
    for (let at = column - end + 8; at < end; at += 8) {
      sum +=
        load<u64>(left + at) * load<u64>(right + column - at) +
        load<u64>(at, QUOTIENT) * load<u64>(column - at, MODULUS)
    }
    store<u64>(product + column - end, sum & LIMB_MASK)
    sum >>= LIMB_BITS
  }
}

function readLimbs(limbs: usize, bytes: usize, size: u32): void {
  memory.fill(limbs, 0, NUMBER_SIZE)
  let pending: u64 = 0
  let bits: u32 = 0
  for (let left = size; left > 0; left--) {
    pending |= (<u64>load<u8>(bytes + left - 1)) << bits
    bits += 8
    if (bits < LIMB_BITS) continue
    store<u64>(limbs, pending & LIMB_MASK)
    limbs += 8
    pending >>= LIMB_BITS
    bits -= LIMB_BITS
  }
  store<u64>(limbs, pending)
}

function writeBytes(bytes: usize, size: u32, limbs: usize): void {
  let pending: u64 = 0
  let bits: u32 = 0
  for (let left = size; left > 0; left--) {
    if (bits < 8) {
      pending |= load<u64>(limbs) << bits
      limbs += 8
      bits += LIMB_BITS
    }
    store<u8>(bytes + left - 1, pending)
    pending >>= 8
    bits -= 8
  }
}

/**
 * `input` has the base times the radix and the modulus, in `size` bytes each, and then an exponent
 * that is not 0. The base is replaced by the power, which is the modulus itself where it should be 0.
 */
export function power(input: usize, size: u32, exponentSize: u32): void {
  length = (limbBitsFor(size) / LIMB_BITS) * 8
  readLimbs(POWERS + NUMBER_SIZE, input, size)
  readLimbs(MODULUS, input + size, size)
  // Each of Newton's steps doubles the bits that are right, from three.
  const lowest = load<u64>(MODULUS)
  let inverse = lowest
  for (let step = 0; step < 4; step++) inverse *= 2 - lowest * inverse
  factor = (0 - inverse) & LIMB_MASK

  const exponent = input + 2 * size
  let known: usize = 1
  let hasBegun = false
  for (let index: u32 = 0; index < 2 * exponentSize; index++) {
    const digit = (<usize>load<u8>(exponent + index / 2) >> (index & 1 ? 0 : WINDOW_BITS)) & 15
    for (; known < digit; known++) {
      const last = POWERS + known * NUMBER_SIZE
      multiply(last + NUMBER_SIZE, last, POWERS + NUMBER_SIZE)
    }
    if (hasBegun) for (let bit = 0; bit < WINDOW_BITS; bit++) multiply(RESULT, RESULT, RESULT)
    if (digit === 0) continue
    if (hasBegun) multiply(RESULT, RESULT, POWERS + digit * NUMBER_SIZE)
    else memory.copy(RESULT, POWERS + digit * NUMBER_SIZE, NUMBER_SIZE)
    hasBegun = true
  }
  // A product with a plain 1 takes the radix out again.
  store<u64>(POWERS, 1)
  multiply(RESULT, RESULT, POWERS)
  writeBytes(input, size, RESULT)
}
