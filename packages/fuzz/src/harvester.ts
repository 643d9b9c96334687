import { wordAt } from '#cheatcodes'
import type { Call, Inspector, Log, Outcome, StorageAccess, World } from '#evm'
import type { Dictionary } from './dictionary.ts'
import { WORD_SIZE } from './shapes.ts'

const MAX_WORDS_OF_DATA = 4
/** Bounds what a run that loops over storage costs. */
const MAX_WRITTEN_SLOTS = 4096

export interface HarvestSources {
  includeStorage: boolean
  includePushBytes: boolean
}

/** Fills a dictionary from the code, storage, logs and return values of the runs that it watches. */
export class Harvester implements Inspector {
  /** The contracts that those runs created. */
  readonly created = new Set<bigint>()
  private readonly dictionary: Dictionary
  private readonly world: World
  private readonly sources: HarvestSources
  private readonly written = new Set<bigint>()

  constructor(dictionary: Dictionary, world: World, sources: HarvestSources) {
    this.dictionary = dictionary
    this.world = world
    this.sources = sources
  }

  /** Call it when the state has gone back to that after `setUp`. */
  startRun(): void {
    this.written.clear()
  }

  exit(call: Call, outcome: Outcome): undefined {
    if (call.isCheat || outcome.reason) return
    if (call.isCreation) {
      this.created.add(BigInt(call.target))
      return
    }
    const code = this.world.code(call.codeAddress)
    // What a precompile returns, such as a recovered signer, is nothing that a caller could know.
    if (code.length === 0) return
    if (this.sources.includePushBytes) this.dictionary.addCode(code)
    if (outcome.status === 'success') this.addData(outcome.output)
  }

  log({ topics, data }: Log): undefined {
    for (const topic of topics.slice(1)) this.addData(topic)
    this.addData(data)
  }

  storage({ slot, value, newValue }: StorageAccess): void {
    if (!this.sources.includeStorage || this.written.size === MAX_WRITTEN_SLOTS) return
    if (newValue !== undefined) {
      this.written.add(slot)
      this.dictionary.addRecent(newValue)
    } else if (value !== 0n && !this.written.has(slot)) {
      this.dictionary.addStored(value)
    }
  }

  addData(data: Uint8Array): void {
    const end = Math.min(data.length, MAX_WORDS_OF_DATA * WORD_SIZE)
    for (let at = 0; at + WORD_SIZE <= end; at += WORD_SIZE) {
      this.dictionary.addRecent(wordAt(data, at))
    }
  }
}
