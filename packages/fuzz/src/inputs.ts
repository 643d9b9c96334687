import { News } from '#evm'
import type { Fuzzer } from './fuzzer.ts'
import { mutate } from './mutation.ts'
import type { Input, Tuple, Value } from './shapes.ts'

/** These runs are random. They fill the dictionary and show which comparisons depend on the input. */
const WARM_UP_RUNS = 8
const HARVESTED_RUNS = 3
/** Whatever the guide has to do, chance keeps the rest of the runs. */
const MAX_GUIDED_SHARE = 0.6
const MUTANT_PERCENT = 30
const MAX_CORPUS = 128
const REVISIT_INTERVAL = 32
const UNLOCK_PERCENT = 15

/** Chooses a fuzz test's inputs: from the guide, by changing one that found something, or afresh. */
export class Inputs {
  /** Whether the last input owes nothing to earlier runs. */
  isFresh = true
  private readonly fuzzer: Fuzzer
  private readonly shape: Tuple
  private readonly fixtures: readonly (readonly Value[])[]
  private readonly corpus: Input[] = []
  private last: Input = []
  private isGuided = false
  private count = 0
  private guidedCount = 0
  private rejectedCount = 0

  constructor(fuzzer: Fuzzer, shape: Tuple, fixtures: readonly (readonly Value[])[]) {
    this.fuzzer = fuzzer
    this.shape = shape
    this.fixtures = fixtures
  }

  /** Run it, and then call `learn`. One that is `given` is learnt from like any other. */
  next(given?: Input): Input {
    const { fuzzer, count } = this
    if (given) this.isFresh = this.isGuided = false
    this.last = given ?? this.choose()
    const isHarvested = count < HARVESTED_RUNS || (count & (count - 1)) === 0
    fuzzer.isHarvesting = isHarvested
    if (isHarvested) fuzzer.harvester.startRun()
    fuzzer.guide?.watch()
    return this.last
  }

  learn(isRejected: boolean): void {
    const { guide, random } = this.fuzzer
    const { shape, last, corpus } = this
    this.count++
    if (!guide) return
    const news = guide.learn(shape, last, isRejected)
    // Its mutants would be rejected too, which is worth it only while few inputs get through.
    if (isRejected && ++this.rejectedCount * 2 < this.count) return
    if (news !== 0) {
      const isFull = corpus.length === MAX_CORPUS
      if (isFull) corpus.splice(random.below(MAX_CORPUS / 2), 1)
      if (!isFull || news !== News.closer || random.chance(50)) corpus.push(last)
    } else if (guide.isWatching && !this.isGuided) {
      if (this.count % REVISIT_INTERVAL === 0) guide.revisit(shape, last)
      else if (guide.hasKey(shape) && random.chance(UNLOCK_PERCENT)) guide.unlock(shape, last, true)
    }
  }

  private choose(): Input {
    const { guide, generator, random } = this.fuzzer
    const { corpus, count } = this
    const isWarm = count >= WARM_UP_RUNS
    // The guide's allowance starts ahead, so that short campaigns get their share.
    const hasAllowance = this.guidedCount < (count + WARM_UP_RUNS) * MAX_GUIDED_SHARE
    const guided = isWarm && hasAllowance ? guide?.next() : undefined
    this.isGuided = guided !== undefined
    this.isFresh = !guided && !(isWarm && corpus.length > 0 && random.chance(MUTANT_PERCENT))
    if (this.isFresh) return generator.input(this.shape, this.fixtures)
    if (guided) {
      this.guidedCount++
      return guided
    }
    // Later entries have come further.
    const place = Math.max(random.below(corpus.length), random.below(corpus.length))
    return mutate(generator, this.shape, corpus[place] as Input)
  }
}
