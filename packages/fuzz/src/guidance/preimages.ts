// Where an operand is the hash of a piece of the input, the other one says what to hash instead.

import { asBuffer, equalBytes, fromHex, keccak256, startsWith, toBigInt, toWordHex } from '#evm'
import type { Knob } from '../knobs.ts'
import { fromWord, toWord, WORD_SIZE } from '../shapes.ts'
import type { Change } from './changes.ts'
import type { Operands, Point } from './point.ts'

/** Numbers below this are tried as preimages, outside the EVM. */
const SMALL_NUMBERS = 2048
const LEAST_HASH = 1n << 224n

/** How a knob's values are spelt in what is hashed. */
interface Spelling {
  bytes: Uint8Array
  read(bytes: Uint8Array): Change['value'] | undefined
  guesses(): Iterable<Uint8Array>
}

function* smallNumbers(size: number): Iterable<Uint8Array> {
  const bytes = new Uint8Array(size)
  for (let number = 0; number < Math.min(SMALL_NUMBERS, 256 ** size); number++) {
    bytes[size - 1] = number
    if (size > 1) bytes[size - 2] = number >> 8
    yield bytes
  }
}

/** A scalar is a whole word under `abi.encode`, and only its own bytes under `encodePacked`. */
function spellingsOf(knob: Knob, literals: () => readonly Uint8Array[]): Spelling[] {
  if (knob.kind === 'list') return []
  if (knob.kind === 'blob')
    return [{ bytes: knob.value, read: (bytes) => bytes, guesses: literals }]
  const { shape, value } = knob
  const size = Math.ceil(shape.bits / 8)
  const word: Spelling = {
    bytes: fromHex(toWordHex(toWord(shape, value))),
    read: (bytes) => (bytes.length === WORD_SIZE ? fromWord(shape, toBigInt(bytes)) : undefined),
    guesses: () => smallNumbers(WORD_SIZE),
  }
  const packed: Spelling = {
    bytes: fromHex(toWordHex(BigInt.asUintN(256, value))).subarray(WORD_SIZE - size),
    read: (bytes) => (bytes.length === size ? toBigInt(bytes) : undefined),
    guesses: () => smallNumbers(size),
  }
  return size === WORD_SIZE ? [word] : [word, packed]
}

function between(whole: Uint8Array, before: Uint8Array, after: Uint8Array): Uint8Array | undefined {
  const end = whole.length - after.length
  const isFramed =
    end >= before.length && startsWith(whole, before) && equalBytes(whole.subarray(end), after)
  return isFramed ? whole.subarray(before.length, end) : undefined
}

function guess(
  spelling: Spelling,
  before: Uint8Array,
  after: Uint8Array,
  hash: bigint,
): Uint8Array | undefined {
  const wanted = fromHex(toWordHex(hash))
  for (const middle of spelling.guesses()) {
    if (equalBytes(keccak256(Buffer.concat([before, middle, after])), wanted)) return middle
  }
  return undefined
}

export function mayBeHashes({ left, right }: Operands): boolean {
  return left >= LEAST_HASH && right >= LEAST_HASH
}

export class PreimageFinder {
  private readonly literals: () => readonly Uint8Array[]
  /** Guessing takes milliseconds, so a campaign does it only so often. */
  private guessesLeft = 6

  constructor(literals: () => readonly Uint8Array[]) {
    this.literals = literals
  }

  /** The changes that would make two hashes equal. Each is worked out when it is needed. */
  *changes(point: Point, knobs: readonly Knob[], { left, right }: Operands): Iterable<Change> {
    yield* this.toward(point, knobs, left, right)
    yield* this.toward(point, knobs, right, left)
  }

  private *toward(
    point: Point,
    knobs: readonly Knob[],
    found: bigint,
    wanted: bigint,
  ): Iterable<Change> {
    const hashed = point.preimageOf(found)
    if (!hashed) return
    const model = point.preimageOf(wanted)
    for (const knob of knobs) {
      for (const spelling of spellingsOf(knob, this.literals)) {
        const at = asBuffer(hashed).indexOf(spelling.bytes)
        if (at < 0) continue
        const before = hashed.subarray(0, at)
        const after = hashed.subarray(at + spelling.bytes.length)
        let middle = model && between(model, before, after)
        if (!model && this.guessesLeft-- > 0) middle = guess(spelling, before, after, wanted)
        const value = middle && spelling.read(middle)
        if (value !== undefined) yield { knob, value }
      }
    }
  }
}
