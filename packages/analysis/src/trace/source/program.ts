import { Opcode } from '#evm'
import type { Declaration } from './declarations.ts'
import type { SourceFile } from './source-file.ts'
import { SourceMapCursor } from './source-map.ts'

/** A range of source inside a function or modifier. */
export interface Place {
  readonly file: SourceFile
  readonly declaration: Declaration
  readonly start: number
  readonly end: number
}

export interface Instruction {
  readonly opcode: number
  /** Undefined for code that the compiler made up, such as its overflow checks. */
  readonly place: Place | undefined
  /** Whether it jumps into a function or out of one. */
  readonly jump: 'i' | 'o' | '-'
  /** For a JUMPDEST, whether it leads straight to a REVERT. */
  startsRevert: boolean
}

/** Bytecode's instructions, by program counter. */
export type Program = readonly (Instruction | undefined)[]

const BLOCK_ENDS: number[] = [
  Opcode.Stop,
  Opcode.Jump,
  Opcode.JumpI,
  Opcode.Return,
  Opcode.Revert,
  Opcode.Invalid,
]

/** Whether an instruction only arranges the stack. solc gives those to any statement nearby. */
export function isShuffle(opcode: number): boolean {
  return (
    opcode === Opcode.Pop ||
    opcode === Opcode.JumpDest ||
    (opcode >= Opcode.Push0 && opcode <= Opcode.Swap16)
  )
}

export function placeIn(file: SourceFile, { start, length }: SourceMapCursor): Place | undefined {
  const end = start + length
  const declaration = file.declarationAround(start, end)
  return declaration && { file, declaration, start, end }
}

/** Joins code with its source map. */
export function readProgram(
  code: Uint8Array,
  sourceMap: string,
  fileAt: (index: number) => SourceFile | undefined,
): Program {
  const program: (Instruction | undefined)[] = new Array(code.length)
  const places = new Map<string, Place | undefined>()
  const placeOf = (entry: SourceMapCursor): Place | undefined => {
    const key = `${entry.start}:${entry.length}:${entry.fileIndex}`
    if (!places.has(key)) {
      const file = fileAt(entry.fileIndex)
      places.set(key, file && placeIn(file, entry))
    }
    return places.get(key)
  }

  const entry = new SourceMapCursor(code, sourceMap)
  let label: Instruction | undefined
  while (entry.next()) {
    const { opcode, counter } = entry
    const place = placeOf(entry)
    const jump = opcode === Opcode.Jump ? entry.jump : '-'
    const instruction = { opcode, place, jump, startsRevert: false }
    program[counter] = instruction
    if (opcode === Opcode.JumpDest) label = instruction
    if (opcode === Opcode.Revert && label) label.startsRevert = true
    if (BLOCK_ENDS.includes(opcode)) label = undefined
  }
  return program
}
