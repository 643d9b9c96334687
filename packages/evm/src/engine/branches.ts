import {
  BRANCH_AWAITED,
  BRANCH_LOG_START,
  BRANCH_STATES_START,
  BRANCH_TAKEN,
  CODE_HEAD_SIZE,
  CODE_HEAD_START,
  FIRST_SIZE_BRANCH,
  JUMP_KEYS_START,
} from './branches-protocol.ts'
import type { CoreExports, Heap } from './wasm/module.ts'

/** The functions of assembly/branches.ts. */
interface BranchExports {
  resetBranches(isOn: boolean): void
  setBranchLogging(isOn: number): number
  countBranches(): number
  identifyCode(code: number, size: number): number
}

/** A conditional jump that has been reached. */
export interface Jump {
  /** What `Branches.identify` makes of its code. */
  code: number
  position: number
  /** The ways that it has gone, as two bits. */
  ways: number
}

/**
 * Which ways conditional jumps have gone. A branch is a number that stands for one way of one
 * jump, until the next `start`. Storing a value of another size counts as a branch too, since that
 * is how a state comes near an overflow. Call its methods between transactions.
 */
export class Branches {
  private readonly heap: Heap
  private readonly core: BranchExports
  private readonly forgetBlocks: () => void

  constructor(heap: Heap, core: CoreExports, forgetBlocks: () => void) {
    this.heap = heap
    this.core = core as CoreExports & BranchExports
    this.forgetBlocks = forgetBlocks
  }

  /** How many have been taken. */
  get count(): number {
    return this.core.countBranches()
  }

  start(): void {
    this.core.resetBranches(true)
    this.forgetBlocks()
  }

  /** Forgets them all, and lets code run at full speed again. */
  stop(): void {
    this.core.resetBranches(false)
    this.forgetBlocks()
  }

  /** No branch is added until the returned function is called. */
  pause(): () => void {
    const wasLogging = this.core.setBranchLogging(0)
    return () => void this.core.setBranchLogging(wasLogging)
  }

  /** Those that were first taken after `count` had that value. */
  since(count: number): number[] {
    return [...new Uint16Array(this.heap.memory.buffer, BRANCH_LOG_START, this.count).slice(count)]
  }

  isOfJump(branch: number): boolean {
    return branch < FIRST_SIZE_BRANCH
  }

  /** Whether its jump has gone the other way too. */
  isTurned(branch: number): boolean {
    return this.heap.bytes[BRANCH_STATES_START + (branch ^ 1)] !== 0
  }

  /** The function that it returns tells, once, whether these have all been taken again. */
  expect(branches: readonly number[]): () => boolean {
    for (const branch of branches) this.heap.bytes[BRANCH_STATES_START + branch] = BRANCH_AWAITED
    return () => {
      const { bytes } = this.heap
      const areTaken = branches.every((each) => bytes[BRANCH_STATES_START + each] === BRANCH_TAKEN)
      for (const branch of branches) bytes[BRANCH_STATES_START + branch] = BRANCH_TAKEN
      return areTaken
    }
  }

  /** In the order that they were first reached. */
  jumps(): Jump[] {
    const { words } = this.heap
    const jumps = new Map<number, Jump>()
    for (const branch of this.since(0)) {
      if (!this.isOfJump(branch)) continue
      const key = JUMP_KEYS_START / 4 + (branch & ~1)
      const jump = jumps.get(key) ?? { code: words[key]!, position: words[key + 1]!, ways: 0 }
      jump.ways |= 1 << (branch & 1)
      jumps.set(key, jump)
    }
    return [...jumps.values()]
  }

  /** The same for all deployments of a contract, and on every thread. */
  identify(code: Uint8Array): number {
    this.heap.bytes.set(code.subarray(0, CODE_HEAD_SIZE), CODE_HEAD_START)
    return this.core.identifyCode(CODE_HEAD_START, code.length)
  }
}
