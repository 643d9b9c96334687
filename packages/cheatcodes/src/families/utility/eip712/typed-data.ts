// The JSON of `eth_signTypedData_v4`.

import { Buffer } from 'node:buffer'
import { type Hex, keccak256, toHex } from '#evm'
import { type AbiType, type AbiValue, fitsInteger } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import { quote } from '../../../format/values.ts'
import { parseJson } from '../../data/documents/json-parser.ts'
import {
  formatJson,
  JsonNumber,
  type JsonObject,
  type JsonValue,
} from '../../data/documents/json-value.ts'
import { describeType } from '../../data/parse-value.ts'
import { type Member, StructHasher, type Structs } from './hashing.ts'

const DOMAIN = 'EIP712Domain'
const DOMAIN_MEMBERS: readonly Member[] = [
  { type: 'string', name: 'name' },
  { type: 'string', name: 'version' },
  { type: 'uint256', name: 'chainId' },
  { type: 'address', name: 'verifyingContract' },
  { type: 'bytes32', name: 'salt' },
]
const PREFIX = Uint8Array.of(0x19, 0x01)
const ADDRESS_SIZE = 20

function textOf(value: JsonValue): string | undefined {
  return value instanceof JsonNumber ? value.text : typeof value === 'string' ? value : undefined
}

function readInteger(value: JsonValue): bigint | undefined {
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|\d*)$/i.exec(textOf(value) ?? '?') ?? []
  if (digits === undefined) return undefined
  return sign === '-' ? -BigInt(digits) : BigInt(digits)
}

/** Hex with or without its prefix, or a list of bytes. */
function readBytes(value: JsonValue): Hex | undefined {
  if (Array.isArray(value)) {
    const bytes = value.map((item) => Number(readInteger(item)))
    return bytes.every((byte) => byte >= 0 && byte < 256)
      ? toHex(Uint8Array.from(bytes))
      : undefined
  }
  const digits = typeof value === 'string' ? /^(?:0x)?([\da-f]*)$/i.exec(value)?.[1] : undefined
  return digits === undefined || digits.length % 2 === 1 ? undefined : `0x${digits}`
}

function tryRead(type: AbiType, value: JsonValue): AbiValue | undefined {
  switch (type.kind) {
    case 'uint':
    case 'int': {
      const integer = readInteger(value)
      return integer !== undefined && fitsInteger(type, integer) ? integer : undefined
    }
    case 'bool':
      return [true, false].find((truth) => value === truth || value === String(truth))
    case 'string':
      return typeof value === 'string' ? value : undefined
    case 'address': {
      const bytes = readBytes(value)
      return bytes?.length === 2 + 2 * ADDRESS_SIZE ? bytes : undefined
    }
    case 'fixedBytes': {
      const length = 2 + 2 * type.size
      return readBytes(value)?.padEnd(length, '0').slice(0, length)
    }
    case 'bytes':
      return readBytes(value)
    case 'array':
      if (!Array.isArray(value) || value.length !== (type.length ?? value.length)) return undefined
      return value.map((item) => read(type.element, item))
    case 'tuple':
      if (!(value instanceof Map) || type.fields.some(({ name }) => !value.has(name))) {
        return undefined
      }
      return type.fields.map((field) => read(field.type, value.get(field.name) ?? null))
    case 'function':
      return undefined
  }
}

function read(type: AbiType, value: JsonValue): AbiValue {
  const result = tryRead(type, value)
  if (result !== undefined) return result
  const found = quote(formatJson(value))
  throw new CheatError(
    `type mismatch: expected type "${describeType(type)}", got value with type ${found}`,
  )
}

function malformed(): never {
  throw new CheatError(
    'expected an object with `types`, `primaryType`, `domain` and `message`, ' +
      'in which each type is a list of objects with `name` and `type`',
  )
}

function asObject(value: JsonValue | undefined): JsonObject {
  return value instanceof Map ? value : malformed()
}

function asText(value: JsonValue | undefined): string {
  return typeof value === 'string' ? value : malformed()
}

function readMembers(list: JsonValue): Member[] {
  if (!Array.isArray(list)) malformed()
  return list
    .map(asObject)
    .map((member) => ({ type: asText(member.get('type')), name: asText(member.get('name')) }))
}

function hashStruct(structs: Structs, name: string, value: JsonValue): Uint8Array {
  const hasher = new StructHasher(structs, name)
  return hasher.hash(hasher.type, read(hasher.type, value))
}

/** As in forge, the fields that the domain has decide its type, whatever `types` says of it. */
function hashDomain(domain: JsonObject): Uint8Array {
  const members = DOMAIN_MEMBERS.filter(({ name }) => (domain.get(name) ?? null) !== null)
  return hashStruct(new Map([[DOMAIN, members]]), DOMAIN, domain)
}

/** The digest that a wallet would sign. The JSON may itself be inside a JSON string. */
export function hashTypedData(json: string): Uint8Array {
  const outer = parseJson(json)
  const data = asObject(typeof outer === 'string' ? parseJson(outer) : outer)
  const types = [...asObject(data.get('types'))]
  const structs = new Map(types.map(([name, list]) => [name, readMembers(list)]))
  const primary = asText(data.get('primaryType'))
  const parts = [PREFIX, hashDomain(asObject(data.get('domain') ?? new Map()))]
  if (primary !== DOMAIN) parts.push(hashStruct(structs, primary, data.get('message') ?? null))
  return keccak256(Buffer.concat(parts))
}
