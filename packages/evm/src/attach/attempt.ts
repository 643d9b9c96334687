import { StateMiss } from '../world.ts'

/**
 * One run of a hook or handler over asynchronous state: what it has read, and the writes that wait
 * to be made. It is tried again after each value that it had to load.
 */
export class Attempt {
  /** Set once it has let the engine run, and so has changes that only a revert can undo. */
  hasCheckpoint = false
  /** What was loaded after no nested call, after one, and so on. It lasts from try to try. */
  private readonly loaded: Map<string, unknown>[] = []
  private stage = 0
  private readonly written = new Map<string, unknown>()
  private waiting: (() => Promise<void>)[] = []

  /** `readNow` takes the place of `load`. */
  read<Value>(key: string, load: () => Promise<Value>, readNow?: () => Value): Value {
    if (this.written.has(key)) return this.written.get(key) as Value
    if (readNow) return readNow()
    this.loaded[this.stage] ??= new Map()
    const loaded = this.loaded[this.stage]!
    if (loaded.has(key)) return loaded.get(key) as Value
    throw new StateMiss(
      key,
      load().then((value) => void loaded.set(key, value)),
    )
  }

  write(key: string, value: unknown, apply: () => Promise<void>): void {
    this.written.set(key, value)
    this.waiting.push(apply)
  }

  /** Makes the waiting writes. What was read before no longer counts. */
  async flush(): Promise<void> {
    for (const apply of this.waiting.splice(0)) await apply()
    this.written.clear()
    this.stage++
  }

  startOver(): void {
    this.hasCheckpoint = false
    this.stage = 0
    this.written.clear()
    this.waiting = []
  }
}
