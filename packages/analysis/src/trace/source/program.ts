import { Opcode, pushSize } from '#evm'
import type { Declaration } from './declarations.ts'
import type { SourceFile } from './source-file.ts'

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

/** Joins code with its source map, in which an empty field repeats the one above it. */
export function readProgram(
  code: Uint8Array,
  sourceMap: string,
  fileAt: (index: number) => SourceFile | undefined,
): Program {
  const program: (Instruction | undefined)[] = new Array(code.length)
  const places = new Map<string, Place | undefined>()
  const placeOf = ([offset, length, index]: string[]): Place | undefined => {
    const key = `${offset}:${length}:${index}`
    if (!places.has(key)) {
      const [start, end] = [Number(offset), Number(offset) + Number(length)]
      const file = fileAt(Number(index))
      const declaration = file?.declarationAround(start, end)
      places.set(key, file && declaration && { file, declaration, start, end })
    }
    return places.get(key)
  }

  const fields = ['-1', '-1', '-1', '-']
  let label: Instruction | undefined
  let counter = 0
  for (const entry of sourceMap.split(';')) {
    for (const [index, field] of entry.split(':').entries()) if (field) fields[index] = field
    const opcode = code[counter] ?? 0
    const jump = opcode === Opcode.Jump ? (fields[3] as Instruction['jump']) : '-'
    const instruction = { opcode, place: placeOf(fields), jump, startsRevert: false }
    program[counter] = instruction
    if (opcode === Opcode.JumpDest) label = instruction
    if (opcode === Opcode.Revert && label) label.startsRevert = true
    if (BLOCK_ENDS.includes(opcode)) label = undefined
    counter += 1 + pushSize(opcode)
  }
  return program
}
