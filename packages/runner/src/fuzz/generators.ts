import type { AbiType, AbiValue } from '../../../cheatcodes/src/index.ts'
import { toAddress, toHex } from '../../../evm/src/index.ts'
import type { Random } from './random.ts'

/** Draws a value of one type. */
export type Generator = (random: Random) => AbiValue

const EDGE_PERCENT = 15
const ADDRESS_EDGE_PERCENT = 5
const ADDRESS_EDGES = [0n, 0n, 1n, 2n ** 160n - 1n].map(toAddress)

// Suites are written against forge's sizes, and many run out of gas on longer inputs.
const MAX_ARRAY_LENGTH = 255
const MAX_BYTES_LENGTH = 100
const MAX_STRING_LENGTH = 32
const EDGE_LENGTHS = [0, 0, 1, 2, 31, 32, 33, 64]

/** Printable characters that take one to four bytes in UTF-8, as first code point and count. */
const WIDE_CHARACTERS = [
  [0xa1, 12],
  [0xc0, 400],
  [0x4e00, 20_000],
  [0x1f600, 80],
] as const

/** The ends of the range, and the places where narrower types overflow. */
function unsignedEdge(random: Random, bits: number): bigint {
  const offset = BigInt(random.below(4))
  switch (random.below(5)) {
    case 0:
    case 1:
      return offset
    case 2:
    case 3:
      return BigInt.asUintN(bits, ~offset)
    default:
      return BigInt.asUintN(bits, (1n << BigInt(1 + random.below(bits))) + offset - 2n)
  }
}

/** Every magnitude is as likely as any other: uniform words would nearly all be huge. */
function unsigned(random: Random, bits: number): bigint {
  if (random.chance(EDGE_PERCENT)) return unsignedEdge(random, bits)
  return random.bits(Math.min(bits, 1 + random.below(bits * 1.125)))
}

function signed(random: Random, bits: number): bigint {
  const magnitude = unsigned(random, bits - 1)
  return random.chance(50) ? magnitude : ~magnitude
}

function length(random: Random, max: number): number {
  if (random.chance(EDGE_PERCENT)) return Math.min(max, random.pick(EDGE_LENGTHS))
  return random.below(1 + (random.chance(50) ? max : Math.min(max, 16)))
}

function bytes(random: Random, size: number): AbiValue {
  if (!random.chance(EDGE_PERCENT)) return toHex(random.bytes(size))
  return `0x${random.pick(['00', 'ff']).repeat(size)}`
}

function fixedBytes(random: Random, size: number): AbiValue {
  if (random.chance(70)) return toHex(random.bytes(size))
  const digits = unsigned(random, size * 8).toString(16)
  return `0x${digits.padStart(size * 2, '0')}`
}

function address(random: Random): AbiValue {
  return random.chance(ADDRESS_EDGE_PERCENT) ? random.pick(ADDRESS_EDGES) : toHex(random.bytes(20))
}

function text(random: Random): string {
  const widePercent = random.chance(50) ? 0 : 40
  const codePoints = Array.from({ length: length(random, MAX_STRING_LENGTH) }, () => {
    const [first, count] = random.chance(widePercent) ? random.pick(WIDE_CHARACTERS) : [0x20, 95]
    return first + random.below(count)
  })
  // forge trims its strings, and suites rely on that.
  return String.fromCodePoint(...codePoints).trim()
}

/** Arrays inside arrays get shorter, so that the size of an input stays bounded. */
export function generatorFor(type: AbiType, maxArrayLength = MAX_ARRAY_LENGTH): Generator {
  switch (type.kind) {
    case 'uint':
      return (random) => unsigned(random, type.bits)
    case 'int':
      return (random) => signed(random, type.bits)
    case 'bool':
      return (random) => random.chance(50)
    case 'address':
      return address
    case 'fixedBytes':
      return (random) => fixedBytes(random, type.size)
    case 'function':
      return (random) => toHex(random.bytes(24))
    case 'bytes':
      return (random) => bytes(random, length(random, MAX_BYTES_LENGTH))
    case 'string':
      return text
    case 'array': {
      const element = generatorFor(type.element, Math.max(3, maxArrayLength >> 3))
      return (random) => {
        const values: AbiValue[] = []
        const count = type.length ?? length(random, maxArrayLength)
        while (values.length < count) values.push(element(random))
        return values
      }
    }
    case 'tuple': {
      const members = type.fields.map((field) => generatorFor(field.type, maxArrayLength))
      return (random) => members.map((member) => member(random))
    }
  }
}
