import { createHash } from 'node:crypto'
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus'
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator'

/** Not the fuzzer's stream, which may change. Tests name programs by seed, and forge's answers are cached. */
export class Random {
  private readonly generator: RandomGenerator

  constructor(seed: number) {
    const digest = createHash('sha256').update(`${seed} program`).digest()
    this.generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => digest.readInt32LE(at)))
  }

  below(bound: number): number {
    return Math.floor(((this.generator.next() >>> 0) / 2 ** 32) * bound)
  }

  chance(percent: number): boolean {
    return this.below(100) < percent
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item
  }

  /** Distinct items, as many as there are up to `count`. */
  sample<Item>(items: readonly Item[], count: number): Item[] {
    const left = [...items]
    const draw = (): Item => left.splice(this.below(left.length), 1)[0] as Item
    return Array.from({ length: Math.min(count, items.length) }, draw)
  }
}
