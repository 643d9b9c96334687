// forge's JSONPath is that of the jsonpath_lib crate, which predates RFC 9535 and departs from it:
// keys need no quotes, an index clamps, and whatever follows a complete path is ignored.

import { Buffer } from 'node:buffer'
import { CheatError } from '../../../cheat-error.ts'
import { quote } from '../../../format/values.ts'
import { MAX_NESTING } from '../limits.ts'

type Selector =
  | { kind: 'all' }
  | { kind: 'keys'; keys: string[] }
  | { kind: 'index'; index: number }
  | { kind: 'indexes'; indexes: number[] }
  | { kind: 'range'; from: number | undefined; to: number | undefined; stride: number }
  | { kind: 'filter'; condition: Condition }

/** A recursive step, written `..`, applies at every depth. */
export type Step = Selector & { isRecursive: boolean }

export type Operand =
  | { kind: 'literal'; value: string | number | boolean }
  | { kind: 'relative' | 'absolute'; steps: Step[] }

const COMPARISONS = ['==', '!=', '<', '<=', '>', '>='] as const
export type Comparison = (typeof COMPARISONS)[number]

export type Condition =
  | { kind: 'exists'; steps: Step[] }
  | { kind: 'compare'; comparison: Comparison; left: Operand; right: Operand }
  | { kind: '&&' | '||'; left: Condition; right: Condition }

const WORD_END = String.raw`.*[\]()@?,:<>=&|!\s`
const TOKEN = new RegExp(
  [
    String.raw`(?<word>\$[^${WORD_END}]+|[^$'"${WORD_END}][^$${WORD_END}]*)`,
    String.raw`(?<quoted>'(?:[^']*\\')?[^']*'|"(?:[^"]*\\")?[^"]*")`,
    String.raw`(?<space>\s+)`,
    String.raw`[=!<>]=|&&|\|\||[$.*[\]()@?,:<>]`,
  ].join('|'),
  'guy',
)

interface Token {
  /** `word`, `quoted`, `space`, or the symbol itself. */
  kind: string
  text: string
  start: number
}

/** forge ignores a `..` before these. */
function isList(selector: Selector): boolean {
  if (selector.kind === 'keys') return selector.keys.length > 1
  return selector.kind === 'indexes' || selector.kind === 'range'
}

class PathParser {
  private readonly path: string
  private readonly tokens: Token[]
  private next = 0

  constructor(path: string) {
    this.path = path
    this.tokens = Array.from(path.matchAll(TOKEN), ({ 0: text, index, groups = {} }) => ({
      kind: Object.keys(groups).find((name) => groups[name] !== undefined) ?? text,
      text,
      start: index,
    }))
  }

  absolutePath(depth: number): Step[] {
    this.expect('$')
    return this.steps(depth)
  }

  private steps(depth: number): Step[] {
    const steps: Step[] = []
    while (this.sees('.') || this.sees('[')) {
      const hasDot = this.skip('.')
      const isRecursive = hasDot && this.skip('.')
      if (hasDot && !isRecursive && !['*', '[', 'word'].some((kind) => this.sees(kind))) this.fail()
      const selector = this.selector(depth)
      steps.push({ ...selector, isRecursive: isRecursive && !isList(selector) })
    }
    return steps
  }

  private selector(depth: number): Selector {
    if (this.skip('*')) return { kind: 'all' }
    if (!this.skip('[')) return { kind: 'keys', keys: [this.expect('word').text] }
    this.skip('space')
    const selector = this.bracketed(depth)
    this.skip('space')
    this.expect(']')
    return selector
  }

  private bracketed(depth: number): Selector {
    if (this.skip('*')) return { kind: 'all' }
    if (this.skip('?')) return { kind: 'filter', condition: this.parenthesised(depth) }
    if (this.sees('quoted')) return { kind: 'keys', keys: this.list(() => this.quoted()) }
    if (this.skip(':')) return this.range(undefined)
    const [index = 0, ...others] = this.list(() => this.integer())
    if (others.length > 0) return { kind: 'indexes', indexes: [index, ...others] }
    return this.skip(':') ? this.range(index) : { kind: 'index', index }
  }

  private list<Item>(read: () => Item): Item[] {
    const items: Item[] = []
    do {
      this.skip('space')
      items.push(read())
      this.skip('space')
    } while (this.skip(','))
    return items
  }

  private range(from: number | undefined): Selector {
    const to = this.optionalInteger()
    const stride = (this.skip(':') ? this.optionalInteger() : undefined) ?? 1
    if (stride < 1) this.fail(this.tokens[this.next - 1]?.start)
    return { kind: 'range', from, to, stride }
  }

  private optionalInteger(): number | undefined {
    this.skip('space')
    const value = this.sees('word') ? this.integer() : undefined
    this.skip('space')
    return value
  }

  private integer(): number {
    const { text, start } = this.expect('word')
    return /^[+-]?\d+$/.test(text) ? Number(text) : this.fail(start)
  }

  private quoted(): string {
    const { text } = this.expect('quoted')
    return text.slice(1, -1).replace(`\\${text[0]}`, text.charAt(0))
  }

  private parenthesised(depth: number): Condition {
    this.expect('(')
    const condition = this.condition(depth + 1)
    this.expect(')')
    return condition
  }

  /** `&&` and `||` have one precedence, and group to the right. */
  private condition(depth: number): Condition {
    if (depth > MAX_NESTING) throw new CheatError(`the path nests more than ${MAX_NESTING} deep`)
    this.skip('space')
    const left = this.sees('(') ? this.parenthesised(depth) : this.test(depth)
    this.skip('space')
    const kind = (['&&', '||'] as const).find((symbol) => this.skip(symbol))
    return kind ? { kind, left, right: this.condition(depth + 1) } : left
  }

  private test(depth: number): Condition {
    const left = this.operand(depth)
    this.skip('space')
    const comparison = COMPARISONS.find((symbol) => this.skip(symbol))
    if (!comparison) {
      return left.kind === 'relative' ? { kind: 'exists', steps: left.steps } : this.fail()
    }
    this.skip('space')
    return { kind: 'compare', comparison, left, right: this.operand(depth) }
  }

  private operand(depth: number): Operand {
    if (this.skip('@')) return { kind: 'relative', steps: this.steps(depth) }
    if (this.sees('$')) return { kind: 'absolute', steps: this.absolutePath(depth) }
    if (this.sees('quoted')) return { kind: 'literal', value: this.quoted() }
    if (!this.sees('word')) this.fail()
    const { text, start } = this.expect('word')
    if (/^[tf]/i.test(text)) return { kind: 'literal', value: text.toLowerCase() === 'true' }
    if (!/^[-\d]/.test(text)) this.fail()
    const number = this.skip('.') ? `${text}.${this.expect('word').text}` : text
    if (!/^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(number)) this.fail(start)
    return { kind: 'literal', value: Number(number) }
  }

  private sees(kind: string): boolean {
    return this.tokens[this.next]?.kind === kind
  }

  private skip(kind: string): boolean {
    const isThere = this.sees(kind)
    if (isThere) this.next++
    return isThere
  }

  private expect(kind: string): Token {
    const token = this.tokens[this.next]
    if (token) this.next++
    return token?.kind === kind ? token : this.fail()
  }

  /** Underlines the path up to `end`, or through the last token that was read. */
  private fail(end?: number): never {
    const last = this.tokens[this.next - 1]
    const read = this.path.slice(0, end ?? (last ? last.start + last.text.length : 0))
    const message = `path error: \n${this.path}\n${'^'.repeat(Buffer.byteLength(read))}\n`
    throw new CheatError(`failed selecting from JSON: ${quote(message)}`)
  }
}

/** Reads a key such as `.pools[0].fee`. The leading `$` is optional, and `.` is the whole document. */
export function parsePath(key: string): Step[] {
  if (key === '.') return []
  return new PathParser(key.startsWith('$') ? key : `$${key}`).absolutePath(0)
}
