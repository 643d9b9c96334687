import type { Hex } from '#evm'

/** A parameter as JSON ABIs spell it. */
export interface AbiParameter {
  readonly type: string
  readonly name?: string
  readonly internalType?: string
  readonly components?: readonly AbiParameter[]
}

export interface AbiField {
  /** Empty when the declaration gives none. */
  readonly name: string
  readonly type: AbiType
}

export interface IntegerType {
  readonly kind: 'uint' | 'int'
  readonly bits: number
}

export type AbiType =
  | IntegerType
  | { readonly kind: 'fixedBytes'; readonly size: number }
  | { readonly kind: 'address' | 'bool' | 'bytes' | 'string' | 'function' }
  | { readonly kind: 'array'; readonly element: AbiType; readonly length: number | undefined }
  | { readonly kind: 'tuple'; readonly fields: readonly AbiField[]; readonly structName?: string }

/**
 * Integers are bigints, addresses and bytes are lower-case hex, and a tuple is an object when all
 * its fields have names and an array otherwise.
 */
export type AbiValue =
  bigint | boolean | string | Hex | readonly AbiValue[] | { readonly [field: string]: AbiValue }

/** Above the largest file and the default EVM memory, and below the longest string that holds its hex. */
export const MAX_ABI_MEBIBYTES = 192

const WORD_SIZE = 32
const MAX_DEPTH = 32
const MAX_MEMBERS = 10_000

/** Throws a TypeError for a type that the ABI does not have. */
export function parseAbiType({ type, components, internalType }: AbiParameter): AbiType {
  const array = /^(.*)\[(\d*)\]$/.exec(type)
  if (array) {
    const element = parseAbiType({ type: array[1] ?? '', components, internalType })
    return { kind: 'array', element, length: array[2] ? Number(array[2]) : undefined }
  }
  if (type === 'tuple' && components) {
    const structName = /^struct (?:.*\.)?([\w$]+)/.exec(internalType ?? '')?.[1]
    return { kind: 'tuple', fields: parseAbiFields(components), structName }
  }
  const [, name, digits] = /^([a-z]+)([1-9]\d*)?$/.exec(type) ?? []
  const size = digits === undefined ? undefined : Number(digits)
  if (name === 'uint' || name === 'int') {
    const bits = size ?? 256
    if (bits <= 256 && bits % 8 === 0) return { kind: name, bits }
  } else if (size !== undefined) {
    if (name === 'bytes' && size <= WORD_SIZE) return { kind: 'fixedBytes', size }
  } else if (
    name === 'address' ||
    name === 'bool' ||
    name === 'bytes' ||
    name === 'string' ||
    name === 'function'
  ) {
    return { kind: name }
  }
  throw new TypeError(`"${type}" is not an ABI type`)
}

/** Undefined for a name that is not an ABI type, such as that of a struct. */
export function tryParseAbiType(type: string): AbiType | undefined {
  try {
    return parseAbiType({ type })
  } catch {
    return undefined
  }
}

export function parseAbiFields(parameters: readonly AbiParameter[]): AbiField[] {
  return parameters.map((parameter) => ({
    name: parameter.name ?? '',
    type: parseAbiType(parameter),
  }))
}

/** Throws a RangeError for a type too deep or too large to code quickly. */
export function checkLimits(type: AbiType): AbiType {
  let members = 0
  const visit = (inner: AbiType, depth: number): void => {
    if (depth > MAX_DEPTH || ++members > MAX_MEMBERS) {
      throw new RangeError(`a type may have ${MAX_DEPTH} levels and ${MAX_MEMBERS} members at most`)
    }
    if (inner.kind === 'array') visit(inner.element, depth + 1)
    if (inner.kind === 'tuple') for (const field of inner.fields) visit(field.type, depth + 1)
  }
  visit(type, 0)
  return type
}

/** The spelling that selectors are hashed from. */
export function canonicalType(type: AbiType): string {
  switch (type.kind) {
    case 'uint':
    case 'int':
      return `${type.kind}${type.bits}`
    case 'fixedBytes':
      return `bytes${type.size}`
    case 'array':
      return `${canonicalType(type.element)}[${type.length ?? ''}]`
    case 'tuple':
      return `(${type.fields.map((field) => canonicalType(field.type)).join(',')})`
    default:
      return type.kind
  }
}

export function canonicalSignature(name: string, inputs: readonly AbiField[]): string {
  return name + canonicalType({ kind: 'tuple', fields: inputs })
}

export function isDynamic(type: AbiType): boolean {
  if (type.kind === 'array') return type.length === undefined || isDynamic(type.element)
  if (type.kind === 'tuple') return type.fields.some((field) => isDynamic(field.type))
  return type.kind === 'bytes' || type.kind === 'string'
}

/** The bytes that a value takes in the head of the tuple or array around it. */
export function headSize(type: AbiType): number {
  if (type.kind === 'array' && !isDynamic(type)) return (type.length ?? 0) * headSize(type.element)
  if (type.kind === 'tuple' && !isDynamic(type)) {
    return type.fields.reduce((size, field) => size + headSize(field.type), 0)
  }
  return WORD_SIZE
}

export function fitsInteger({ kind, bits }: IntegerType, value: bigint): boolean {
  return value === (kind === 'int' ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value))
}

/** Whether values of a tuple with these fields are objects rather than arrays. */
export function hasNamedFields(fields: readonly AbiField[]): boolean {
  return fields.length > 0 && fields.every((field) => field.name !== '')
}

/** The members of a tuple value, in the order of its fields. */
export function tupleMembers<Member>(
  fields: readonly AbiField[],
  value: readonly Member[] | { readonly [field: string]: Member },
): readonly Member[] {
  if (Array.isArray(value)) return value
  return fields.map((field) => (value as Record<string, Member>)[field.name] as Member)
}

/** Data that does not decode, or a value that does not fit its type. */
export class AbiError extends Error {}
