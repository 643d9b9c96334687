import { pushSize } from '#evm'

const SEMICOLON = 0x3b
const COLON = 0x3a
const MINUS = 0x2d
const ZERO = 0x30

/** Goes through code with its source map, in which an empty field repeats the one above it. */
export class SourceMapCursor {
  /** The position of the instruction. */
  counter = -1
  start = -1
  length = -1
  fileIndex = -1
  jump: 'i' | 'o' | '-' = '-'
  private readonly code: Uint8Array
  private readonly text: string
  private at = 0

  constructor(code: Uint8Array, sourceMap: string) {
    this.code = code
    this.text = `${sourceMap};`
  }

  get opcode(): number {
    return this.code[this.counter] ?? 0
  }

  /** Moves to the next instruction. Returns whether the map has one. */
  next(): boolean {
    const { text } = this
    if (this.at === text.length) return false
    this.counter += this.counter < 0 ? 1 : 1 + pushSize(this.opcode)
    for (let field = 0, last = COLON; last !== SEMICOLON; field++) {
      const first = this.at
      let value = 0
      for (last = text.charCodeAt(this.at++); last !== COLON && last !== SEMICOLON; ) {
        value = (value * 10 + last - ZERO) | 0
        last = text.charCodeAt(this.at++)
      }
      if (this.at === first + 1) continue
      if (text.charCodeAt(first) === MINUS) value = -1
      if (field === 0) this.start = value
      else if (field === 1) this.length = value
      else if (field === 2) this.fileIndex = value
      else if (field === 3) this.jump = text[first] as SourceMapCursor['jump']
    }
    return true
  }
}
