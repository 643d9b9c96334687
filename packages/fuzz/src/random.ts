import { createHash } from 'node:crypto'
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus'
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator'

/** The stream of choices of one test. It depends on nothing but the seed and the test's name. */
export class Random {
  private readonly generator: RandomGenerator
  private readonly scratch = new DataView(new ArrayBuffer(8))

  constructor(seed: bigint, testName: string) {
    const digest = createHash('sha256').update(`${seed} ${testName}`).digest()
    this.generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => digest.readInt32LE(at)))
  }

  /** A whole number from 0 up to, but not including, a bound well under 2^32. */
  below(bound: number): number {
    return Math.floor(((this.generator.next() >>> 0) / 2 ** 32) * bound)
  }

  chance(percent: number): boolean {
    return this.below(100) < percent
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
    let value = 0n
    for (let filled = 0; filled < count; filled += 64) {
      this.scratch.setInt32(0, this.generator.next())
      this.scratch.setInt32(4, this.generator.next())
      value = (value << 64n) | this.scratch.getBigUint64(0)
    }
    return BigInt.asUintN(count, value)
  }

  bytes(size: number): Uint8Array {
    const bytes = Buffer.allocUnsafe(size + 3)
    for (let at = 0; at < size; at += 4) bytes.writeInt32LE(this.generator.next(), at)
    return bytes.subarray(0, size)
  }
}
