// Values fit their shapes by construction, so they are written without the checks and the hex
// text of the general encoder.

import { allocateBytes } from '#evm'
import {
  type Input,
  type List,
  memberOf,
  type Shape,
  type Tuple,
  type Value,
  WORD_SIZE,
} from './shapes.ts'

const scratch = new Uint8Array(WORD_SIZE)
const scratchView = new DataView(scratch.buffer)

function padded(size: number): number {
  return Math.ceil(size / WORD_SIZE) * WORD_SIZE
}

function hasLength(shape: List | Tuple): boolean {
  return shape.kind === 'list' && shape.length === undefined
}

function sizeOf(shape: Shape, value: Value): number {
  if (shape.kind === 'scalar' || !shape.isDynamic) return shape.headSize
  if (shape.kind === 'blob') return WORD_SIZE + padded((value as Uint8Array).length)
  const members = value as Input
  let size = hasLength(shape) ? WORD_SIZE : 0
  for (let index = 0; index < members.length; index++) {
    const member = memberOf(shape, index)
    size += sizeOf(member, members[index] as Value) + (member.isDynamic ? WORD_SIZE : 0)
  }
  return size
}

function writeWord(data: Uint8Array, at: number, value: bigint): void {
  // A negative number ends at -1, which fills the remaining limbs with its sign.
  let start = WORD_SIZE
  for (let rest = value; start > 0 && rest !== 0n; rest >>= 64n) {
    start -= 8
    scratchView.setBigUint64(start, rest)
  }
  for (let index = start; index < WORD_SIZE; index++) data[at + index] = scratch[index] as number
}

/** Returns where the value ends. */
function write(data: Uint8Array, at: number, shape: Shape, value: Value): number {
  if (shape.kind === 'scalar') {
    writeWord(data, at, shape.shift === 0n ? (value as bigint) : (value as bigint) << shape.shift)
    return at + WORD_SIZE
  }
  const { length } = value as Uint8Array | Input
  const isCounted = shape.kind === 'blob' || hasLength(shape)
  if (isCounted) writeWord(data, at, BigInt(length))
  const start = isCounted ? at + WORD_SIZE : at
  if (shape.kind === 'blob') {
    data.set(value as Uint8Array, start)
    return start + padded(length)
  }

  let tail = start
  for (let index = 0; index < length; index++) tail += memberOf(shape, index).headSize
  for (let index = 0, head = start; index < length; index++) {
    const member = memberOf(shape, index)
    const memberValue = (value as Input)[index] as Value
    if (member.isDynamic) {
      writeWord(data, head, BigInt(tail - start))
      tail = write(data, tail, member, memberValue)
    } else {
      write(data, head, member, memberValue)
    }
    head += member.headSize
  }
  return tail
}

export function encodeCall(selector: Uint8Array, shape: Tuple, input: Input): Uint8Array {
  const data = allocateBytes(selector.length + sizeOf(shape, input))
  data.set(selector)
  write(data, selector.length, shape, input)
  return data
}
