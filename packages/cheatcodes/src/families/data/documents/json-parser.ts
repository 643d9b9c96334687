// No library gives serde_json's messages, key order and unrounded numbers together.

import { Buffer } from 'node:buffer'
import { CheatError } from '../../../cheat-error.ts'
import { quote } from '../../../format/values.ts'
import { ensureDocumentFits, MAX_NESTING } from '../limits.ts'
import { Scanner } from '../scanner.ts'
import { JsonNumber, type JsonObject, type JsonValue } from './json-value.ts'

const EOF_IN_VALUE = 'EOF while parsing a value'
const EOF_IN_STRING = 'EOF while parsing a string'
const EOF_IN_OBJECT = 'EOF while parsing an object'
const LONE_SURROGATE = 'lone leading surrogate in hex escape'
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON forbids them in strings
const PLAIN_CHARACTERS = /[^"\\\x00-\x1f]*/y
const DIGITS = /\d*/y
const ESCAPES: Record<string, string> = {
  '"': '"',
  '\\': '\\',
  '/': '/',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
}

class JsonSyntaxError extends Error {}

class JsonParser extends Scanner {
  private valueCount = 0

  document(): JsonValue {
    const value = this.value(0)
    if (this.peek() !== undefined) this.fail('trailing characters')
    return value
  }

  objectDocument(): JsonObject {
    const first = this.peek()
    if (first === '{') return this.document() as JsonObject
    const found = first === '[' ? 'sequence' : describeScalar(this.value(0))
    this.position--
    return this.fail(`invalid type: ${found}, expected a map`)
  }

  private value(depth: number): JsonValue {
    ensureDocumentFits('JSON', this.text, ++this.valueCount)
    const first = this.peek()
    if (first === '"') return this.string()
    if (first === '[' || first === '{') {
      if (depth >= MAX_NESTING) this.fail('recursion limit exceeded')
      this.position++
      return first === '[' ? this.array(depth + 1) : this.object(depth + 1)
    }
    if (first === 't') return this.literal(true)
    if (first === 'f') return this.literal(false)
    if (first === 'n') return this.literal(null)
    if (first === '-' || (first !== undefined && first >= '0' && first <= '9')) return this.number()
    return this.fail('expected value', EOF_IN_VALUE)
  }

  private literal(value: boolean | null): boolean | null {
    for (const letter of String(value)) {
      if (!this.skip(letter)) this.fail('expected ident', EOF_IN_VALUE)
    }
    return value
  }

  private number(): JsonNumber {
    const start = this.position
    this.skip('-')
    if (!this.skip('0')) this.digits()
    else if (/\d/.test(this.text.charAt(this.position))) this.fail('invalid number')
    if (this.skip('.')) this.digits()
    const mantissa = this.text.slice(start, this.position)
    if (!this.skip('e') && !this.skip('E'))
      return new JsonNumber(mantissa === '-0' ? '0' : mantissa)
    const isNegative = !this.skip('+') && this.skip('-')
    return new JsonNumber(`${mantissa}e${isNegative ? '-' : '+'}${this.digits()}`)
  }

  private digits(): string {
    return this.take(DIGITS) || this.fail('invalid number', EOF_IN_VALUE)
  }

  private string(): string {
    this.position++
    let content = this.take(PLAIN_CHARACTERS)
    while (this.skip('\\')) content += this.escape() + this.take(PLAIN_CHARACTERS)
    if (this.skip('"')) return content
    const reason = 'control character (\\u0000-\\u001F) found while parsing a string'
    return this.fail(reason, EOF_IN_STRING)
  }

  private escape(): string {
    if (!this.skip('u')) {
      const character = ESCAPES[this.text.charAt(this.position)]
      if (character === undefined) this.fail('invalid escape', EOF_IN_STRING)
      this.position++
      return character
    }
    const unit = this.codeUnit()
    if (unit < 0xd800 || unit > 0xdfff) return String.fromCharCode(unit)
    if (unit >= 0xdc00) this.failBehind(LONE_SURROGATE)
    if (!this.skip('\\') || !this.skip('u'))
      this.fail('unexpected end of hex escape', EOF_IN_STRING)
    const second = this.codeUnit()
    if (second < 0xdc00 || second > 0xdfff) this.failBehind(LONE_SURROGATE)
    return String.fromCharCode(unit, second)
  }

  private codeUnit(): number {
    const digits = this.text.slice(this.position, this.position + 4)
    this.position += 4
    if (digits.length < 4) this.fail(EOF_IN_STRING)
    if (!/^[\da-f]{4}$/i.test(digits)) this.failBehind('invalid escape')
    return Number.parseInt(digits, 16)
  }

  private array(depth: number): JsonValue[] {
    const items: JsonValue[] = []
    while (this.hasMore(']', items.length === 0, 'EOF while parsing a list')) {
      items.push(this.value(depth))
    }
    return items
  }

  private object(depth: number): JsonObject {
    const members: JsonObject = new Map()
    while (this.hasMore('}', members.size === 0, EOF_IN_OBJECT)) {
      if (this.peek() !== '"') this.fail('key must be a string', EOF_IN_VALUE)
      const key = this.string()
      if (this.peek() !== ':') this.fail('expected `:`', EOF_IN_OBJECT)
      this.position++
      members.set(key, this.value(depth))
    }
    return members
  }

  /** Moves past the comma before a member, or past the end of its list. */
  private hasMore(closer: string, isFirst: boolean, reasonAtEnd: string): boolean {
    if (this.peek() === undefined) this.fail(reasonAtEnd)
    if (this.skip(closer)) return false
    if (isFirst) return true
    if (!this.skip(',')) this.fail(`expected \`,\` or \`${closer}\``)
    if (this.peek() === closer) this.fail('trailing comma')
    return true
  }

  /** The next character after white space. */
  private peek(): string | undefined {
    for (; ; this.position++) {
      const next = this.text[this.position]
      if (next !== ' ' && next !== '\n' && next !== '\t' && next !== '\r') return next
    }
  }

  private failBehind(reason: string): never {
    this.position--
    return this.fail(reason)
  }

  /** Blames the next character. Columns count bytes, up to the first byte of that character. */
  private fail(reason: string, reasonAtEnd = reason): never {
    const isAtEnd = this.position >= this.text.length
    const lines = this.text.slice(0, this.position + 1).split('\n')
    const last = lines.at(-1) ?? ''
    const column = Buffer.byteLength(isAtEnd ? last : last.replace(/.$/s, ' '))
    const place = `line ${lines.length} column ${column}`
    throw new JsonSyntaxError(`${isAtEnd ? reasonAtEnd : reason} at ${place}`)
  }
}

function describeScalar(value: JsonValue): string {
  if (typeof value === 'string') return `string ${quote(value)}`
  if (!(value instanceof JsonNumber)) return value === null ? 'null' : `boolean \`${value}\``
  const integer = /^-?\d{1,20}$/.test(value.text) ? BigInt(value.text) : undefined
  const fits = integer !== undefined && integer >= -(2n ** 63n) && integer < 2n ** 64n
  return fits ? `integer \`${integer}\`` : 'number'
}

function orElse<Value>(parse: () => Value, recover: (reason: string) => Value): Value {
  try {
    return parse()
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error
    return recover(error.message)
  }
}

function revert(message: string): never {
  throw new CheatError(message)
}

/** Reverts for malformed text. */
export function parseJson(text: string): JsonValue {
  return orElse(
    () => new JsonParser(text).document(),
    (reason) => revert(`failed parsing JSON: ${reason}`),
  )
}

/** Reverts for anything but an object. */
export function parseJsonObject(text: string): JsonObject {
  return orElse(() => new JsonParser(text).objectDocument(), revert)
}

/** Text that is not JSON stands for itself, as a string. */
export function parseJsonOrString(text: string): JsonValue {
  return orElse(
    () => new JsonParser(text).document(),
    () => text,
  )
}
