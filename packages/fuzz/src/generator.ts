import { asBuffer, fromHex, toWordHex } from '#evm'
import type { Dictionary } from './dictionary.ts'
import type { Random } from './random.ts'
import {
  type Blob,
  fits,
  fromWord,
  type Input,
  listOf,
  memberOf,
  type Scalar,
  type Shape,
  type Tuple,
  type Value,
  wrap,
} from './shapes.ts'

// Suites are written against forge's sizes, and many run out of gas on longer inputs.
export const MAX_LENGTH = 255
const MAX_BYTES_LENGTH = 100
const MAX_STRING_LENGTH = 32
const EDGE_LENGTHS = [0, 0, 1, 2, 31, 32, 33, 64]

const FIXTURE_PERCENT = 40
const EDGE_PERCENT = 15
const ADDRESS_EDGE_PERCENT = 5
const ADDRESS_EDGES = [0n, 0n, 1n, 2n ** 160n - 1n]
/** Of the values of an input that draws on the dictionary. The rest are random. */
const DICTIONARY_PERCENT = 60
/** Equal arguments, as in a transfer to oneself, would otherwise never be tried. */
const REPEAT_PERCENT = 4
const ACTOR_PERCENT = 60

/** Printable characters that take two to four bytes in UTF-8, as first code point and count. */
const WIDE_CHARACTERS = [
  [0xa1, 12],
  [0xc0, 400],
  [0x4e00, 20_000],
  [0x1f600, 80],
] as const

/** The ends of the range, round amounts, and the places where narrower types overflow. */
function unsignedEdge(random: Random, bits: number): bigint {
  const offset = BigInt(random.below(4))
  const choice = random.below(6)
  if (choice < 2) return offset
  if (choice < 4) return BigInt.asUintN(bits, ~offset)
  if (choice === 4) return (1n << BigInt(1 + random.below(bits))) + offset - 2n
  return 10n ** BigInt(random.below(Math.min(bits * 0.3, 37))) + offset - 1n
}

/** Every magnitude is as likely as any other, and short ones more so: uniform words are all huge. */
function unsigned(random: Random, bits: number): bigint {
  if (random.chance(EDGE_PERCENT)) return BigInt.asUintN(bits, unsignedEdge(random, bits))
  const longest = random.chance(15) ? Math.min(bits, 16) : bits * 1.25
  return random.bits(Math.min(bits, 1 + random.below(longest)))
}

function randomScalar(random: Random, { role, bits, min }: Scalar): bigint {
  if (bits === 1) return random.bits(1)
  if (role === 'bytes') return random.chance(70) ? random.bits(bits) : unsigned(random, bits)
  if (role !== 'number') {
    return random.chance(ADDRESS_EDGE_PERCENT) ? random.pick(ADDRESS_EDGES) : random.bits(bits)
  }
  if (min === 0n) return unsigned(random, bits)
  const magnitude = unsigned(random, bits - 1)
  return random.chance(50) ? magnitude : ~magnitude
}

function randomLength(random: Random, max: number): number {
  if (random.chance(EDGE_PERCENT)) return Math.min(max, random.pick(EDGE_LENGTHS))
  return random.below(1 + (random.chance(50) ? max : Math.min(max, 16)))
}

function randomText(random: Random): Uint8Array {
  const widePercent = random.chance(50) ? 0 : 40
  let text = ''
  for (let left = randomLength(random, MAX_STRING_LENGTH); left > 0; left--) {
    const [first, count] = random.chance(widePercent) ? random.pick(WIDE_CHARACTERS) : [0x20, 95]
    text += String.fromCodePoint(first + random.below(count))
  }
  return Buffer.from(text.trim())
}

export interface GeneratorSources {
  random: Random
  dictionary: Dictionary
  /** The percentage of inputs that draw on the dictionary. */
  dictionaryWeight: number
  literals: () => readonly Uint8Array[]
  /** Values that must not be taken from the dictionary. */
  isReserved: (value: bigint) => boolean
}

/** Draws values from chance, edge cases, fixtures and the dictionary. */
export class Generator {
  readonly sources: GeneratorSources
  /** Addresses to prefer, so that the calls of a sequence meet in the same accounts. */
  actors: readonly bigint[] = []
  private readonly random: Random
  private usesDictionary = false
  private lastNumber: bigint | undefined = undefined
  private lastAddress: bigint | undefined = undefined

  constructor(sources: GeneratorSources) {
    this.sources = sources
    this.random = sources.random
  }

  /** `fixtures` has the suite's values for each parameter. */
  input({ members }: Tuple, fixtures: readonly (readonly Value[])[]): Input {
    const { random } = this
    this.usesDictionary = random.chance(this.sources.dictionaryWeight)
    this.lastNumber = this.lastAddress = undefined
    return listOf(members.length, (index) => {
      const supplied = fixtures[index]
      const isSupplied = supplied?.length && random.chance(FIXTURE_PERCENT)
      return isSupplied ? random.pick(supplied) : this.value(members[index] as Shape)
    })
  }

  /** Arrays inside arrays get shorter, so that the size of an input stays bounded. */
  value(shape: Shape, maxLength = MAX_LENGTH): Value {
    switch (shape.kind) {
      case 'scalar':
        return this.scalar(shape)
      case 'blob':
        return this.blob(shape)
      case 'tuple':
        return listOf(shape.members.length, (index) =>
          this.value(memberOf(shape, index), maxLength),
        )
      case 'list': {
        const count = shape.length ?? randomLength(this.random, maxLength)
        return listOf(count, () => this.element(shape.element, maxLength))
      }
    }
  }

  element(shape: Shape, maxLengthOfArray = MAX_LENGTH): Value {
    return this.value(shape, Math.max(3, maxLengthOfArray >> 3))
  }

  /** Bytes that are unlikely to repeat, so that each can be recognised when it is compared. */
  filler({ isText }: Blob, size: number): Uint8Array {
    const bytes = this.random.bytes(size)
    return isText ? bytes.map((byte) => 0x21 + (byte % 94)) : bytes
  }

  private scalar(shape: Scalar): bigint {
    const { random } = this
    const isAddress = shape.role === 'address' || shape.role === 'sender'
    let value: bigint | undefined
    if (isAddress && this.actors.length > 0 && random.chance(ACTOR_PERCENT)) {
      value = random.pick(this.actors)
    } else if (random.chance(REPEAT_PERCENT)) {
      value = isAddress ? this.lastAddress : this.lastNumber
    } else if (this.usesDictionary && shape.bits > 1 && random.chance(DICTIONARY_PERCENT)) {
      value = this.fromDictionary(shape, isAddress)
    }
    if (value === undefined || !fits(shape, value)) value = wrap(shape, randomScalar(random, shape))
    if (isAddress) this.lastAddress = value
    else this.lastNumber = value
    return value
  }

  private fromDictionary(shape: Scalar, isAddress: boolean): bigint | undefined {
    const { random, dictionary, isReserved } = this.sources
    const word = isAddress ? dictionary.pickAddress(random) : dictionary.pick(random)
    if (word === undefined) return undefined
    let value = fromWord(shape, word) ?? wrap(shape, word)
    if (shape.role === 'number' && random.chance(20)) value += random.chance(50) ? 1n : -1n
    return isReserved(value) ? undefined : value
  }

  private blob(shape: Blob): Uint8Array {
    const { random, dictionary, literals } = this.sources
    if (this.usesDictionary) {
      if (random.chance(30) && literals().length > 0) return random.pick(literals())
      const word = !shape.isText && random.chance(50) ? dictionary.pick(random) : undefined
      if (word !== undefined) return asBuffer(fromHex(toWordHex(word)))
    }
    if (shape.isText) return randomText(random)
    const size = randomLength(random, MAX_BYTES_LENGTH)
    if (!random.chance(EDGE_PERCENT)) return random.bytes(size)
    return Buffer.allocUnsafe(size).fill(random.chance(50) ? 0 : 0xff)
  }
}
