import { Frame } from './frame'
import { WORD_SIZE } from './layout'
import { Word } from './word'

export const INSTRUCTION_SIZE: usize = 12

/** A flag that is also the bytes to pop. */
const POPS_INPUT: u8 = u8(WORD_SIZE)
const IS_NEGATED: u8 = 1
/** An input is an offset in the stack below this, and the address of a constant from here on. */
const STACK_REACH: u32 = 16 * WORD_SIZE

/** One step of a block: an opcode, or several fused into one. */
@unmanaged
export class Instruction {
  op!: u8
  flags!: u8
  /** The gas that the block has prepaid for the instructions after this one. */
  prepaid!: u16
  operand!: u32
  /** Where its last opcode is in the code, or where a Goto goes. An Observe has its own use for it. */
  position!: u32

  @inline static at(address: usize): Instruction {
    return changetype<Instruction>(address)
  }

  @inline get next(): Instruction {
    return Instruction.at(changetype<usize>(this) + INSTRUCTION_SIZE)
  }

  @inline get previous(): Instruction {
    return Instruction.at(changetype<usize>(this) - INSTRUCTION_SIZE)
  }

  @inline start(op: i32, operand: u32, position: u32): void {
    this.op = u8(op)
    this.flags = POPS_INPUT
    this.operand = operand
    this.position = position
  }

  @inline set(other: Instruction): void {
    store<u64>(changetype<usize>(this), load<u64>(changetype<usize>(other)))
    this.position = other.position
  }

  /** Its first input: the top of the stack, unless it has been fused with a DUP or a PUSH. */
  @inline input(top: Word): Word {
    return Word.at(usize(this.operand) + select<usize>(top.address, 0, this.operand < STACK_REACH))
  }

  /** The top of the stack once the first input is taken. */
  @inline rest(top: Word): Word {
    return Word.at(top.address + (this.flags & POPS_INPUT))
  }

  @inline get popsInput(): bool {
    return (this.flags & POPS_INPUT) !== 0
  }

  @inline get hasConstantInput(): bool {
    return this.operand >= STACK_REACH
  }

  @inline readInputAt(place: u32): void {
    this.operand = place
    this.flags &= ~POPS_INPUT
  }

  @inline takeInputOf(other: Instruction): void {
    if (!other.popsInput) this.readInputAt(other.operand)
  }

  /** Whether a branch is taken when its condition does not hold. */
  @inline get isNegated(): bool {
    return (this.flags & IS_NEGATED) !== 0
  }

  @inline negate(): void {
    this.flags ^= IS_NEGATED
  }
}

/**
 * A run of instructions with one entrance, which follows this header. Fixed gas costs are paid and
 * the stack is checked once, on entry. A branch that leaves early gets the unused gas back.
 */
@unmanaged
export class Block {
  gas!: u32
  /** The bytes of stack that it reads below the top. */
  stackNeeded!: u32
  /** The bytes of stack that it may add. */
  stackGrowth!: u32

  @inline static at(address: usize): Block {
    return changetype<Block>(address)
  }

  @inline get first(): Instruction {
    return Instruction.at(changetype<usize>(this) + offsetof<Block>())
  }

  /** Whether it can run on the stack that ends at `top`, with no underflow or overflow. */
  @inline fits(frame: Frame, top: Word): bool {
    return (
      top.address + this.stackNeeded <= frame.stackBase &&
      top.address - this.stackGrowth >= frame.stackLimit
    )
  }
}
