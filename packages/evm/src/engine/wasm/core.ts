import { HARDFORKS, type Hardfork } from '../../hardfork.ts'
import { type Code, MAX_CODE_SIZE } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import { loadingOf } from '../../world.ts'
import { Opcode } from '../opcodes.ts'
import { CoreFrame, LEVEL } from './frame.ts'
import { type CoreExports, type Heap, instantiateCore } from './module.ts'
import {
  CODE_PADDING,
  CODE_START,
  EXIT_BLOCKS_FULL,
  HASHES_START,
  RUNNING_FRAME,
} from './protocol.ts'

/** BLOCKHASH has paid this by the time of a miss, and will pay it again. */
const BLOCK_HASH_GAS = 20n

const MAX_KEPT_CODE = 4 << 20

function paddedSize(code: Code): number {
  return (code.bytes.length + CODE_PADDING + 31) & ~31
}

/** An instance of the WebAssembly core, with its frames and the code that has been placed for them. */
export class Core {
  readonly exports: CoreExports
  private readonly heap: Heap
  private readonly store: Store
  /** By level. */
  private readonly frames: CoreFrame[] = []
  private readonly placed = new Map<Code, number>()
  private placedEnd = CODE_START
  /** What the placed code has been translated for. */
  private placedRevision = -1

  constructor(store: Store, host: WebAssembly.ModuleImports) {
    this.heap = store.heap
    this.store = store
    const placeCode = (): void => this.placeCode(this.frame!)
    this.exports = instantiateCore(this.heap, { ...store.imports(), ...host, placeCode })
  }

  setHardforks(present: Hardfork, first: Hardfork, state: Hardfork): void {
    this.exports.setRevisions(
      HARDFORKS.indexOf(present),
      HARDFORKS.indexOf(first),
      HARDFORKS.indexOf(state),
    )
  }

  /** The address of the innermost open frame, or zero. Setting it closes those further in. */
  get running(): number {
    return this.heap.words[RUNNING_FRAME >> 2]!
  }

  set running(start: number) {
    this.heap.words[RUNNING_FRAME >> 2] = start
  }

  /** The innermost open frame. */
  get frame(): CoreFrame | undefined {
    const { words } = this.heap
    const cell = words[RUNNING_FRAME >> 2]! >> 2
    if (cell === 0) return undefined
    const level = words[cell + LEVEL]!
    while (this.frames.length <= level) this.frames.push(new CoreFrame(this.store, this.exports))
    const frame = this.frames[level]!
    frame.cell = cell
    return frame
  }

  /**
   * Runs until the host is needed, and returns the opcode or reason that the innermost frame has
   * stopped with. A promise means that a fork must fetch something, and then it can run again.
   */
  run(isStepping: boolean): number | Promise<void> {
    for (;;) {
      try {
        const exit = this.exports.run(isStepping)
        if (exit !== EXIT_BLOCKS_FULL) return exit
      } catch (error) {
        const loading = loadingOf(error)
        const frame = this.frame!
        if (frame.opcode === Opcode.BlockHash) frame.gasLeft += BLOCK_HASH_GAS
        return loading
      }
      this.discardCode()
    }
  }

  /** Frames that are open place their code again when they next run. */
  discardCode(): void {
    this.placed.clear()
    this.placedEnd = CODE_START
    this.exports.discardBlocks(this.placedRevision)
  }

  /** Keeps the code of earlier suites from filling its region, whose pages would stay in use. */
  trimCode(): void {
    if (this.placedEnd - CODE_START > MAX_KEPT_CODE) this.discardCode()
  }

  private placeCode(frame: CoreFrame): void {
    if (frame.revision !== this.placedRevision) {
      this.placedRevision = frame.revision
      this.discardCode()
    }
    const code = frame.runningCode
    const start = this.placed.get(code) ?? this.place(code)
    frame.pointAtCode(start, start + paddedSize(code))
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
