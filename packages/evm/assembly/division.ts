// Long division and the instructions built on it. Digits are 32 bits wide because WebAssembly
// cannot divide a 128-bit number. As in the EVM, dividing by zero gives zero.

import {
  LEFT_OPERAND,
  QUOTIENT,
  REMAINDER,
  RIGHT_OPERAND,
  SHIFTED_DIVIDEND,
  SHIFTED_DIVISOR,
  WIDE_OPERAND,
  WORD_SIZE,
} from './layout'
import { Word } from './word'

const DIGITS_PER_WORD: i32 = 8
const DIGIT_MASK: u64 = 0xffffffff

/** A view of a number of any length, least significant digit first. */
@unmanaged
class Digits {
  @inline static at(address: usize): Digits {
    return changetype<Digits>(address)
  }

  @inline get(index: i32): u64 {
    return u64(load<u32>(changetype<usize>(this) + (index << 2)))
  }

  /** Keeps the low 32 bits of `value`. */
  @inline set(index: i32, value: u64): void {
    store<u32>(changetype<usize>(this) + (index << 2), u32(value))
  }

  @inline lengthWithoutLeadingZeros(length: i32): i32 {
    while (length > 0 && this.get(length - 1) === 0) length--
    return length
  }

  /** Returns the bits shifted out of the last digit. */
  @inline setShiftedLeft(source: Digits, length: i32, bits: u64): u64 {
    let carry: u64 = 0
    for (let i = 0; i < length; i++) {
      const shifted = (source.get(i) << bits) | carry
      this.set(i, shifted)
      carry = shifted >> 32
    }
    return carry
  }

  /** Subtracts from the lowest `length + 1` digits and tells whether they went negative. */
  @inline subtractMultiple(other: Digits, length: i32, factor: u64): bool {
    let borrow: u64 = 0
    for (let i = 0; i < length; i++) {
      const product = factor * other.get(i)
      const difference = this.get(i) - borrow - (product & DIGIT_MASK)
      this.set(i, difference)
      borrow = (product >> 32) - u64(i64(difference) >> 32)
    }
    const leading = this.get(length) - borrow
    this.set(length, leading)
    return i64(leading) < 0
  }

  @inline add(other: Digits, length: i32): void {
    let carry: u64 = 0
    for (let i = 0; i < length; i++) {
      const sum = this.get(i) + other.get(i) + carry
      this.set(i, sum)
      carry = sum >> 32
    }
    this.set(length, this.get(length) + carry)
  }
}

/** Leaves its results at QUOTIENT and REMAINDER. */
function longDivide(dividendAddress: usize, capacity: i32, divisorWord: Word): void {
  const dividend = Digits.at(dividendAddress)
  const divisor = Digits.at(divisorWord.address)
  Word.at(QUOTIENT).setSmall(0)
  Word.at(REMAINDER).setSmall(0)

  const divisorLength = divisor.lengthWithoutLeadingZeros(DIGITS_PER_WORD)
  if (divisorLength === 0) return
  const dividendLength = dividend.lengthWithoutLeadingZeros(capacity)
  if (dividendLength < divisorLength) Word.at(REMAINDER).set(Word.at(dividendAddress))
  else if (divisorLength === 1) divideByDigit(dividend, dividendLength, divisor.get(0))
  else divideByDigits(dividend, dividendLength, divisor, divisorLength)
}

function divideByDigit(dividend: Digits, length: i32, divisor: u64): void {
  let remainder: u64 = 0
  for (let i = length - 1; i >= 0; i--) {
    const partial = (remainder << 32) | dividend.get(i)
    const digit = partial / divisor
    Digits.at(QUOTIENT).set(i, digit)
    remainder = partial - digit * divisor
  }
  Word.at(REMAINDER).limb0 = remainder
}

/** Knuth's Algorithm D (The Art of Computer Programming, 4.3.1). */
function divideByDigits(dividend: Digits, dividendLength: i32, divisor: Digits, length: i32): void {
  // With the divisor's top bit set, each quotient digit can be estimated to within two.
  const shift = clz(divisor.get(length - 1)) - 32
  const scaledDivisor = Digits.at(SHIFTED_DIVISOR)
  const rest = Digits.at(SHIFTED_DIVIDEND)
  scaledDivisor.setShiftedLeft(divisor, length, shift)
  rest.set(dividendLength, rest.setShiftedLeft(dividend, dividendLength, shift))
  const leading = scaledDivisor.get(length - 1)
  const second = scaledDivisor.get(length - 2)

  for (let position = dividendLength - length; position >= 0; position--) {
    const window = Digits.at(SHIFTED_DIVIDEND + (position << 2))
    const head = (window.get(length) << 32) | window.get(length - 1)
    let digit = head / leading
    let excess = head - digit * leading
    while (digit > DIGIT_MASK || digit * second > ((excess << 32) | window.get(length - 2))) {
      digit--
      excess += leading
      if (excess > DIGIT_MASK) break
    }
    // Very rarely the refined estimate is still one too high.
    if (window.subtractMultiple(scaledDivisor, length, digit)) {
      digit--
      window.add(scaledDivisor, length)
    }
    Digits.at(QUOTIENT).set(position, digit)
  }

  for (let i = 0; i < length; i++) {
    Digits.at(REMAINDER).set(i, ((rest.get(i + 1) << 32) | rest.get(i)) >> shift)
  }
}

export function divide(result: Word, a: Word, b: Word): void {
  if ((a.upperLimbs | b.upperLimbs) === 0 && b.limb0 !== 0) {
    result.setSmall(a.limb0 / b.limb0)
    return
  }
  longDivide(a.address, DIGITS_PER_WORD, b)
  result.set(Word.at(QUOTIENT))
}

export function modulo(result: Word, a: Word, b: Word): void {
  if ((a.upperLimbs | b.upperLimbs) === 0 && b.limb0 !== 0) {
    result.setSmall(a.limb0 % b.limb0)
    return
  }
  longDivide(a.address, DIGITS_PER_WORD, b)
  result.set(Word.at(REMAINDER))
}

function magnitudeOf(value: Word, scratch: usize): Word {
  if (!value.isNegative) return value
  Word.at(scratch).set(value)
  Word.at(scratch).negate()
  return Word.at(scratch)
}

export function signedDivide(result: Word, a: Word, b: Word): void {
  const isNegative = a.isNegative !== b.isNegative
  divide(result, magnitudeOf(a, LEFT_OPERAND), magnitudeOf(b, RIGHT_OPERAND))
  if (isNegative) result.negate()
}

/** The result takes the sign of the dividend. */
export function signedModulo(result: Word, a: Word, b: Word): void {
  const isNegative = a.isNegative
  modulo(result, magnitudeOf(a, LEFT_OPERAND), magnitudeOf(b, RIGHT_OPERAND))
  if (isNegative) result.negate()
}

export function addModulo(result: Word, a: Word, b: Word, modulus: Word): void {
  const sum = Word.at(WIDE_OPERAND)
  sum.setSum(a, b)
  Digits.at(WIDE_OPERAND).set(DIGITS_PER_WORD, u64(sum.isLessThan(a)))
  longDivide(WIDE_OPERAND, DIGITS_PER_WORD + 1, modulus)
  result.set(Word.at(REMAINDER))
}

export function multiplyModulo(result: Word, a: Word, b: Word, modulus: Word): void {
  Word.at(WIDE_OPERAND).setSmall(0)
  for (let i: usize = 0; i < WORD_SIZE; i += 8) {
    const x = load<u64>(a.address + i)
    let carry: u64 = 0
    for (let j: usize = 0; j < WORD_SIZE; j += 8) {
      const y = load<u64>(b.address + j)
      const low = x * y + carry
      const sum = load<u64>(WIDE_OPERAND + i + j) + low
      store<u64>(WIDE_OPERAND + i + j, sum)
      carry = Word.multiplyHigh(x, y) + u64(low < carry) + u64(sum < low)
    }
    store<u64>(WIDE_OPERAND + i + WORD_SIZE, carry)
  }
  longDivide(WIDE_OPERAND, 2 * DIGITS_PER_WORD, modulus)
  result.set(Word.at(REMAINDER))
}
