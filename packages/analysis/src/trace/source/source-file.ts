import { Buffer } from 'node:buffer'
import { lineFinder, type Token, tokenize } from '#compiler'
import { type Declaration, findDeclarations } from './declarations.ts'

/** A source as source maps see it: every offset counts bytes of UTF-8. */
export class SourceFile {
  readonly name: string
  /** One character for each byte. */
  private readonly bytes: string
  private readonly tokens: readonly Token[]
  private readonly declarations: readonly Declaration[]
  private readonly lineAt: (offset: number) => number
  private readonly words = new Map<Declaration, Map<string, number[]>>()

  constructor(name: string, text: string) {
    this.name = name
    this.bytes = Buffer.from(text).toString('latin1')
    this.tokens = tokenize(this.bytes)
    this.declarations = findDeclarations(this.tokens)
    this.lineAt = lineFinder(this.bytes)
  }

  declarationAround(start: number, end: number): Declaration | undefined {
    return this.declarations.find((one) => one.start <= start && end <= one.end)
  }

  /** The offsets at which a declaration uses a name, its own header's first word aside. */
  mentions(declaration: Declaration, name: string): readonly number[] {
    let words = this.words.get(declaration)
    if (!words) {
      words = new Map()
      const last = (this.tokens[declaration.bodyToken] as Token).closer
      for (const { text, start } of this.tokens.slice(declaration.firstToken + 2, last)) {
        const word = text.slice(text.lastIndexOf('.') + 1)
        words.set(word, [...(words.get(word) ?? []), start])
      }
      this.words.set(declaration, words)
    }
    return words.get(name) ?? []
  }

  text(start: number, end: number): string {
    return Buffer.from(this.bytes.slice(start, end), 'latin1').toString()
  }

  /** Widens a range to the semicolons or braces on either side, and leaves out the blanks. */
  statementAround(start: number, end: number): { start: number; end: number } {
    const { tokens } = this
    const isBoundary = (token?: Token): boolean => !token || ';{}'.includes(token.text)
    let first = tokens.findIndex((token) => token.end > start)
    let last = first
    while (!isBoundary(tokens[first - 1])) first--
    while ((tokens[last] as Token).end < end || !isBoundary(tokens[last + 1])) last++
    return { start: (tokens[first] as Token).start, end: (tokens[last] as Token).end }
  }

  /** The offset at which a range of some file occurs in this one, between `from` and `to`. */
  find(
    file: SourceFile,
    range: { start: number; end: number },
    from: number,
    to: number,
  ): number | undefined {
    const index = this.bytes.slice(from, to).indexOf(file.bytes.slice(range.start, range.end))
    return index < 0 ? undefined : from + index
  }

  /** The line and column count from 1, and the column in characters. */
  position(offset: number): { line: number; column: number; text: string } {
    const lineStart = this.bytes.lastIndexOf('\n', offset) + 1
    const lineEnd = this.bytes.indexOf('\n', offset)
    return {
      line: this.lineAt(offset),
      column: this.text(lineStart, offset).length + 1,
      text: this.text(lineStart, lineEnd < 0 ? this.bytes.length : lineEnd),
    }
  }
}
