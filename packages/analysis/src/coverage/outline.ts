import { lineFinder, type Token, tokenize } from '#compiler'
import { markerLiteral } from '#evm'

/** The hits of a marker, less those of another. */
export interface Count {
  readonly marker: number
  readonly less?: number
}

export interface Item extends Count {
  readonly line: number
}

/** What coverage counts in one source. */
export interface Outline {
  readonly functions: (Item & { readonly name: string })[]
  readonly statements: Item[]
  /** A `catch` or a `case`, which has a line of its own but is no statement. */
  readonly clauses: Item[]
  readonly branches: { readonly line: number; readonly ways: Count[] }[]
  /** For each marker, the first token of the declaration that holds it. */
  readonly owners: number[]
}

/** Adds markers to a source, and keeps the outline of what they stand for. */
export class Marking {
  readonly outline: Outline = {
    functions: [],
    statements: [],
    clauses: [],
    branches: [],
    owners: [],
  }
  readonly tokens: readonly Token[]
  readonly group: number
  /** The first token of the declaration that is being marked. */
  owner = 0
  private readonly text: string
  private readonly lineAt: (offset: number) => number
  private readonly insertions: { offset: number; text: string }[] = []

  constructor(text: string, group: number) {
    this.text = text
    this.group = group
    this.tokens = tokenize(text)
    this.lineAt = lineFinder(text)
  }

  word(index: number): string | undefined {
    return this.tokens[index]?.text
  }

  /** The index of the bracket that closes this one. */
  closer(index: number): number {
    return (this.tokens[index] as Token).closer
  }

  line(index: number): number {
    return this.lineAt((this.tokens[index] as Token).start)
  }

  newMarker(): number {
    return this.outline.owners.push(this.owner) - 1
  }

  /** A test that is never true, which the optimizer cannot know and a `pure` function may make. */
  yul(marker: number): string {
    return `if eq(calldatasize(),${markerLiteral(this.group, marker)}){invalid()}`
  }

  solidity(marker: number): string {
    return `assembly{${this.yul(marker)}}`
  }

  /** The same as an expression, which is false. */
  expression(marker: number): string {
    const literal = markerLiteral(this.group, marker)
    const isShadowed = this.tokens.some(({ text }) => text === 'msg')
    return isShadowed ? `uint(${literal})==0` : `msg.data.length==${literal}`
  }

  /** Text for one place comes out in the order in which it was given, so give it in source order. */
  before(index: number, text: string): void {
    this.insertions.push({ offset: (this.tokens[index] as Token).start, text })
  }

  after(index: number, text: string): void {
    this.insertions.push({ offset: (this.tokens[index] as Token).end, text })
  }

  /** Every line stays where it was. */
  markedText(): string {
    let done = 0
    const parts = this.insertions
      .toSorted((left, right) => left.offset - right.offset)
      .map(({ offset, text }) => {
        const passed = this.text.slice(done, offset)
        done = offset
        return `${passed} ${text} `
      })
    return parts.join('') + this.text.slice(done)
  }
}
