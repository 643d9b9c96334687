// Tests read written files back, so this is the pretty format of Rust's toml crate to the letter.

import { CheatError } from '../../../cheat-error.ts'
import { formatFloat } from '../rust-text.ts'
import { JsonNumber, type JsonObject, type JsonValue } from './json-value.ts'
import { TomlLiteral } from './toml-scanner.ts'

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: TOML must escape them
const ONLY_ESCAPABLE = /[\x00-\x08\x0b-\x1f\x7f]/
const ESCAPED_IN_ONE_LINE = /["\\\x00-\x1f\x7f]/g
const ESCAPED_IN_MANY_LINES = /"""|[\\\x00-\x09\x0b-\x1f\x7f]/g
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: TOML must escape them

function escapeMatch(match: string): string {
  if (match === '"""') return '""\\"'
  const short = JSON.stringify(match).slice(1, -1)
  if (short.length === 2) return short
  return `\\u${match.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`
}

function inOneLine(text: string): string {
  return `"${text.replace(ESCAPED_IN_ONE_LINE, escapeMatch)}"`
}

function inManyLines(text: string): string {
  const content = text.replace(ESCAPED_IN_MANY_LINES, escapeMatch)
  return `"""${text.includes('\n') ? '\n' : ''}${content}"""`
}

/** Takes the first kind of quotes under which the text needs no escapes. */
function formatString(text: string): string {
  const hasLines = text.includes('\n')
  if (!ONLY_ESCAPABLE.test(text)) {
    if (!/["\\\n]/.test(text)) return inOneLine(text)
    if (!/['\n]/.test(text)) return `'${text}'`
    if (!/"""|\\/.test(text)) return inManyLines(text)
    if (!text.includes("'''")) return `'''${hasLines ? '\n' : ''}${text}'''`
  }
  return hasLines ? inManyLines(text) : inOneLine(text)
}

function formatKey(key: string): string {
  if (/^[\w-]+$/.test(key)) return key
  const isLiteral = /["\\]/.test(key) && !/['\n]/.test(key) && !ONLY_ESCAPABLE.test(key)
  return isLiteral ? `'${key}'` : inOneLine(key)
}

/** An integer past 64 bits becomes a float as in forge, or a string if that would lose digits. */
function formatNumber({ text }: JsonNumber): string {
  if (/^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)) return text
  const value = Number(text)
  if (!Number.isFinite(value) || (/^-?\d+$/.test(text) && formatFloat(value) !== text))
    return formatString(text)
  return formatFloat(value) + (Number.isInteger(value) ? '.0' : '')
}

function isTableArray(value: JsonValue): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof Map)
}

function formatPair([key, value]: [string, JsonValue]): string {
  return `${formatKey(key)} = ${formatValue(value)}`
}

function formatValue(value: JsonValue): string {
  if (value instanceof TomlLiteral) return value.text
  if (value instanceof JsonNumber) return formatNumber(value)
  if (value instanceof Map) {
    return value.size === 0 ? '{}' : `{ ${Array.from(value, formatPair).join(', ')} }`
  }
  if (!Array.isArray(value)) {
    return typeof value === 'boolean' ? String(value) : formatString(value ?? 'null')
  }
  const items = value.map(formatValue)
  if (items.length < 2) return `[${items.join('')}]`
  return `[\n${items.map((item) => `    ${item},\n`).join('')}]`
}

function formatSections(table: JsonObject, path: string[], isInArray: boolean): string[] {
  let body = ''
  const inner: string[][] = []
  for (const [key, value] of table) {
    const innerPath = [...path, formatKey(key)]
    if (value instanceof Map) inner.push(formatSections(value, innerPath, false))
    else if (!isTableArray(value)) body += `${formatPair([key, value])}\n`
    else for (const item of value) inner.push(formatSections(item, innerPath, true))
  }
  // A table that holds only tables needs no header of its own.
  const hasHeader = path.length > 0 && (isInArray || body !== '' || inner.length === 0)
  const header = isInArray ? `[[${path.join('.')}]]\n` : `[${path.join('.')}]\n`
  const section = (hasHeader ? header : '') + body
  return section === '' ? inner.flat() : [section, ...inner.flat()]
}

function rustTypeOf(value: JsonValue): string {
  if (value instanceof JsonNumber) return formatNumber(value).includes('.') ? 'f64' : 'i64'
  if (Array.isArray(value)) return 'array'
  return typeof value === 'boolean' ? 'bool' : 'str'
}

export function formatToml(document: JsonValue): string {
  if (!(document instanceof Map)) {
    throw new CheatError(`failed to serialize TOML: unsupported ${rustTypeOf(document)} type`)
  }
  return formatSections(document, [], false).join('\n')
}
