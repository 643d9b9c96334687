// A unit test may know keys, passwords and proofs, and sound invariants assume that nobody else
// does. Code can check a secret in any way, so what counts is whether a campaign could draw it.

import { absolute } from '#cheatcodes'
import { digest } from '#compiler'
import { asBuffer, equalBytes, fromHex, toBigInt, toWordHex } from '#evm'
import type { Fuzzer } from '../fuzzer.ts'
import { type Input, memberOf, type Shape, toWord, type Value, WORD_SIZE } from '../shapes.ts'
import type { Returned } from './returned.ts'
import type { Senders } from './senders.ts'
import { inputWith, type Step } from './steps.ts'

/** Enough for an amount to keep its effect, and too few to give a code away. */
const SIGNIFICANT_DIGITS = 3
const MAX_WAIT = 1n << 32n
const SELECTOR_SIZE = 4
const LEAST_HASH = 1n << 160n

/** What a campaign knows just before a call. */
export interface Knowledge {
  fuzzer: Fuzzer
  senders: Senders
  returned: Returned | undefined
  timestamp: bigint
  hasCode(address: bigint): boolean
}

function rounded(value: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, String(absolute(value)).length - SIGNIFICANT_DIGITS))
  return value - (value % unit)
}

/** Round amounts, powers of two, and the ends of ranges. */
function isPlain(value: bigint): boolean {
  const size = absolute(value)
  return rounded(size) === size || (size & (size - 1n)) === 0n || (size & (size + 1n)) === 0n
}

/** Replaces the values of one call. A value always has the same stand-in, so calls still agree. */
class StandIns {
  private readonly knowledge: Knowledge
  private hash: bigint | undefined = undefined

  constructor(knowledge: Knowledge) {
    this.knowledge = knowledge
  }

  value(shape: Shape, value: Value): Value {
    if (shape.kind === 'list' || shape.kind === 'tuple')
      return (value as Input).map((member, index) => this.value(memberOf(shape, index), member))
    if (shape.kind === 'blob') return this.blob(value as Uint8Array, shape.isText)
    const number = value as bigint
    // A contract that the sequence has made can be named, but sends nothing.
    if (shape.role === 'address')
      return this.knowledge.hasCode(number) ? number : this.account(number)
    return this.number(number, toWord(shape, number))
  }

  account(address: bigint): bigint {
    const { fuzzer, senders } = this.knowledge
    if (fuzzer.isInTheOpen(address)) return address
    if (senders.targeted.length > 0) return senders.standInFor(address)
    return senders.standInFor(BigInt(`0x${digest(String(address))}`))
  }

  private number(value: bigint, word = value): bigint {
    const { fuzzer, returned, timestamp } = this.knowledge
    const { dictionary } = fuzzer
    if (isPlain(value) || returned?.has(value)) return value
    const wait = value - timestamp
    const isTime = wait >= 0n && wait <= MAX_WAIT
    if (isTime && (isPlain(wait) || dictionary.isConstant(wait))) return value
    if (!dictionary.isConstant(absolute(value)) && !dictionary.isConstant(word))
      return rounded(value)
    if (value < LEAST_HASH) return value
    // A proof or a signature may be spelt out in the test, but no draw would get all its words right.
    this.hash ??= value
    return value === this.hash ? value : rounded(value)
  }

  /** Bytes are read as encoded words, which may follow a selector. */
  private blob(bytes: Uint8Array, isText: boolean): Uint8Array {
    const { fuzzer, returned } = this.knowledge
    const isLiteral = fuzzer.generator.sources.literals().some((text) => equalBytes(text, bytes))
    if (bytes.length === 0 || isLiteral || returned?.has(bytes)) return bytes
    if (isText) return Buffer.from(digest(asBuffer(bytes).toString('hex')).slice(0, bytes.length))
    const pieces: Uint8Array[] = []
    let size = bytes.length % WORD_SIZE === SELECTOR_SIZE ? SELECTOR_SIZE : WORD_SIZE
    for (let at = 0; at < bytes.length; at += size, size = WORD_SIZE) {
      const piece = bytes.subarray(at, at + size)
      pieces.push(fromHex(toWordHex(this.number(toBigInt(piece)))).subarray(-piece.length))
    }
    return Buffer.concat(pieces)
  }
}

/** A unit test's call, with a stand-in for its sender and for each argument that could be a secret. */
export function withStandIns({ action, input }: Step, knowledge: Knowledge): Step {
  const standIns = new StandIns(knowledge)
  const args = standIns.value(action.parameters, input[0]) as Input
  return { action, input: inputWith(inputWith(input, 0, args), 1, standIns.account(input[1])) }
}
