// BLAKE2b's compression function F (RFC 7693), on the input of EIP-152.

// biome-ignore format: a row for each round
const SIGMA = memory.data<u8>([
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
  14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3,
  11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4,
  7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8,
  9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13,
  2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9,
  12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11,
  13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10,
  6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5,
  10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0,
])

// biome-ignore-start lint/correctness/noPrecisionLoss: these are 64-bit integers
const IV = memory.data<u64>([
  0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
  0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
])
// biome-ignore-end lint/correctness/noPrecisionLoss: these are 64-bit integers

const WORK = memory.data(128, 8)

/** The function G, on four words of the work vector. `picks` points at two entries of SIGMA. */
function mix(i: usize, j: usize, k: usize, l: usize, block: usize, picks: usize): void {
  let b = load<u64>(j * 8, WORK)
  let a = load<u64>(i * 8, WORK) + b + load<u64>(block + <usize>load<u8>(picks) * 8)
  let d = rotr<u64>(load<u64>(l * 8, WORK) ^ a, 32)
  let c = load<u64>(k * 8, WORK) + d
  b = rotr<u64>(b ^ c, 24)
  a += b + load<u64>(block + <usize>load<u8>(picks, 1) * 8)
  d = rotr<u64>(d ^ a, 16)
  c += d
  store<u64>(i * 8, a, WORK)
  store<u64>(j * 8, rotr<u64>(b ^ c, 63), WORK)
  store<u64>(k * 8, c, WORK)
  store<u64>(l * 8, d, WORK)
}

/** `state` is followed by the block, the two counters and the final flag. It is updated in place. */
export function compress(rounds: u32, state: usize): void {
  const block = state + 64
  memory.copy(WORK, state, 64)
  memory.copy(WORK + 64, IV, 64)
  store<u64>(WORK + 96, load<u64>(WORK + 96) ^ load<u64>(block + 128))
  store<u64>(WORK + 104, load<u64>(WORK + 104) ^ load<u64>(block + 136))
  if (load<u8>(block + 144)) store<u64>(WORK + 112, ~load<u64>(WORK + 112))
  for (let round: u32 = 0; round < rounds; round++) {
    const picks = SIGMA + (round % 10) * 16
    inline.always(mix(0, 4, 8, 12, block, picks))
    inline.always(mix(1, 5, 9, 13, block, picks + 2))
    inline.always(mix(2, 6, 10, 14, block, picks + 4))
    inline.always(mix(3, 7, 11, 15, block, picks + 6))
    inline.always(mix(0, 5, 10, 15, block, picks + 8))
    inline.always(mix(1, 6, 11, 12, block, picks + 10))
    inline.always(mix(2, 7, 8, 13, block, picks + 12))
    inline.always(mix(3, 4, 9, 14, block, picks + 14))
  }
  for (let at: usize = 0; at < 64; at += 8) {
    store<u64>(state + at, load<u64>(state + at) ^ load<u64>(at, WORK) ^ load<u64>(at + 64, WORK))
  }
}
