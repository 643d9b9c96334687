import { type Address, checksumAddress } from '#evm'
import { type AbiField, type AbiType, type AbiValue, tupleMembers } from '../abi/types.ts'

/** `readable` suits people; `raw` has no exponent hints, quotes or struct names. */
type Style = 'readable' | 'raw'

const SMALLEST_HINTED = 10_000n
const HINT_DIGITS = 4
const MAX_DECIMALS = 77n

const ESCAPES: Record<string, string> = {
  '\0': '\\0',
  '\t': '\\t',
  '\n': '\\n',
  '\r': '\\r',
  '\\': '\\\\',
  '"': '\\"',
  "'": "\\'",
}

function escapeCharacter(character: string): string {
  return ESCAPES[character] ?? `\\u{${character.codePointAt(0)?.toString(16)}}`
}

/** Text in double quotes, escaped as Rust's `{:?}` does it. */
export function quote(text: string): string {
  return `"${text.replace(/(?! )["\\\p{C}\p{Z}\p{Grapheme_Extend}]/gu, escapeCharacter)}"`
}

/** Rust's `escape_debug`, which leaves a combining mark alone once it has a letter to sit on. */
function escapeText(text: string): string {
  return text.replace(/(?! )["'\\\p{C}\p{Z}]|^\p{Grapheme_Extend}/gu, escapeCharacter)
}

export function absolute(value: bigint): bigint {
  return value < 0n ? -value : value
}

export function signOf(value: bigint): string {
  return value < 0n ? '-' : ''
}

/** Such as `1234567 [1.234e6]`. */
function withExponentHint(value: bigint): string {
  if (absolute(value) < SMALLEST_HINTED) return String(value)
  const digits = String(absolute(value))
  const fraction = digits.slice(1, HINT_DIGITS).replace(/0+$/, '')
  const mantissa = fraction ? `${digits[0]}.${fraction}` : digits[0]
  return `${value} [${signOf(value)}${mantissa}e${digits.length - 1}]`
}

/** A fixed-point number with every decimal place, such as `1.500`. */
export function formatUnits(value: bigint, decimals: bigint): string {
  if (decimals > MAX_DECIMALS) return String(value)
  const unit = 10n ** decimals
  const fraction = String(absolute(value) % unit).padStart(Number(decimals), '0')
  return `${signOf(value)}${absolute(value) / unit}.${fraction}`
}

function format(type: AbiType, value: AbiValue, style: Style): string {
  switch (type.kind) {
    case 'uint':
    case 'int':
      return style === 'raw' ? String(value) : withExponentHint(value as bigint)
    case 'address':
      return checksumAddress(value as Address)
    case 'string':
      return style === 'raw' ? escapeText(value as string) : quote(value as string)
    case 'array':
      return `[${(value as AbiValue[]).map((item) => format(type.element, item, style)).join(', ')}]`
    case 'tuple': {
      const members = formatEach(type.fields, tupleMembers(type.fields, value as AbiValue[]), style)
      if (style === 'raw' || type.structName === undefined) return `(${members.join(', ')})`
      const named = type.fields.map(({ name }, index) => `${name}: ${members[index]}`)
      return `${type.structName}({ ${named.join(', ')} })`
    }
    default:
      return String(value)
  }
}

function formatEach(
  fields: readonly AbiField[],
  values: readonly AbiValue[],
  style: Style,
): string[] {
  return fields.map(({ type }, index) => format(type, values[index] as AbiValue, style))
}

/** A value as forge shows it in traces, errors and counterexamples. */
export function formatValue(type: AbiType, value: AbiValue): string {
  return format(type, value, 'readable')
}

/** A value without exponent hints, quotes or struct names: forge's `raw_args`. */
export function formatRawValue(type: AbiType, value: AbiValue): string {
  return format(type, value, 'raw')
}

/** A parameter list, with commas and without parentheses. */
export function formatValues(fields: readonly AbiField[], values: readonly AbiValue[]): string {
  return formatEach(fields, values, 'readable').join(', ')
}

export function formatRawValues(fields: readonly AbiField[], values: readonly AbiValue[]): string {
  return formatEach(fields, values, 'raw').join(', ')
}

/** A value as assertions and logs show it: like a raw one, but strings stay as they are. */
export function formatPlainValue(type: AbiType, value: AbiValue): string {
  if (type.kind === 'string') return value as string
  if (type.kind !== 'array') return formatRawValue(type, value)
  return `[${(value as AbiValue[]).map((item) => formatPlainValue(type.element, item)).join(', ')}]`
}
