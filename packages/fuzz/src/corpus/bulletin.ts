const CAPACITY = 1 << 24

// The cells at its start. Each message follows as its length, and then its JSON.
const END = 0
const FINISHED_PARTS = 1
const DEADLINE_AT = 8
const HEADER_SIZE = 16

/** Where the parts of one campaign leave messages for each other, on whichever threads they run. */
export class Bulletin<Message> {
  private readonly cells: Int32Array
  private readonly bytes: Buffer
  private readonly deadline: BigInt64Array
  private readUpTo = HEADER_SIZE

  /** Pages that are never written cost nothing. */
  static allocate(): SharedArrayBuffer {
    return new SharedArrayBuffer(CAPACITY)
  }

  constructor(memory: SharedArrayBuffer) {
    this.cells = new Int32Array(memory)
    this.bytes = Buffer.from(memory)
    this.deadline = new BigInt64Array(memory, DEADLINE_AT, 1)
  }

  /** Returns false if there is no more room. */
  post(message: Message): boolean {
    const text = Buffer.from(JSON.stringify(message))
    if (Atomics.load(this.cells, END) > CAPACITY) return false
    const at = HEADER_SIZE + Atomics.add(this.cells, END, sizeOf(text.length))
    if (at + sizeOf(text.length) > CAPACITY) return false
    this.bytes.set(text, at + 4)
    Atomics.store(this.cells, at / 4, text.length)
    return true
  }

  /** What any part has posted since this one last asked, in the same order for all. */
  read(): Message[] {
    const messages: Message[] = []
    while (this.readUpTo < CAPACITY) {
      const at = this.readUpTo
      const length = Atomics.load(this.cells, at / 4)
      if (length === 0) break
      messages.push(JSON.parse(this.bytes.toString('utf8', at + 4, at + 4 + length)))
      this.readUpTo += sizeOf(length)
    }
    return messages
  }

  /** The first part to ask starts the clock. Returns the milliseconds that are left. */
  timeLeft(milliseconds: number): number {
    const now = Date.now()
    const proposed = BigInt(now + milliseconds)
    return Number(Atomics.compareExchange(this.deadline, 0, 0n, proposed) || proposed) - now
  }

  /** Leaves no time for any part. */
  endTime(): void {
    Atomics.store(this.deadline, 0, -1n)
  }

  get hasEnded(): boolean {
    return Atomics.load(this.deadline, 0) < 0n
  }

  /** Returns how many parts have finished, this one included. */
  finishPart(): number {
    return Atomics.add(this.cells, FINISHED_PARTS, 1) + 1
  }
}

function sizeOf(length: number): number {
  return 4 + Math.ceil(length / 4) * 4
}
