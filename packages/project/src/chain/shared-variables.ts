import { Buffer } from 'node:buffer'
import { CheatError } from '#cheatcodes'

const MAX_MEBIBYTES = 16
const [LOCK, VERSION, SIZE] = [0, 1, 2]
const HEADER_SIZE = 12

/** Pages that are never written to cost nothing. */
export function allocateVariables(): SharedArrayBuffer {
  return new SharedArrayBuffer(HEADER_SIZE + (MAX_MEBIBYTES << 20))
}

/**
 * Environment variables, where what one thread sets is seen by all that share `memory`. Those of
 * the process stay as they are, so a test cannot reach the programs that cheatvm starts.
 */
export class SharedVariables extends Map<string, string> {
  private readonly header: Int32Array
  /** The variables that have been set, as JSON. */
  private readonly shared: Buffer
  private changes: [string, string][] = []
  private version = 0

  constructor(initial: Iterable<[string, string]>, memory: SharedArrayBuffer) {
    super()
    this.header = new Int32Array(memory, 0, HEADER_SIZE / 4)
    this.shared = Buffer.from(memory, HEADER_SIZE)
    for (const [name, value] of initial) super.set(name, value)
  }

  override get(name: string): string | undefined {
    this.refresh()
    return super.get(name)
  }

  override [Symbol.iterator](): MapIterator<[string, string]> {
    this.refresh()
    return this.entries()
  }

  override set(name: string, value: string): this {
    this.locked(() => {
      const text = JSON.stringify([...new Map(this.changes).set(name, value)])
      if (Buffer.byteLength(text) > this.shared.length)
        throw new CheatError(`the variables that are set exceed the limit of ${MAX_MEBIBYTES} MiB`)
      this.header[SIZE] = this.shared.write(text)
      Atomics.add(this.header, VERSION, 1)
    })
    return this
  }

  private refresh(): void {
    if (Atomics.load(this.header, VERSION) !== this.version) this.locked(() => {})
  }

  /** Takes up all changes so far, and keeps other threads out during `work`. */
  private locked(work: () => void): void {
    const { header } = this
    while (Atomics.exchange(header, LOCK, 1) === 1) Atomics.wait(header, LOCK, 1, 1)
    try {
      if (header[VERSION] !== this.version) {
        this.version = header[VERSION] as number
        this.changes = JSON.parse(this.shared.toString('utf8', 0, header[SIZE]))
        for (const [name, value] of this.changes) super.set(name, value)
      }
      work()
    } finally {
      Atomics.store(header, LOCK, 0)
    }
  }
}
