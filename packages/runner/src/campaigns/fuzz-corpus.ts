import type { AbiField } from '#cheatcodes'
import { type Branches, toHex } from '#evm'
import {
  adaptArguments,
  type Corpus,
  type Input,
  type Recording,
  type StoredEntry,
  type Tuple,
} from '#fuzz'
import { signaturesNamed } from '#project'
import type { TestContext } from '../suite/context.ts'
import { corpusOf } from './campaign.ts'

/** An input from an earlier campaign, or from another thread. */
export interface Recalled {
  input: Input
  cheatSeed: bigint
  entry: Recording | StoredEntry
}

/** Keeps each input of a fuzz test that is the first to take a branch, and gives back those that were kept. */
export class FuzzCorpus {
  /** How many inputs have taken a new branch. */
  size = 0
  private readonly corpus: Corpus
  private readonly fields: readonly AbiField[]
  private readonly shape: Tuple
  private readonly branches: Branches | undefined
  private readonly spares: StoredEntry[] = []
  /** The last is next. */
  private queue: Recalled['entry'][]
  private seenCount = 0
  /** Those of jumps alone. */
  private branchCount = 0

  /** Undefined unless it is kept on disk or shared, since noting branches takes time. */
  static open(
    context: TestContext,
    fields: readonly AbiField[],
    shape: Tuple,
  ): FuzzCorpus | undefined {
    const { executor, contract, test } = context
    const isOverloaded = signaturesNamed(contract, test.name).length > 1
    const name = isOverloaded ? `${test.name}-${test.selector}` : test.name
    const corpus = corpusOf(context, executor.config.fuzz, name)
    return corpus.isWanted
      ? new FuzzCorpus(corpus, fields, shape, executor.chain.branches)
      : undefined
  }

  private constructor(
    corpus: Corpus,
    fields: readonly AbiField[],
    shape: Tuple,
    branches?: Branches,
  ) {
    this.corpus = corpus
    this.fields = fields
    this.shape = shape
    this.branches = branches
    this.queue = corpus.load().reverse()
    branches?.start()
  }

  get status(): { branches?: number; corpusSize?: number } {
    return this.branches ? { branches: this.branchCount, corpusSize: this.size } : {}
  }

  next(): Recalled | undefined {
    if (this.queue.length === 0) this.queue = this.corpus.receive()
    for (let entry = this.queue.pop(); entry; entry = this.queue.pop()) {
      const input = adaptArguments(entry.calls[0]?.calldata ?? '0x', this.fields, this.shape)
      if (input) return { input, cheatSeed: BigInt(entry.cheatSeed), entry }
      if ('name' in entry) this.spares.push(entry)
    }
    return undefined
  }

  /** Call it after each run that has not failed. */
  note(calldata: Uint8Array, cheatSeed: bigint, recalled: Recalled | undefined): void {
    const { branches } = this
    if (!branches) return
    if (branches.count > this.seenCount) {
      this.branchCount += branches.since(this.seenCount).filter(branches.isOfJump).length
      this.seenCount = branches.count
      this.size++
      if (!recalled)
        this.corpus.add({ cheatSeed: String(cheatSeed), calls: [{ calldata: toHex(calldata) }] })
    } else if (recalled && 'name' in recalled.entry) this.spares.push(recalled.entry)
  }

  /** Returns its warnings. */
  close(): string[] {
    this.branches?.stop()
    this.corpus.close(this.spares)
    return this.corpus.warnings
  }
}
