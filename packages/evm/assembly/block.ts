import { Frame } from './frame'
import { Word } from './word'

export const INSTRUCTION_SIZE: usize = 12

/** One step of a block: an opcode, or several fused into one. */
@unmanaged
export class Instruction {
  op!: u16
  /** The gas that the block has prepaid for the instructions after this one. */
  prepaid!: u16
  operand!: u32
  /** Where its last opcode is in the code. */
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
