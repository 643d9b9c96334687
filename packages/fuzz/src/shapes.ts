import {
  type AbiField,
  type AbiType,
  type AbiValue,
  absolute,
  headSize,
  isDynamic,
  tupleMembers,
} from '#cheatcodes'
import { fromHex, type Hex } from '#evm'

/** A scalar is a number, bytes and strings are bytes, and arrays and tuples are lists. Never changed. */
export type Value = bigint | Uint8Array | readonly Value[]

/** The arguments of one call. */
export type Input = readonly Value[]

interface Layout {
  readonly isDynamic: boolean
  readonly headSize: number
}

export interface Scalar extends Layout {
  readonly kind: 'scalar'
  readonly role: 'number' | 'bytes' | 'address' | 'sender'
  readonly bits: number
  readonly min: bigint
  readonly max: bigint
  /** How far left it sits in its word. */
  readonly shift: bigint
}

export interface Blob extends Layout {
  readonly kind: 'blob'
  readonly isText: boolean
}

export interface List extends Layout {
  readonly kind: 'list'
  readonly element: Shape
  readonly length: number | undefined
}

export interface Tuple extends Layout {
  readonly kind: 'tuple'
  readonly members: readonly Shape[]
}

/** An ABI type, reduced to what generating, changing and encoding its values takes. */
export type Shape = Scalar | Blob | List | Tuple

export const WORD_SIZE = 32

/** All shapes have all fields, or each new kind would make V8 optimise the generator again. */
export function uniform<Kind extends Shape>(shape: Kind): Kind {
  const { kind, isDynamic, headSize } = shape
  const { role, bits = 0, min = 0n, max = 0n, shift = 0n } = shape as Partial<Scalar>
  const { element, length } = shape as Partial<List>
  const [{ isText }, { members }] = [shape as Partial<Blob>, shape as Partial<Tuple>]
  const all = {
    kind,
    isDynamic,
    headSize,
    role,
    bits,
    min,
    max,
    shift,
    isText,
    element,
    length,
    members,
  }
  return all as unknown as Kind
}

export function scalar(role: Scalar['role'], bits: number, isSigned = false): Scalar {
  const count = 1n << BigInt(bits)
  const min = isSigned ? -count / 2n : 0n
  const shift = role === 'bytes' ? BigInt(256 - bits) : 0n
  const max = min + count - 1n
  return uniform({
    kind: 'scalar',
    role,
    bits,
    min,
    max,
    shift,
    isDynamic: false,
    headSize: WORD_SIZE,
  })
}

export function tuple(members: readonly Shape[]): Tuple {
  const isDynamic = members.some((member) => member.isDynamic)
  const headSize = isDynamic ? WORD_SIZE : members.reduce((sum, each) => sum + each.headSize, 0)
  return uniform({ kind: 'tuple', members, isDynamic, headSize })
}

export function shapeOfFields(fields: readonly AbiField[]): Tuple {
  return tuple(fields.map(({ type }) => shapeOf(type)))
}

function shapeOf(type: AbiType): Shape {
  switch (type.kind) {
    case 'uint':
    case 'int':
      return scalar('number', type.bits, type.kind === 'int')
    case 'bool':
      return scalar('number', 1)
    case 'address':
      return scalar('address', 160)
    case 'fixedBytes':
      return scalar('bytes', type.size * 8)
    case 'function':
      return scalar('bytes', 192)
    case 'bytes':
    case 'string':
      return uniform({
        kind: 'blob',
        isText: type.kind === 'string',
        isDynamic: true,
        headSize: WORD_SIZE,
      })
    case 'array':
      return uniform({
        kind: 'list',
        element: shapeOf(type.element),
        length: type.length,
        isDynamic: isDynamic(type),
        headSize: headSize(type),
      })
    case 'tuple':
      return shapeOfFields(type.fields)
  }
}

/** `map` and `Array.from` make arrays of other kinds, and each new kind makes V8 optimise their readers again. */
export function listOf(length: number, valueAt: (index: number) => Value): Value[] {
  const values: Value[] = []
  for (let index = 0; index < length; index++) values.push(valueAt(index))
  return values
}

export function memberOf(shape: List | Tuple, index: number): Shape {
  return shape.kind === 'list' ? shape.element : (shape.members[index] as Shape)
}

export function fromAbiValue(type: AbiType, value: AbiValue): Value {
  switch (type.kind) {
    case 'bytes':
      return fromHex(value as Hex)
    case 'string':
      return Buffer.from(value as string)
    case 'array':
      return (value as AbiValue[]).map((element) => fromAbiValue(type.element, element))
    case 'tuple':
      return fromAbiValues(type.fields, tupleMembers(type.fields, value as AbiValue[]))
    default:
      return BigInt(value as bigint | boolean | Hex)
  }
}

export function fromAbiValues(fields: readonly AbiField[], values: readonly AbiValue[]): Input {
  return fields.map(({ type }, index) => fromAbiValue(type, values[index] as AbiValue))
}

export function fits({ min, max }: Scalar, value: bigint): boolean {
  return value >= min && value <= max
}

/** Whether each number in the value is in its range. The ABI's decoder lets any `uint8` be an enum. */
export function isInRange(shape: Shape, value: Value): boolean {
  if (shape.kind === 'scalar') return fits(shape, value as bigint)
  if (shape.kind === 'blob') return true
  return (value as Input).every((member, index) => isInRange(memberOf(shape, index), member))
}

/** Brings a number into range as an overflow would. */
export function wrap({ min, max }: Scalar, value: bigint): bigint {
  if (value >= min && value <= max) return value
  const count = max - min + 1n
  const rest = (value - min) % count
  return rest < 0n ? rest + count + min : rest + min
}

/** The value as it is on the EVM's stack. */
export function toWord(shape: Scalar, value: bigint): bigint {
  return BigInt.asUintN(256, value << shape.shift)
}

/** The value that is this word on the EVM's stack, if there is one. */
export function fromWord(shape: Scalar, word: bigint): bigint | undefined {
  const value = shape.min < 0n ? BigInt.asIntN(256, word) : word >> shape.shift
  return fits(shape, value) && toWord(shape, value) === word ? value : undefined
}

export function bitLength(value: bigint): number {
  const magnitude = Math.abs(Number(value))
  if (magnitude < 2 ** 32) return 32 - Math.clz32(magnitude)
  const digits = absolute(value).toString(16)
  return digits.length * 4 + 28 - Math.clz32(Number.parseInt(digits[0] as string, 16))
}
