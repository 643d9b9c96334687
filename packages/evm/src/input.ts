// Readers for what callers pass in, whether as JSON-RPC parameters or as TypeScript values.

import { inspect } from 'node:util'
import { type Address, type Hex, toHex } from './bytes.ts'

/** An argument that is missing or malformed. */
export class InputError extends TypeError {}

/** Checks a value and returns it in its usual form. `name` is for the error. */
export type Reader<Value> = (value: unknown, name: string) => Value

export function mismatch(name: string, expected: string, value: unknown): InputError {
  const shown = inspect(value, { depth: 1, maxStringLength: 80, breakLength: Infinity })
  return new InputError(`${name} must be ${expected}, but is ${shown}`)
}

function hexReader(pattern: RegExp, expected: string): Reader<Hex> {
  return (value, name) => {
    const text = value instanceof Uint8Array ? toHex(value) : value
    if (typeof text === 'string' && text.length % 2 === 0 && pattern.test(text)) {
      return text.toLowerCase() as Hex
    }
    throw mismatch(name, expected, value)
  }
}

export const readAddress: Reader<Address> = hexReader(/^0x[\da-f]{40}$/i, 'an address')
export const readHash = hexReader(/^0x[\da-f]{64}$/i, '32 bytes of hex')
export const readData = hexReader(/^0x[\da-f]*$/i, 'whole bytes of hex')

export const readQuantity: Reader<bigint> = (value, name) => {
  const isNumeric =
    typeof value === 'bigint' ||
    Number.isSafeInteger(value) ||
    (typeof value === 'string' && /^0x[\da-f]+$/i.test(value))
  const quantity = isNumeric ? BigInt(value as bigint | number | string) : undefined
  if (quantity !== undefined && quantity >> 256n === 0n) return quantity
  throw mismatch(name, 'an unsigned integer of up to 256 bits', value)
}

export const readBoolean: Reader<boolean> = (value, name) => {
  if (typeof value === 'boolean') return value
  throw mismatch(name, 'true or false', value)
}

export function oneOf<const Choice extends string>(...choices: Choice[]): Reader<Choice> {
  return (value, name) => {
    if (choices.includes(value as Choice)) return value as Choice
    throw mismatch(name, `one of ${choices.join(', ')}`, value)
  }
}

export function optional<Value>(read: Reader<Value>): Reader<Value | undefined> {
  return (value, name) => (value === undefined || value === null ? undefined : read(value, name))
}

export function listOf<Value>(read: Reader<Value>): Reader<Value[]> {
  return (value, name) => {
    if (!Array.isArray(value)) throw mismatch(name, 'an array', value)
    return value.map((element, index) => read(element, `${name}[${index}]`))
  }
}

export function objectOf<Fields>(
  readers: { [Key in keyof Fields]: Reader<Fields[Key]> },
): Reader<Fields> {
  const entries = Object.entries<Reader<unknown>>(readers)
  return (value, name) => {
    if (typeof value !== 'object' || value === null) throw mismatch(name, 'an object', value)
    const fields: Record<string, unknown> = {}
    for (const [key, read] of entries) fields[key] = read(Reflect.get(value, key), `${name}.${key}`)
    return fields as Fields
  }
}

/** Refuses the fields that `read` would ignore. */
export function onlyFields<Fields extends object>(read: Reader<Fields>): Reader<Fields> {
  return (value, name) => {
    const fields = read(value, name)
    const unknown = Object.entries(value as object).find(
      ([key, field]) => !Object.hasOwn(fields, key) && (field ?? null) !== null,
    )
    if (!unknown) return fields
    const known = Object.keys(fields).join(', ')
    throw new InputError(`${name}.${unknown[0]} is not supported. The fields are ${known}.`)
  }
}
