import type { Random } from '../random.ts'

/** The share of choices that is made evenly, since a method that has run dry may pay again. */
const EVEN_PERCENT = 45
/** A method starts as if it had found one thing in this many calls. */
const ASSUMED_CALLS = 5000
/** What it has found counts half after this many more of its calls. */
const HALF_LIFE = 50_000

/** Chooses among ways to search, by what each has lately found for its calls. */
export class Yields<Method> {
  private readonly records = new Map<Method, { finds: number; calls: number }>()

  choose(random: Random, methods: readonly Method[]): Method {
    if (random.chance(EVEN_PERCENT)) return random.pick(methods)
    const rates = methods.map((method) => {
      const { finds = 0, calls = 0 } = this.records.get(method) ?? {}
      return ((finds + 1) / (calls + ASSUMED_CALLS)) ** 2
    })
    let left = (rates.reduce((sum, rate) => sum + rate) * random.below(1000)) / 1000
    for (const [index, rate] of rates.entries()) {
      left -= rate
      if (left < 0) return methods[index] as Method
    }
    return random.pick(methods)
  }

  note(method: Method, finds: number, calls: number): void {
    const old = this.records.get(method) ?? { finds: 0, calls: 0 }
    const kept = HALF_LIFE / (HALF_LIFE + calls)
    this.records.set(method, { finds: old.finds * kept + finds, calls: old.calls * kept + calls })
  }
}
