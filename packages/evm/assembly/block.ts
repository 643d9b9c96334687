import { Frame } from './frame'
import { STACK_REACH } from './layout'
import { Word } from './word'

export const INSTRUCTION_SIZE: usize = 20
export const MOVE_SIZE: u32 = 8

// The flags of instructions.
/** A branch is taken when its condition does not hold. */
export const IS_NEGATED: u8 = 1
/** A branch has the first of its two numbers from branches.ts as its detail. */
export const IS_NUMBERED: u8 = 2
/** Coverage has yet to see it go on to the next instruction, or leave. */
export const UNSEEN_STAY: u8 = 4
export const UNSEEN_EXIT: u8 = 8

/** A place is an offset from the top of the stack below STACK_REACH, and an address from there on. */
export function wordIn(place: i32, top: Word): Word {
  return Word.at(usize(place) + select<usize>(top.address, 0, place < STACK_REACH))
}

/**
 * One step of a block. It names the places of its inputs and its result, so what only moves words
 * about needs no instruction. `top` stays where it was at the block's start, or after the last exit.
 */
@unmanaged
export class Instruction {
  op!: u8
  flags!: u8
  /** The gas that the block has prepaid for the instructions after this one. */
  prepaid!: u16
  first!: i32
  second!: i32
  /** One that can leave the loop has its exit here, and an Observe what it observes. */
  result!: i32
  /** A third input, its own position in the code, or what its op says. */
  detail!: u32

  @inline static at(address: usize): Instruction {
    return changetype<Instruction>(address)
  }

  @inline get next(): Instruction {
    return Instruction.at(changetype<usize>(this) + INSTRUCTION_SIZE)
  }

  @inline get previous(): Instruction {
    return Instruction.at(changetype<usize>(this) - INSTRUCTION_SIZE)
  }

  @inline get exit(): Exit {
    return changetype<Exit>(this.result)
  }

  @inline has(flags: u8): bool {
    return (this.flags & flags) !== 0
  }
}

/** How to leave the opcode loop with every word in its own slot of the stack. Its moves follow it. */
@unmanaged
export class Exit {
  /** Where it goes, or has last gone, if it is that of a jump. */
  position!: u32
  /** What it adds to the address of the top. */
  shift!: i16
  moveCount!: u16
  /** The address of the block that it has last led to, or zero. The block table is slow to read. */
  link!: usize

  @inline get moves(): usize {
    return changetype<usize>(this) + offsetof<Exit>()
  }

  @inline setMove(index: u32, to: i32, from: i32): void {
    store<i32>(this.moves + index * MOVE_SIZE, to)
    store<i32>(this.moves + index * MOVE_SIZE, from, 4)
  }

  /** Returns the new top. */
  @inline take(top: Word): Word {
    const end = this.moves + u32(this.moveCount) * MOVE_SIZE
    for (let move = this.moves; move !== end; move += MOVE_SIZE) {
      wordIn(load<i32>(move), top).set(wordIn(load<i32>(move, 4), top))
    }
    return Word.at(top.address + usize(i32(this.shift)))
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
