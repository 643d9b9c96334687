import { FRAME_HEADER_SIZE, STACK_SIZE } from '../src/engine/wasm/protocol'
import { WORD_SIZE } from './layout'
import { Word } from './word'

/** A view of one call's header. The host's CoreFrame reads these fields by offset: keep their order. */
@unmanaged
export class Frame {
  gasLeft!: u64
  /** What the call or creation that the frame has just asked for may spend. */
  childGas!: u64
  programCounter!: u32
  stackTop!: usize
  code!: usize
  codeSize!: u32
  /** For each position in the code, its block if one is made, plus 1 if it is a JUMPDEST. */
  blockTable!: usize
  callData!: usize
  callDataSize!: u32
  memorySize!: u32
  returnDataSize!: u32
  isStatic!: u32
  /** The bytes that the frame hands over: return data, calldata or init code. */
  dataStart!: usize
  dataSize!: u32
  /** Where the output of a call goes. */
  outputStart!: usize
  outputSize!: u32
  /** What is left of the memory limit after the frames further out. */
  memoryLimit!: u32
  initCodeSizeLimit!: u32
  /** While gas is paused, what every instruction starts with. Otherwise zero. */
  heldGas!: u64

  @inline get recipient(): Word {
    return Word.at(changetype<usize>(this) + 96)
  }

  @inline get caller(): Word {
    return Word.at(changetype<usize>(this) + 128)
  }

  @inline get value(): Word {
    return Word.at(changetype<usize>(this) + 160)
  }

  @inline get childValue(): Word {
    return Word.at(changetype<usize>(this) + 192)
  }

  @inline get childSalt(): Word {
    return Word.at(changetype<usize>(this) + 224)
  }

  /** Where the top of a full stack is. */
  @inline get stackLimit(): usize {
    return changetype<usize>(this) + FRAME_HEADER_SIZE
  }

  /** Where the top of an empty stack is, and where EVM memory starts. */
  @inline get stackBase(): usize {
    return this.stackLimit + STACK_SIZE
  }

  @inline get top(): Word {
    return Word.at(this.stackTop)
  }

  @inline drop(count: u32): void {
    this.stackTop += count * WORD_SIZE
  }

  /** Adds a slot to the stack and returns it. */
  @inline push(): Word {
    this.stackTop -= WORD_SIZE
    return this.top
  }

  /** False, with nothing taken, if the frame cannot pay. */
  @inline pay(cost: u64): bool {
    if (cost > this.gasLeft) return false
    this.gasLeft -= cost
    return true
  }

  /** The address of an offset in EVM memory that has been paid for. */
  @inline memoryAt(offset: Word): usize {
    return this.stackBase + usize(offset.limb0)
  }

  /** Whether the word at `offset` is within the memory that has been paid for. */
  @inline hasWordAt(offset: Word): bool {
    return offset.fitsIn(32) && offset.limb0 + WORD_SIZE <= u64(this.memorySize)
  }

  @inline tableEntry(position: u32): usize {
    return this.blockTable + (position << 2)
  }

  @inline isJumpDestination(position: u64): bool {
    return position < u64(this.codeSize) && (load<u32>(this.tableEntry(u32(position))) & 1) !== 0
  }
}
