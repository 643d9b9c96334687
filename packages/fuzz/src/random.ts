import { type Cipher, createCipheriv, createHash } from 'node:crypto'

/** Drawn at a time. */
const BLOCK = Buffer.alloc(1 << 14)
const WORD_COUNT = BLOCK.length / 4
const NONCE = Buffer.alloc(16)
/** By their length. `BigInt.asUintN` would leave optimised code. */
const masks = new Array<bigint | undefined>(257).fill(undefined)

/**
 * The stream of choices of one test. It depends on nothing but the seed and the test's name. It is a
 * cipher's key stream, since a generator in JavaScript is slow until V8 has optimised it.
 */
export class Random {
  private readonly stream: Cipher
  private readonly limbs = new BigUint64Array(BLOCK.length / 8)
  private readonly words = new Int32Array(this.limbs.buffer)
  private readonly block = new Uint8Array(this.limbs.buffer)
  private used = WORD_COUNT

  constructor(seed: bigint, testName: string) {
    const key = createHash('sha256').update(`${seed} ${testName}`).digest()
    this.stream = createCipheriv('aes-256-ctr', key, NONCE)
  }

  /** A whole number from 0 up to, but not including, a bound well under 2^32. */
  below(bound: number): number {
    if (this.used === WORD_COUNT) this.refill()
    return Math.floor((((this.words[this.used++] as number) >>> 0) / 2 ** 32) * bound)
  }

  chance(percent: number): boolean {
    if (this.used === WORD_COUNT) this.refill()
    return ((this.words[this.used++] as number) & 0xffffff) * 100 < percent * 2 ** 24
  }

  /** Expects at least one choice. */
  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[this.below(choices.length)] as Choice
  }

  /** As many distinct choices as there are, up to `count`. */
  sample<Choice>(choices: readonly Choice[], count: number): Choice[] {
    const left = [...choices]
    const drawn: Choice[] = []
    while (drawn.length < count && left.length > 0)
      drawn.push(...left.splice(this.below(left.length), 1))
    return drawn
  }

  /** A number of at most that many bits. */
  bits(count: number): bigint {
    let value = this.limb()
    for (let filled = 64; filled < count; filled += 64) value = (value << 64n) | this.limb()
    masks[count] ??= (1n << BigInt(count)) - 1n
    return value & masks[count]
  }

  bytes(size: number): Uint8Array {
    const bytes = Buffer.allocUnsafe(size)
    for (let at = 0; at < size; ) {
      if (this.used === WORD_COUNT) this.refill()
      const part = this.block.subarray(this.used * 4, this.used * 4 + size - at)
      bytes.set(part, at)
      at += part.length
      this.used += Math.ceil(part.length / 4)
    }
    return bytes
  }

  private limb(): bigint {
    if (this.used >= WORD_COUNT - 1) this.refill()
    const place = (this.used + 1) >> 1
    this.used = 2 * place + 2
    return this.limbs[place] as bigint
  }

  private refill(): void {
    this.block.set(this.stream.update(BLOCK))
    this.used = 0
  }
}
