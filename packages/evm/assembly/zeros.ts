/** Counts the zero bytes of calldata, which cost less gas than the others. */
export function countZeros(start: usize, size: usize): u32 {
  let count: u32 = 0
  let at: usize = 0
  for (; at + 16 <= size; at += 16) {
    count += popcnt(i8x16.bitmask(i8x16.eq(v128.load(start + at), i8x16.splat(0))))
  }
  for (; at < size; at++) count += u32(load<u8>(start + at) === 0)
  return count
}
