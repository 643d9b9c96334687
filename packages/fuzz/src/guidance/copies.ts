// Input to state: where an operand is a piece of the input, put the other operand in its place.

import { ComparisonKind, fromHex, toWordHex } from '#evm'
import type { Knob } from '../knobs.ts'
import { bitLength, fromWord, toWord, WORD_SIZE } from '../shapes.ts'
import type { Change } from './changes.ts'
import { type Goal, type Operands, offsetOf } from './point.ts'

/** A shorter pattern turns up in random bits by chance. */
const LEAST_TELLING = 1n << 19n
const LEAST_LEFT_ALIGNED = 1n << 248n
const MAX_PLACES = 3
const MAX_SEARCHED_KNOBS = 24

/** One operand, and what it would have to be. */
interface Swap {
  readonly found: bigint
  readonly wanted: bigint
}

/** The same two without the zero bytes that both end in, and the bits that they then take. */
interface FieldSwap extends Swap {
  readonly foundField: bigint
  readonly wantedField: bigint
  readonly width: number
}

function* placesOf(find: (from: number) => number): Iterable<number> {
  for (let count = 0, at = find(0); at >= 0 && count < MAX_PLACES; count++, at = find(at + 1)) {
    yield at
  }
}

function wholeValue(knob: Knob, { found, wanted }: Swap): bigint | undefined {
  if (knob.kind !== 'scalar') return BigInt(knob.value.length) === found ? wanted : undefined
  const { shape, value } = knob
  if (value === found) return shape.min < 0n ? BigInt.asIntN(256, wanted) : wanted
  if ((value >= 0n && shape.shift === 0n) || toWord(shape, value) !== found) return undefined
  return fromWord(shape, wanted) ?? wanted >> shape.shift
}

const bitsByKnob = new WeakMap<Knob, string>()

/** A field that the code has shifted or masked out of a scalar. */
function addBitFields(
  changes: Change[],
  knob: Knob & { kind: 'scalar' },
  swap: FieldSwap,
  pattern: string,
): void {
  const { value, shape } = knob
  const { found, wanted, foundField, wantedField, width } = swap
  if (value === found || width > shape.bits) return
  const word = toWord(shape, value)
  const masked = (word & found) === found ? fromWord(shape, word ^ found ^ wanted) : undefined
  if (masked !== undefined && found !== word) changes.push({ knob, value: masked })
  const unsigned = BigInt.asUintN(shape.bits, value)
  if (unsigned < foundField) return
  const bits = bitsByKnob.get(knob) ?? unsigned.toString(2).padStart(shape.bits, '0')
  bitsByKnob.set(knob, bits)
  const places: number[] = []
  // Searching the leading zeros of a small value would take most of the time.
  const first = foundField === 0n ? 0 : bits.indexOf('1') - pattern.indexOf('1')
  for (let at = bits.indexOf(pattern, first); at >= 0; at = bits.indexOf(pattern, at + 1)) {
    places.push(shape.bits - at - width)
  }
  if (places.length === 0) return
  // Fields mostly start at a byte.
  places.sort((left, right) => Math.sign(left % 8) - Math.sign(right % 8))
  for (const shift of places.slice(0, MAX_PLACES)) {
    changes.push({ knob, value: value ^ ((foundField ^ wantedField) << BigInt(shift)) })
  }
}

/** Bytes that the code has read out of a blob, which reads as zeros past its end. */
function addByteFields(changes: Change[], knob: Knob & { kind: 'blob' }, swap: FieldSwap): void {
  const size = Math.ceil(swap.width / 8)
  const bytesOf = (field: bigint): Uint8Array =>
    fromHex(toWordHex(field)).subarray(WORD_SIZE - size)
  const pattern = bytesOf(swap.foundField)
  const padded = Buffer.concat([knob.value], knob.value.length + size)
  if (size === 0) return
  for (const at of placesOf((from) => padded.indexOf(pattern, from))) {
    const changed = Buffer.from(padded)
    changed.set(bytesOf(swap.wantedField), at)
    let end = Math.max(knob.value.length, at + size)
    while (knob.shape.isText && changed[end - 1] === 0) end--
    changes.push({ knob, value: changed.subarray(0, end) })
  }
}

function addWholeCopies(changes: Change[], knobs: readonly Knob[], swap: Swap): void {
  for (let index = 0; index < knobs.length; index++) {
    const knob = knobs[index] as Knob
    const value = wholeValue(knob, swap)
    if (value !== undefined) changes.push({ knob, value })
  }
}

/** `offset` is by how much the operand that has been found is to exceed the other. */
function swapOf(found: bigint, other: bigint, offset: bigint): Swap {
  return { found, wanted: BigInt.asUintN(256, other + offset) }
}

function fieldSwapOf(found: bigint, other: bigint, offset: bigint, shift: bigint): FieldSwap {
  const foundField = found >> shift
  const wantedField = BigInt.asUintN(256, (other >> shift) + offset)
  const { wanted } = swapOf(found, other, offset)
  return { found, wanted, foundField, wantedField, width: bitLength(foundField | wantedField) }
}

function addFieldCopies(
  changes: Change[],
  knobs: readonly Knob[],
  swap: FieldSwap,
  isTelling: boolean,
): void {
  const pattern = isTelling ? swap.foundField.toString(2).padStart(swap.width, '0') : ''
  for (let index = 0; index < knobs.length; index++) {
    const knob = knobs[index] as Knob
    // Long arrays hold plain amounts, and searching the bits of each would take longer than a run.
    const isSearched = isTelling && (knobs.length <= MAX_SEARCHED_KNOBS || knob.path.length === 1)
    if (knob.kind === 'scalar' && isSearched) addBitFields(changes, knob, swap, pattern)
    if (knob.kind === 'blob') addByteFields(changes, knob, swap)
  }
}

/**
 * The changes that would meet a goal if an operand is a copy of a knob. With `areRelevant`, the knobs
 * are known to matter and any likeness will do.
 */
export function wholeCopies(
  knobs: readonly Knob[],
  { left, right }: Operands,
  goal: Goal,
  areRelevant: boolean,
): Change[] {
  const changes: Change[] = []
  const offset = offsetOf(goal)
  const takesZero = areRelevant || goal.kind === ComparisonKind.equality
  if (takesZero || left !== 0n) addWholeCopies(changes, knobs, swapOf(left, right, offset))
  if (takesZero || right !== 0n) addWholeCopies(changes, knobs, swapOf(right, left, -offset))
  return changes
}

/** The same if it is a copy of a part of one, which is less likely. */
export function fieldCopies(
  knobs: readonly Knob[],
  { left, right }: Operands,
  goal: Goal,
  areRelevant: boolean,
): Change[] {
  const changes: Change[] = []
  const both = left | right
  const mayBeBytes = goal.kind === ComparisonKind.equality || both >= LEAST_LEFT_ALIGNED
  const hasBytes = mayBeBytes && knobs.some(({ kind }) => kind === 'blob')
  if (!areRelevant && !hasBytes && both < LEAST_TELLING) return changes
  const shift = BigInt(Math.max(0, bitLength(both & -both) - 1) & ~7)
  const add = (found: bigint, other: bigint, offset: bigint): void => {
    const isTelling = areRelevant || found >> shift >= LEAST_TELLING
    if (!isTelling && !(hasBytes && found !== 0n)) return
    addFieldCopies(changes, knobs, fieldSwapOf(found, other, offset, shift), isTelling)
  }
  add(left, right, offsetOf(goal))
  add(right, left, -offsetOf(goal))
  return changes
}
