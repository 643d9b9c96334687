import { FRAME_HEADER_SIZE, STACK_SIZE } from '../src/engine/wasm/protocol'
import { WORD_SIZE } from './layout'
import { StateRecord } from './state/record'
import { Region } from './state/region'
import { Word } from './word'

/** A view of one call's header. The host's CoreFrame reads these fields by offset: keep their order. */
@unmanaged
export class Frame {
  gasLeft!: u64
  /** What the call or creation that the frame has just asked for may spend. */
  childGas!: u64
  /** While gas is paused, what every instruction starts with. Otherwise zero. */
  heldGas!: u64
  gasLimit!: u64
  refund!: i64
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
  /** Its offset in the region of return data. */
  returnDataAt!: u32
  isStatic!: u32
  /** The bytes that the frame hands over: return data, calldata or init code. */
  dataStart!: usize
  dataSize!: u32
  /** Where the output of a call goes. */
  outputStart!: usize
  outputSize!: u32
  /** What is left of the memory limit after the frames further out. */
  memoryLimit!: u32
  parent!: usize
  /** How many frames there are further out. A hook's own call may have any depth. */
  level!: u32
  depth!: i32
  /** The instruction that made it, while it is a plain call of which the host knows nothing. */
  plainOpcode!: u32
  /** For a plain call, the length of the journal and the count of logs at its start. */
  checkpoint!: u32
  logCount!: u32
  // These name records. The account is the one whose storage and balance it works on.
  accountId!: u32
  callerId!: u32
  codeAccountId!: u32
  codeId!: u32
  /** The account that it has just asked to call, and the one whose code that has (EIP-7702). */
  calleeId!: u32
  codeSourceId!: u32
  /** The translator's generation in which its code was last placed. */
  generation!: u32
  /** The opcodes that it started with. */
  revision!: i32

  @inline get address(): usize {
    return changetype<usize>(this)
  }

  @inline get account(): StateRecord {
    return StateRecord.at(this.accountId)
  }

  @inline get returnData(): usize {
    return Region.returnData.start + this.returnDataAt
  }

  @inline get recipient(): Word {
    return Word.at(this.address + 160)
  }

  @inline get caller(): Word {
    return Word.at(this.address + 192)
  }

  @inline get value(): Word {
    return Word.at(this.address + 224)
  }

  @inline get childValue(): Word {
    return Word.at(this.address + 256)
  }

  @inline get childSalt(): Word {
    return Word.at(this.address + 288)
  }

  /** Where the top of a full stack is. */
  @inline get stackLimit(): usize {
    return this.address + FRAME_HEADER_SIZE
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
