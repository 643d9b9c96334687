import { CheatError } from '../../../cheat-error.ts'
import { formatFloat, parseNatural } from '../rust-text.ts'
import { Scanner, showPlace } from '../scanner.ts'
import { JsonNumber, type JsonValue } from './json-value.ts'

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: TOML forbids them in strings
const PLAIN_CHARACTERS = {
  '"': /[^"\\\x00-\x08\x0a-\x1f\x7f]*/y,
  "'": /[^'\x00-\x08\x0a-\x1f\x7f]*/y,
}
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: TOML forbids them in strings
const ESCAPES: Record<string, string> = {
  '"': '"',
  '\\': '\\',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
}
const UNQUOTED = /(?:\d{4}-\d\d-\d\d (?=\d))?[^ \t\r\n,=#[\]{}]*/y
const LINE_CONTINUATION = /[ \t]*\r?\n[ \t]*/y
const INTEGER = /^(?:([+-]?)(0|[1-9]\d*)|0x[\da-fA-F]+|0o[0-7]+|0b[01]+)$/
const FLOAT = /^[+-]?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i
const DATE = String.raw`\d{4}-\d\d-\d\d`
const TIME = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::(?:[0-5]\d|60)(?:\.\d+)?)?`
const OFFSET = String.raw`Z|[+-](?:[01]\d|2[0-3]):[0-5]\d`
const DATE_TIME = new RegExp(`^(?:${TIME}|(${DATE})(?:[T ]${TIME}(?:${OFFSET})?)?)$`, 'i')

export const NEW_LINE = /\r?\n/y

/** As serde_json writes a double. */
function floatToJson(value: number): JsonNumber {
  const size = Math.abs(value)
  if (size >= 1e16 || (size < 1e-5 && size > 0)) return new JsonNumber(value.toExponential())
  return new JsonNumber(formatFloat(value) + (Number.isInteger(value) ? '.0' : ''))
}

/** Undefined for what is no date or time. */
function normaliseDate(text: string): string | undefined {
  const [match, day] = DATE_TIME.exec(text) ?? []
  if (match === undefined || (day && !new Date(day).toJSON()?.startsWith(day))) return undefined
  return text
    .toUpperCase()
    .replace(' ', 'T')
    .replace(/(?<=^|T)\d\d:\d\d(?!:)/, '$&:00')
    .replace(/\.(\d+)/, (_, digits: string) => `.${digits.slice(0, 9).replace(/0+$/, '') || '0'}`)
}

/** A date, an infinity or a NaN, which JSON lacks, as it was written. */
export class TomlLiteral extends JsonNumber {}

/** Reads the strings, numbers, booleans and dates of TOML 1.1, as the JSON that forge makes of them. */
export class TomlScanner extends Scanner {
  /** Set for a document that will be written back. */
  keepsLiterals = false

  protected scalar(): JsonValue {
    const start = this.position
    const text = this.string(true)
    // TOML has no null, so forge writes and reads it as a string.
    if (text !== undefined) return text === 'null' ? null : text
    const value = this.unquoted()
    if (typeof value !== 'string' || !this.keepsLiterals) return value
    return new TomlLiteral(this.text.slice(start, this.position))
  }

  /** Undefined where no string begins. */
  protected string(allowsLines: boolean): string | undefined {
    const mark = this.text[this.position]
    if (mark !== '"' && mark !== "'") return undefined
    const hasLines = allowsLines && this.skip(mark.repeat(3))
    if (hasLines) this.take(NEW_LINE)
    else this.position++
    let content = ''
    for (;;) {
      content += this.take(PLAIN_CHARACTERS[mark])
      if (this.skip('\\')) content += this.escape(hasLines)
      else if (!hasLines) return this.skip(mark) ? content : this.unfinished(mark)
      else {
        // Up to two quotes before the closing three belong to the string.
        const piece = this.take(mark === '"' ? /"{1,5}|\r?\n/y : /'{1,5}|\r?\n/y)
        if (piece.length >= 3) return content + piece.slice(3)
        content += piece || this.unfinished(mark.repeat(3))
      }
    }
  }

  protected fail(reason: string, start = this.position): never {
    const place = showPlace(this.text, start, this.position)
    throw new CheatError(`failed parsing TOML: TOML ${place}\n${reason}\n`)
  }

  private unfinished(closer: string): never {
    const kind = `${closer.length > 1 ? 'multi-line ' : ''}${closer[0] === '"' ? 'basic' : 'literal'}`
    return this.fail(`invalid ${kind} string, expected \`${closer[0]}\``)
  }

  private escape(hasLines: boolean): string {
    if (hasLines && this.take(LINE_CONTINUATION)) {
      while (this.take(LINE_CONTINUATION));
      return ''
    }
    const code = this.take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|["\\befnrt]/y)
    if (code.length < 2) return ESCAPES[code] ?? this.fail('invalid escape sequence')
    const point = Number.parseInt(code.slice(1), 16)
    if (point <= 0x10ffff && (point < 0xd800 || point > 0xdfff)) return String.fromCodePoint(point)
    return this.fail('invalid value, expected unicode hexadecimal value')
  }

  private unquoted(): JsonValue {
    const start = this.position
    const word = this.take(UNQUOTED)
    if (word === 'true' || word === 'false') return word === 'true'
    if (/^[+-]?inf$/.test(word)) return word.replace('+', '')
    if (/^[+-]?nan$/.test(word)) return 'NaN'
    if (!/^[+-]?\d/.test(word)) {
      this.fail('string values must be quoted, expected literal string', start)
    }
    const separator = word.startsWith('0x') ? /(?<=[\da-f])_(?=[\da-f])/gi : /(?<=\d)_(?=\d)/g
    const number = word.replace(separator, '')
    if (INTEGER.test(number)) return this.integer(number, start)
    if (!FLOAT.test(number))
      return normaliseDate(word) ?? this.fail('invalid number or date', start)
    const value = Number(number)
    return Number.isFinite(value)
      ? floatToJson(value)
      : this.fail('floating-point number overflowed', start)
  }

  private integer(number: string, start: number): JsonNumber {
    const [lead = '', sign, prefix = ''] = /^([+-]?)(0[box])?/.exec(number) ?? []
    const magnitude = parseNatural(prefix, number.slice(lead.length))
    const value = magnitude && sign === '-' ? -magnitude : magnitude
    if (value !== undefined && BigInt.asIntN(64, value) === value) return new JsonNumber(`${value}`)
    return this.fail('an integer past 64 bits must be in quotes', start)
  }
}
