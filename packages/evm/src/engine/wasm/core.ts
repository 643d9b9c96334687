import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import { type Code, MAX_CODE_SIZE } from '../../state/code.ts'
import { loadingOf } from '../../world.ts'
import { Opcode } from '../opcodes.ts'
import type { CoreFrame } from './frame.ts'
import { type CoreExports, type Heap, instantiateCore } from './module.ts'
import {
  CODE_PADDING,
  CODE_START,
  EXIT_BLOCKS_FULL,
  HASHES_START,
  REVISION_BERLIN,
  REVISION_CANCUN,
  REVISION_ISTANBUL,
  REVISION_LONDON,
  REVISION_OSAKA,
  REVISION_SHANGHAI,
} from './protocol.ts'

/** The instructions that read state and have a fixed cost, which they would otherwise pay twice. */
const PAID_BEFORE_A_MISS: Readonly<Record<number, bigint>> = {
  [Opcode.BlockHash]: 20n,
  [Opcode.SelfDestruct]: 5000n,
}

function revisionOf(hardfork: Hardfork): number {
  if (isAtLeast(hardfork, 'osaka')) return REVISION_OSAKA
  if (isAtLeast(hardfork, 'cancun')) return REVISION_CANCUN
  if (isAtLeast(hardfork, 'shanghai')) return REVISION_SHANGHAI
  if (isAtLeast(hardfork, 'london')) return REVISION_LONDON
  return hardfork === 'berlin' ? REVISION_BERLIN : REVISION_ISTANBUL
}

function paddedSize(code: Code): number {
  return (code.bytes.length + CODE_PADDING + 31) & ~31
}

/** An instance of the WebAssembly core, and the code that has been placed in its memory. */
export class Core {
  readonly exports: CoreExports
  private readonly heap: Heap
  private readonly placed = new Map<Code, number>()
  private placedEnd = CODE_START
  /** Rises whenever placed code and its translation are thrown away. */
  private generation = 0
  /** What new frames get. */
  private revision = -1
  /** What the placed code has been translated for. */
  private placedRevision = -1

  constructor(heap: Heap, host: WebAssembly.ModuleImports) {
    this.heap = heap
    this.exports = instantiateCore(heap, host)
  }

  set hardfork(hardfork: Hardfork) {
    this.revision = revisionOf(hardfork)
  }

  /** Runs a frame until it needs the host, and returns the opcode or reason that it stopped with.
   * A promise means that a fork must fetch something, and then the frame can run again. */
  run(frame: CoreFrame, isStepping: boolean): number | Promise<void> {
    // As in forge, a frame that is open keeps its opcodes when a cheatcode changes the hardfork.
    if (frame.generation < 0) frame.revision = this.revision
    if (frame.revision !== this.placedRevision) {
      this.placedRevision = frame.revision
      this.discardCode()
    }
    for (;;) {
      if (frame.generation !== this.generation) {
        const code = frame.runningCode
        const start = this.placed.get(code) ?? this.place(code)
        frame.pointAtCode(start, start + paddedSize(code), this.generation)
      }
      try {
        const exit = this.exports.run(frame.start, isStepping)
        if (exit !== EXIT_BLOCKS_FULL) return exit
      } catch (error) {
        const loading = loadingOf(error)
        frame.gasLeft += PAID_BEFORE_A_MISS[frame.opcode] ?? 0n
        return loading
      }
      this.discardCode()
    }
  }

  /** Frames that are open place their code again when they next run. */
  discardCode(): void {
    this.placed.clear()
    this.placedEnd = CODE_START
    this.generation++
    this.exports.discardBlocks(this.placedRevision)
  }

  /** Code is followed by zeros, and then by its block table of four bytes for each position. */
  private place(code: Code): number {
    const { length } = code.bytes
    if (length > MAX_CODE_SIZE) {
      const error = new RangeError(
        `cannot run ${length} bytes of code: the limit is ${MAX_CODE_SIZE}. Use less, or --engine reference.`,
      )
      // Where the engine noticed tells nothing.
      throw Object.assign(error, { stack: String(error) })
    }
    const size = paddedSize(code)
    if (this.placedEnd + size * 5 > HASHES_START) this.discardCode()
    const start = this.placedEnd
    this.placedEnd += size * 5
    this.heap.bytes.set(code.bytes, start)
    this.heap.bytes.fill(0, start + length, start + size)
    this.exports.markJumpDestinations(start, length, start + size, size * 4)
    this.placed.set(code, start)
    return start
  }
}
