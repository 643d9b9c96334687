// Values fit their shapes by construction, so they are written without the checks and the hex
// text of the general encoder.

import { copyBytes } from '#evm'
import {
  type Input,
  type List,
  memberOf,
  type Shape,
  type Tuple,
  type Value,
  WORD_SIZE,
} from './shapes.ts'

const MAX_LIMB = 2n ** 64n - 1n

const LEAST_REMEMBERED_LENGTH = 12

/** An input that is made from another shares most of its arrays. */
const encodings = new WeakMap<Input, { shape: List; bytes: Uint8Array }>()

/** Where a call is put together, as its size is known only at the end. All zeros between calls. */
let draft = new Uint8Array(1 << 12)
let view = new DataView(draft.buffer)

function reserve(end: number): void {
  // `copyBytes` reads a little past the end.
  if (end + WORD_SIZE <= draft.length) return
  const larger = new Uint8Array(end * 2)
  larger.set(draft)
  draft = larger
  view = new DataView(larger.buffer)
}

function writeCount(at: number, count: number): void {
  view.setUint32(at + WORD_SIZE - 4, count)
}

function writeWord(at: number, value: bigint): void {
  // A negative number ends at -1, which fills the remaining limbs with its sign.
  for (let rest = value, limb = at + WORD_SIZE - 8; limb >= at; limb -= 8, rest >>= 64n) {
    view.setBigUint64(limb, rest)
    if (rest >= 0n && rest <= MAX_LIMB) return
  }
}

/** Returns where the value ends. Room for a scalar has been reserved by what holds it. */
function write(at: number, shape: Shape, value: Value): number {
  if (shape.kind === 'scalar') {
    writeWord(at, shape.shift === 0n ? (value as bigint) : (value as bigint) << shape.shift)
    return at + WORD_SIZE
  }
  if (shape.kind === 'blob') {
    const bytes = value as Uint8Array
    const end = at + WORD_SIZE + Math.ceil(bytes.length / WORD_SIZE) * WORD_SIZE
    reserve(end)
    writeCount(at, bytes.length)
    draft.set(bytes, at + WORD_SIZE)
    return end
  }

  const members = value as Input
  if (shape.kind === 'tuple') return writeMembers(at, shape, members)
  const start = shape.length === undefined ? at + WORD_SIZE : at
  const isLong = members.length >= LEAST_REMEMBERED_LENGTH
  const known = isLong ? encodings.get(members) : undefined
  const end =
    known?.shape === shape ? writeAgain(start, known.bytes) : writeMembers(start, shape, members)
  if (start > at) writeCount(at, members.length)
  if (isLong && !known) encodings.set(members, { shape, bytes: draft.slice(start, end) })
  return end
}

function writeMembers(start: number, shape: List | Tuple, members: Input): number {
  let tail = start
  if (shape.kind === 'list') tail += members.length * shape.element.headSize
  else for (const member of shape.members) tail += member.headSize
  reserve(tail)
  for (let index = 0, head = start; index < members.length; index++) {
    const member = memberOf(shape, index)
    if (member.isDynamic) {
      writeCount(head, tail - start)
      tail = write(tail, member, members[index] as Value)
    } else {
      write(head, member, members[index] as Value)
    }
    head += member.headSize
  }
  return tail
}

function writeAgain(start: number, bytes: Uint8Array): number {
  reserve(start + bytes.length)
  draft.set(bytes, start)
  return start + bytes.length
}

export function encodeCall(selector: Uint8Array, shape: Tuple, input: Input): Uint8Array {
  draft.set(selector)
  const size = write(selector.length, shape, input)
  const data = copyBytes(view, 0, size)
  draft.fill(0, 0, size)
  return data
}
