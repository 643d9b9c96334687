import { crc32 } from 'node:zlib'

const MOST_ENDPOINTS = 256

/** The block that counts as the latest at each endpoint, agreed between the threads of one run. */
export class Heads {
  /** Give it to a worker, which makes its own Heads over it. */
  readonly memory: SharedArrayBuffer
  /** Pairs of a URL's checksum and its block number, each plus one, so that zero means free. */
  private readonly cells: BigUint64Array

  constructor(memory = new SharedArrayBuffer(MOST_ENDPOINTS * 16)) {
    this.memory = memory
    this.cells = new BigUint64Array(memory)
  }

  get(url: string): bigint | undefined {
    const stored = Atomics.load(this.cells, this.cellOf(url))
    return stored === 0n ? undefined : stored - 1n
  }

  /** The first number that any thread offers is the one that all of them get. */
  agree(url: string, number: bigint): bigint {
    Atomics.compareExchange(this.cells, this.cellOf(url), 0n, number + 1n)
    return this.get(url) ?? number
  }

  private cellOf(url: string): number {
    const key = BigInt(crc32(url)) + 1n
    for (let cell = 0; cell < this.cells.length; cell += 2) {
      const found = Atomics.compareExchange(this.cells, cell, 0n, key)
      if (found === 0n || found === key) return cell + 1
    }
    throw new RangeError(
      `one run can fork at most ${MOST_ENDPOINTS} endpoints without a block number`,
    )
  }
}
