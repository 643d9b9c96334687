import { resolve } from 'node:path'
import { memoize } from '../memoize.ts'

export type Hex = `0x${string}`
export type Table = Record<string, unknown>

/** What a parser needs besides the value. */
export interface Context {
  root: string
  /** The dotted key being read, such as `fuzz.runs`. */
  key: string
  unknownKey(key: string): void
}

/** Checks a value from TOML or from an environment variable, where everything is a string. */
export type Parser<T> = (value: unknown, context: Context) => T

/** Thrown by parsers. The caller adds the file that the value came from. */
export class InvalidValue extends Error {
  readonly key: string

  constructor({ key }: Context, expected: string, value: unknown) {
    const shown = JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? `${item}` : item))
    const found = typeof value === 'bigint' ? `${value}` : shown
    super(`\`${key}\` is ${found ?? 'missing'}. Set it to ${expected}.`)
    this.key = key
  }
}

export function isTable(value: unknown): value is Table {
  if (typeof value !== 'object' || value === null) return false
  return !Array.isArray(value) && !(value instanceof Date)
}

/** Empty for a list or a table. */
export function scalarText(value: unknown): string {
  return typeof value === 'object' ? '' : String(value)
}

export const text: Parser<string> = (value, context) => {
  if (typeof value !== 'string') throw new InvalidValue(context, 'a string', value)
  return value
}

export const flag: Parser<boolean> = (value, context) => {
  if (typeof value === 'boolean') return value
  if (value === 'true' || value === 'false') return value === 'true'
  throw new InvalidValue(context, 'true or false', value)
}

/** An unsigned integer of at most `bits` bits, also when written as a decimal or hex string. */
export function unsigned(bits: number): Parser<bigint> {
  return (value, context) => {
    const digits = scalarText(value)
    if (!/^(\d+|0x[\da-f]+)$/i.test(digits) || BigInt(digits) >> BigInt(bits) !== 0n) {
      throw new InvalidValue(context, `a whole number from 0 to 2^${bits} - 1`, value)
    }
    return BigInt(digits)
  }
}

export const u64 = unsigned(64)
export const u256 = unsigned(256)
export const count: Parser<number> = (value, context) =>
  Math.min(Number(u64(value, context)), Number.MAX_SAFE_INTEGER)
export const u32: Parser<number> = (value, context) => Number(unsigned(32)(value, context))

export const u64OrMax: Parser<bigint> = (value, context) =>
  typeof value === 'string' && value.toLowerCase() === 'max' ? 2n ** 64n - 1n : u64(value, context)
export const countOrMax: Parser<number> = (value, context) =>
  count(u64OrMax(value, context), context)

function fixedBytes(size: number, expected: string): Parser<Hex> {
  const pattern = new RegExp(`^(?:0x)?([\\da-f]{${size * 2}})$`)
  return (value, context) => {
    const digits = typeof value === 'string' && pattern.exec(value.toLowerCase())?.[1]
    if (!digits) throw new InvalidValue(context, expected, value)
    return `0x${digits}`
  }
}

export const address = fixedBytes(20, 'an address: "0x" and 40 hex digits')
export const bytes32 = fixedBytes(32, '"0x" and 64 hex digits')

/** A path relative to the project's root, made absolute. */
export const path: Parser<string> = (value, context) => resolve(context.root, text(value, context))

/** One of `names`, whatever its case. */
export function oneOf<const Name extends string>(...names: readonly Name[]): Parser<Name> {
  return (value, context) => {
    const name = names.find((name) => name.toLowerCase() === scalarText(value).toLowerCase())
    if (name === undefined) throw new InvalidValue(context, `one of ${names.join(', ')}`, value)
    return name
  }
}

export function list<T>(item: Parser<T>): Parser<T[]> {
  return (value, context) => {
    const items = typeof value === 'string' ? splitList(value) : value
    if (!Array.isArray(items)) throw new InvalidValue(context, 'a list in square brackets', value)
    return items.map((entry, index) => item(entry, { ...context, key: `${context.key}[${index}]` }))
  }
}

/** Environment variables spell lists as `[a, "b"]`. */
function splitList(value: string): string[] | undefined {
  const inside = /^\[(.*)\]$/s.exec(value.trim())?.[1]
  if (inside === undefined) return undefined
  const items = inside.match(/"[^"]*"|'[^']*'|[^,\s][^,]*/g) ?? []
  return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/, '$2'))
}

const table: Parser<Table> = (value, context) => {
  if (!isTable(value)) throw new InvalidValue(context, 'a table', value)
  return value
}

/** A table whose keys are the user's own. */
export function dictionary<T>(key: Parser<string>, item: Parser<T>): Parser<Record<string, T>> {
  return (value, context) =>
    Object.fromEntries(
      Object.entries(table(value, context)).map(([name, entry]) => {
        const inner = { ...context, key: `${context.key}.${name}` }
        return [key(name, inner), item(entry, inner)]
      }),
    )
}

export function optional<T>(parser: Parser<T>): Parser<T | undefined> {
  return (value, context) => (value === undefined ? undefined : parser(value, context))
}

/** `fallback` is written as in foundry.toml. */
export function or<T>(parser: Parser<T>, fallback: unknown): Parser<T> {
  return (value, context) => parser(value ?? fallback, context)
}

export type Fields = Record<string, Parser<unknown>>
export type Parsed<F extends Fields> = { -readonly [Name in keyof F]: ReturnType<F[Name]> }

/** `alwaysUseCreate2Factory`, `always_use_create_2_factory` and `always-use-…` are one key. */
export const plainKey = memoize((key): string => key.replace(/[-_]/g, '').toLowerCase())

/** A table with known keys. Those in `accepted` are passed over, and any other is reported. */
export function section<F extends Fields>(
  fields: F,
  accepted: readonly string[] = [],
): Parser<Parsed<F>> {
  const known = new Set([...Object.keys(fields), ...accepted].map(plainKey))
  return (value, context) => {
    const prefix = context.key && `${context.key}.`
    const given = new Map<string, [string, unknown]>()
    for (const [key, item] of Object.entries(table(value ?? {}, context))) {
      if (!known.has(plainKey(key))) context.unknownKey(prefix + key)
      given.set(plainKey(key), [key, item])
    }
    const parsed = Object.entries(fields).map(([name, parser]) => {
      const [key, item] = given.get(plainKey(name)) ?? [name]
      return [name, parser(item, { ...context, key: prefix + key })]
    })
    return Object.fromEntries(parsed)
  }
}
