// `parseJson` guesses a type for each value. The elements of an array can differ in type, which
// the ABI encoder has no notion of, so values are encoded here as they are guessed.

import { Buffer } from 'node:buffer'
import { type Hex, toHex } from '#evm'
import { encodeAbi } from '../../../abi/encode.ts'
import { parseAbiType } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import type { CheatSettings } from '../../../settings.ts'
import { ensureResultFits } from '../limits.ts'
import { formatFloat, parseNatural } from '../rust-text.ts'
import { JsonNumber, type JsonValue } from './json-value.ts'
import { structsOf } from './struct-definitions.ts'
import { jsonAs } from './typed-values.ts'

const WORD_DIGITS = 64
const ADDRESS_DIGITS = 40
const INTEGER = /^([+-]?)(0x[\da-f_]*|0o[0-7_]*|0b[01_]*|[\d_]*)$/i
const ELEMENTARY = /^(?:u?int\d*|bytes\d*|bool|string|address(?:payable)?)$/

interface Encoded {
  /** Hex digits, with no prefix. */
  readonly digits: string
  readonly isDynamic: boolean
}

function wordDigits(value: bigint | number): string {
  return BigInt.asUintN(256, BigInt(value)).toString(16).padStart(WORD_DIGITS, '0')
}

function word(value: bigint | number): Encoded {
  return { digits: wordDigits(value), isDynamic: false }
}

function bytes(digits: string): Encoded {
  const padded = digits.padEnd(Math.ceil(digits.length / WORD_DIGITS) * WORD_DIGITS, '0')
  return { digits: wordDigits(digits.length / 2) + padded, isDynamic: true }
}

function tuple(members: readonly Encoded[]): Encoded {
  let headLength = 0
  for (const { digits, isDynamic } of members) headLength += isDynamic ? WORD_DIGITS : digits.length
  let head = ''
  let tail = ''
  for (const { digits, isDynamic } of members) {
    head += isDynamic ? wordDigits((headLength + tail.length) / 2) : digits
    if (isDynamic) tail += digits
  }
  return { digits: head + tail, isDynamic: tail !== '' }
}

function array(elements: readonly Encoded[]): Encoded {
  return { digits: wordDigits(elements.length) + tuple(elements).digits, isDynamic: true }
}

/** An integer that fits `uint256` or `int256`, in any notation that alloy's integers parse. */
function parseInteger(text: string): bigint | undefined {
  const [, sign, literal] = INTEGER.exec(text) ?? []
  if (literal === undefined) return undefined
  const prefix = /^0[box]/i.exec(literal)?.[0] ?? ''
  const magnitude = parseNatural(prefix, literal.slice(prefix.length).replaceAll('_', ''))
  if (magnitude === undefined) return undefined
  const value = sign === '-' ? -magnitude : magnitude
  return (sign ? BigInt.asIntN : BigInt.asUintN)(256, value) === value ? value : undefined
}

function number({ text }: JsonNumber): Encoded {
  // A number with an exponent goes through a double, and loses digits as it does in forge.
  const isRounded = text.includes('e') && Number.isInteger(Number(text))
  const value = parseInteger(isRounded ? formatFloat(Number(text)) : text)
  if (value === undefined) throw new CheatError(`unsupported JSON number: ${text}`)
  return word(value)
}

function string(text: string): Encoded {
  if (text.startsWith('0x') && Buffer.byteLength(text) === ADDRESS_DIGITS + 1) {
    throw new CheatError(
      `Cannot parse "${text.slice(2)}" as an address. If you want to specify address, prepend zero to the value.`,
    )
  }
  if (/^0x[\da-f]*$/i.test(text) && text[1] === 'x') {
    const digits = (text.length % 2 === 0 ? '' : '0') + text.slice(2).toLowerCase()
    const isWord = digits.length === ADDRESS_DIGITS || digits.length === WORD_DIGITS
    return isWord ? word(BigInt(text)) : bytes(digits)
  }
  // Serializing writes large integers as strings, and this reads them back.
  const value = parseInteger(text)
  if (value !== undefined && BigInt.asIntN(64, value) !== value) return word(value)
  return bytes(Buffer.from(text).toString('hex'))
}

function scalar(value: string | JsonNumber | boolean | null): Encoded {
  if (typeof value === 'string') return string(value)
  return value instanceof JsonNumber ? number(value) : word(value ? 1 : 0)
}

/** Follows a field's array type down to its elements. A length that names a constant is not checked. */
function encodeAs(value: JsonValue, type: string, infer: (value: JsonValue) => Encoded): Encoded {
  const [, element, length] = /^(.+)\[(.*)\]$/.exec(type) ?? []
  if (element === undefined) {
    if (!ELEMENTARY.test(type)) return infer(value)
    const known = parseAbiType({ type: type.replace('payable', '').replace(/int$/, 'int256') })
    const digits = toHex(encodeAbi([{ name: '', type: known }], [jsonAs(value, known)])).slice(2)
    const isDynamic = digits.length > WORD_DIGITS
    return { digits: isDynamic ? digits.slice(WORD_DIGITS) : digits, isDynamic }
  }
  if (!Array.isArray(value)) throw new CheatError('expected array')
  if (/^\d+$/.test(length ?? '') && Number(length) !== value.length) {
    throw new CheatError('array length mismatch')
  }
  return (length ? tuple : array)(value.map((item) => encodeAs(item, element, infer)))
}

/** ABI data for `abi.decode`: nothing for no value, the value for one, and an array for several. */
export function encodeInferred(
  values: JsonValue[],
  settings: Pick<CheatSettings, 'structs' | 'rules'>,
): Hex {
  const [first] = values
  if (first === undefined) return '0x'
  // A path with `..` selects a value again with each of its ancestors.
  let size = 0
  const encode = (value: JsonValue): Encoded => {
    size += WORD_DIGITS / 2 + (typeof value === 'string' ? value.length : 0)
    ensureResultFits(size)
    if (Array.isArray(value)) return array(value.map(encode))
    if (!(value instanceof Map)) return scalar(value)
    const structs = structsOf(settings)
    const keys = structs.orderKeys([...value.keys()])
    const types = settings.rules.infersFixedArrays ? structs.typesOf(keys) : []
    return tuple(
      keys.map((key, index) => {
        const [member = null, type = ''] = [value.get(key), types[index]]
        return /\[[^\]]/.test(type) ? encodeAs(member, type, encode) : encode(member)
      }),
    )
  }
  return `0x${tuple([encode(values.length === 1 ? first : values)]).digits}`
}
