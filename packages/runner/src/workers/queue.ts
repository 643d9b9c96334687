/** Hands each job to exactly one thread, with no message between the threads. */
export class Queue<Job> {
  /** A worker makes a queue of its own from this and a copy of the jobs. */
  readonly memory: SharedArrayBuffer
  private readonly taken: Int32Array
  private readonly jobs: readonly Job[]

  constructor(jobs: readonly Job[], memory = new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)) {
    this.jobs = jobs
    this.memory = memory
    this.taken = new Int32Array(memory)
  }

  get remaining(): number {
    return Math.max(0, this.jobs.length - Atomics.load(this.taken, 0))
  }

  /** Takes one job after another, each only when it is asked for. */
  *[Symbol.iterator](): Iterator<Job> {
    for (;;) {
      const job = this.jobs[Atomics.add(this.taken, 0, 1)]
      if (job === undefined) return
      yield job
    }
  }
}
