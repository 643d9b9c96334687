import { Op } from './opcodes'

/** A table has the address of the last PUSH with each value of a hash's top twelve bits. */
const SEEN_COUNT: u32 = 1 << 12

function isSamePush(left: usize, right: usize, size: u32): bool {
  for (let at: u32 = 0; at <= size; at++)
    if (load<u8>(left + at) !== load<u8>(right + at)) return false
  return true
}

/**
 * Lists the position of each PUSH whose value is no place to jump to, and returns their count. It
 * leaves out most repeats. `list` needs room for twice the code's size, and then for 16 KiB.
 */
export function listConstants(code: usize, codeSize: u32, list: usize): u32 {
  const seen = list + 2 * codeSize
  memory.fill(seen, 0, SEEN_COUNT << 2)
  let count: u32 = 0
  for (let position: u32 = 0; position < codeSize; position++) {
    const push = code + position
    const size = u32(load<u8>(push)) - Op.Push0
    if (size === 0 || size > 32) continue
    position += size
    if (position >= codeSize) break
    const next: i32 = position + 1 < codeSize ? load<u8>(code + position, 1) : Op.Stop
    if (next === Op.Jump || next === Op.JumpI) continue
    let value: u32 = 0
    let hash = size
    for (let at: u32 = 1; at <= size; at++) {
      value = (value << 8) | load<u8>(push + at)
      hash = (hash ^ value) * 0x9e3779b1
    }
    const mayBePlace = (size === 2 || size === 3) && value < codeSize
    if (mayBePlace && load<u8>(code + value) === u8(Op.JumpDest)) continue
    const entry = seen + ((hash >> 20) << 2)
    if (load<usize>(entry) !== 0 && isSamePush(load<usize>(entry), push, size)) continue
    store<usize>(entry, push)
    store<u32>(list + (count++ << 2), u32(push - code))
  }
  return count
}
