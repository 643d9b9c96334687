// Conversions between JSON and values whose Solidity type is known.

import { type Address, checksumAddress } from '#evm'
import { type AbiType, type AbiValue, tupleMembers } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import { quote } from '../../../format/values.ts'
import { describeType, parseValue } from '../parse-value.ts'
import { parseJsonOrString } from './json-parser.ts'
import { formatJson, JsonNumber, type JsonObject, type JsonValue } from './json-value.ts'

function arrayAs(items: JsonValue[], type: AbiType): AbiValue[] {
  if (type.kind === 'array') {
    if (items.length !== (type.length ?? items.length)) throw lengthMismatch()
    return items.map((item) => jsonAs(item, type.element))
  }
  if (type.kind !== 'tuple' || type.structName !== undefined) {
    throw new CheatError(`expected ${describeType(type)}, found array`)
  }
  if (items.length !== type.fields.length) throw lengthMismatch()
  return type.fields.map((field, index) => jsonAs(items[index] ?? null, field.type))
}

function lengthMismatch(): CheatError {
  return new CheatError('array length mismatch')
}

function objectAs(object: JsonObject, type: AbiType): AbiValue[] {
  if (type.kind !== 'tuple' || type.structName === undefined) {
    throw new CheatError(`expected ${describeType(type)}, found JSON object`)
  }
  return type.fields.map(({ name, type }) => {
    const member = object.get(name)
    if (member === undefined) throw new CheatError(`field ${quote(name)} not found in JSON object`)
    return jsonAs(member, type)
  })
}

/** Reads JSON as the given type. A number may be written as a string, and the other way round. */
export function jsonAs(value: JsonValue, type: AbiType): AbiValue {
  if (Array.isArray(value)) return arrayAs(value, type)
  if (value instanceof Map) return objectAs(value, type)
  if (typeof value === 'string') {
    if (type.kind === 'string') return value
    if (type.kind === 'uint' || type.kind === 'int') return parseValue(value, type)
  }
  return parseValue(formatJson(value).replaceAll('"', ''), type)
}

/** Integers past 64 bits become strings, and a string that holds a JSON object becomes that object. */
export function toJson(value: AbiValue, type: AbiType): JsonValue {
  switch (type.kind) {
    case 'uint':
    case 'int': {
      const fit = type.kind === 'uint' ? BigInt.asUintN : BigInt.asIntN
      return fit(64, value as bigint) === value ? new JsonNumber(String(value)) : String(value)
    }
    case 'address':
      return checksumAddress(value as Address)
    case 'string': {
      const text = value as string
      return /^\s*\{/.test(text) ? parseJsonOrString(text) : text
    }
    case 'array':
      return (value as AbiValue[]).map((item) => toJson(item, type.element))
    case 'tuple': {
      const members = tupleMembers(type.fields, value as AbiValue[])
      const entries = type.fields.map(
        (field, index) => [field.name, toJson(members[index] as AbiValue, field.type)] as const,
      )
      return type.structName === undefined ? entries.map(([, json]) => json) : new Map(entries)
    }
    case 'function':
      throw new CheatError('cannot serialize function pointer')
    default:
      return value as string | boolean
  }
}
