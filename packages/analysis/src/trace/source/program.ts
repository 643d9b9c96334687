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

interface MapEntry {
  start: number
  length: number
  fileIndex: number
  jump: Instruction['jump']
}

/** Takes in the fields that are not empty. Returns whether the range may have changed. */
function update(entry: MapEntry, text: string): boolean {
  const fields = text.split(':')
  if (fields[0]) entry.start = Number(fields[0])
  if (fields[1]) entry.length = Number(fields[1])
  if (fields[2]) entry.fileIndex = Number(fields[2])
  if (fields[3]) entry.jump = fields[3] as Instruction['jump']
  return !text.startsWith(':::')
}

/** Joins code with its source map, in which an empty field repeats the one above it. */
export function readProgram(
  code: Uint8Array,
  sourceMap: string,
  fileAt: (index: number) => SourceFile | undefined,
): Program {
  const program: (Instruction | undefined)[] = new Array(code.length)
  const places = new Map<string, Place | undefined>()
  const placeOf = ({ start, length, fileIndex }: MapEntry): Place | undefined => {
    const key = `${start}:${length}:${fileIndex}`
    if (!places.has(key)) {
      const [file, end] = [fileAt(fileIndex), start + length]
      const declaration = file?.declarationAround(start, end)
      places.set(key, file && declaration && { file, declaration, start, end })
    }
    return places.get(key)
  }

  const entry: MapEntry = { start: -1, length: -1, fileIndex: -1, jump: '-' }
  let place: Place | undefined
  let label: Instruction | undefined
  let counter = 0
  for (const text of sourceMap.split(';')) {
    if (text !== '' && update(entry, text)) place = placeOf(entry)
    const opcode = code[counter] ?? 0
    const jump = opcode === Opcode.Jump ? entry.jump : '-'
    const instruction = { opcode, place, jump, startsRevert: false }
    program[counter] = instruction
    if (opcode === Opcode.JumpDest) label = instruction
    if (opcode === Opcode.Revert && label) label.startsRevert = true
    if (BLOCK_ENDS.includes(opcode)) label = undefined
    counter += 1 + pushSize(opcode)
  }
  return program
}
