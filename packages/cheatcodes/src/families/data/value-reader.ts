import type { AbiField, AbiType, AbiValue } from '../../abi/types.ts'
import { parseNatural, trimEnd } from './rust-text.ts'
import { Scanner } from './scanner.ts'

const MAX_DECIMAL_DIGITS = 78
const TOO_LARGE = 'number too large to fit in target type'
const RADIXES: Record<string, number> = { '0b': 2, '0o': 8, '0x': 16 }
const UNIT_DECIMALS = new Map([
  ['', 0],
  ['wei', 0],
  ['gwei', 9],
  ['nano', 9],
  ['nanoether', 9],
  ['ether', 18],
])

/** Text that is not a value of its type. The message is empty where forge gives no reason. */
export class ValueSyntaxError extends Error {
  readonly position: number
  /** Whether a list reports this error itself, rather than ending before the element. */
  readonly isFinal: boolean

  constructor(message: string, position: number, isFinal: boolean) {
    super(message)
    this.position = position
    this.isFinal = isFinal
  }
}

/** Reads values in the notation of alloy's `coerce_str`: `0x2a`, `1.5 ether`, `[(1, "a")]`. */
export class ValueReader extends Scanner {
  readAll(type: AbiType): AbiValue {
    const value = this.value(type, undefined)
    if (this.position < this.text.length) this.fail('')
    return value
  }

  private value(type: AbiType, closer: string | undefined): AbiValue {
    switch (type.kind) {
      case 'bool':
        return this.boolean()
      case 'uint':
        return this.unsigned(type.bits)
      case 'int':
        return this.signed(type.bits)
      case 'address':
        return this.hex(20)
      case 'function':
        return this.hex(24)
      case 'fixedBytes':
        return this.hex(type.size, true)
      case 'bytes':
        return this.hex(undefined)
      case 'string':
        return this.string(closer)
      case 'array':
        return this.array(type.element, type.length)
      case 'tuple':
        return this.tuple(type.fields)
    }
  }

  private boolean(): boolean {
    const word = this.take(/[a-z]*/iy)
    if (word !== 'true' && word !== 'false') this.fail('invalid boolean')
    return word === 'true'
  }

  private signed(bits: number): bigint {
    const start = this.position
    const value = this.take(/[+-]?/y) === '-' ? -this.unsigned(bits) : this.unsigned(bits)
    if (BigInt.asIntN(bits, value) !== value) this.fail(TOO_LARGE, start)
    return value
  }

  private unsigned(bits: number): bigint {
    const prefix = this.take(/(?:0[box])?/iy).toLowerCase()
    const digits = this.digits(prefix ? /[\da-f]*/iy : /\d*/y, false)
    const fraction = this.take(/\.?/y) ? this.digits(/\d*/y, true) : ''
    const whole = this.natural(prefix, digits)
    const exponent = Number(this.take(/(?:e[+-]?(?:0|[1-9]\d*))?/iy).slice(1))
    this.skipSpaces()
    const decimals = (UNIT_DECIMALS.get(this.take(/[a-z]*/iy)) ?? this.fail('')) + exponent
    if (decimals < 0) this.fail('negative units not allowed')
    const fractionValue = fraction ? this.natural('', fraction) : 0n
    if (decimals === 0 && fractionValue !== 0n) {
      this.fail(`non-zero fraction .${fractionValue} not allowed`)
    }
    if (fraction.length > decimals) {
      this.fail(`expected at most ${decimals} decimals, got ${fraction.length}`)
    }
    if (decimals - fraction.length >= MAX_DECIMAL_DIGITS) this.fail(TOO_LARGE)
    const scaled = whole * 10n ** BigInt(fraction.length) + fractionValue
    const value = scaled * 10n ** BigInt(decimals - fraction.length)
    if (BigInt.asUintN(bits, value) !== value) this.fail(TOO_LARGE)
    return value
  }

  private digits(pattern: RegExp, isFinal: boolean): string {
    return this.take(pattern) || this.fail('expected at least one digit', this.position, isFinal)
  }

  private natural(prefix: string, digits: string): bigint {
    const radix = RADIXES[prefix] ?? 10
    const stray = radix < 10 ? new RegExp(`[^0-${radix - 1}]`).exec(digits)?.[0] : undefined
    if (stray) this.fail(`digit ${Number.parseInt(stray, 16)} is out of range for base ${radix}`)
    return (
      parseNatural(prefix, digits) ?? this.fail('the value is too large to fit the target type')
    )
  }

  private hex(size: number | undefined, isFixedBytes = false): string {
    const start = this.position
    const prefix = this.take(/(?:0x)?/y)
    const digits = this.take(/[\da-f]*/iy)
    if (!prefix && !digits) {
      this.fail('expected hex digits or the `0x` prefix for an empty hex string')
    }
    const blamed = isFixedBytes ? this.position : start
    if (digits.length % 2 === 1) this.fail('odd number of digits', blamed, isFixedBytes)
    if (size !== undefined && digits.length !== size * 2) {
      this.fail('invalid string length', blamed, isFixedBytes)
    }
    return `0x${digits.toLowerCase()}`
  }

  private string(closer: string | undefined): string {
    const quote = this.take(/["']?/y)
    if (quote) {
      const content = this.take(quote === '"' ? /[^"]*/y : /[^']*/y)
      if (!this.skip(quote)) {
        const expected = quote === '"' ? '`"`' : "`'`"
        this.fail(`invalid string\nexpected ${expected}`, this.position, true)
      }
      return content
    }
    if (closer === undefined) return trimEnd(this.take(/.*/sy))
    const content = this.take(closer === ']' ? /[^,\]]*/y : /[^,)]*/y)
    if (!content && this.position < this.text.length) this.fail('')
    return trimEnd(content)
  }

  private array(element: AbiType, length: number | undefined): AbiValue[] {
    const start = this.position
    const values: AbiValue[] = []
    this.expect('[')
    this.skipSpaces()
    if (!this.skip(']')) {
      values.push(this.value(element, ']'))
      while (this.skip(',')) {
        this.skipSpaces()
        const value = this.optionalElement(element)
        if (value === undefined) break
        values.push(value)
      }
      this.skipSpaces()
      this.expect(']', true)
    }
    if (length !== undefined && values.length !== length) {
      const counts = `expected ${length} elements, got ${values.length}`
      this.fail(`fixed array length mismatch: ${counts}`, start)
    }
    return values
  }

  private optionalElement(type: AbiType): AbiValue | undefined {
    const start = this.position
    try {
      return this.value(type, ']')
    } catch (error) {
      if (!(error instanceof ValueSyntaxError) || error.isFinal) throw error
      this.position = start
      return undefined
    }
  }

  private tuple(fields: readonly AbiField[]): AbiValue[] {
    this.skipSpaces()
    this.expect('(')
    const values = fields.map(({ type }, index) => {
      this.skipSpaces()
      if (index > 0) this.expect(',')
      this.skipSpaces()
      return this.value(type, ')')
    })
    this.skipSpaces()
    this.expect(')')
    return values
  }

  private skipSpaces(): void {
    this.take(/[ \t]*/y)
  }

  private expect(character: string, isFinal = false): void {
    if (!this.skip(character)) this.fail(`expected \`${character}\``, this.position, isFinal)
  }

  private fail(message: string, position = this.position, isFinal = false): never {
    throw new ValueSyntaxError(message, position, isFinal)
  }
}
