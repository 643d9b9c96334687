// Tests use chain ids as keys, and compare their order. smol-toml, toml and js-toml return plain
// objects, which sort such keys. @ltd/j-toml lacks TOML 1.1, and toml-eslint-parser overflows the
// stack on a string of 130,000 characters, such as a large contract's code.

import { ensureDocumentFits, MAX_NESTING } from '../limits.ts'
import type { JsonObject, JsonValue } from './json-value.ts'
import { NEW_LINE, TomlScanner } from './toml-scanner.ts'

const SPACES = /[ \t]*/y
// biome-ignore lint/suspicious/noControlCharactersInRegex: TOML forbids them in comments
const SPACES_AND_COMMENT = /[ \t]*(?:#[^\x00-\x08\x0a-\x1f\x7f]*)?/y

/**
 * How a table or an array of tables came about, which decides what may add to it. An `implied` one
 * is only named in the header of another. Inline values have no origin, and are closed.
 */
type Origin = 'header' | 'implied' | 'dotted'

/** Where a key leads: the last name, in its table. */
interface Place {
  readonly table: JsonObject
  readonly name: string
  readonly depth: number
  readonly start: number
}

class TomlParser extends TomlScanner {
  private readonly origins = new Map<JsonValue | undefined, Origin>()
  private valueCount = 0

  document(): JsonObject {
    const root: JsonObject = new Map()
    let section = { table: root, depth: 0 }
    this.skip('\ufeff')
    for (this.skipBlanks(); this.position < this.text.length; this.skipBlanks()) {
      if (this.skip('[')) section = this.header(root)
      else this.pair(section.table, section.depth)
      this.take(SPACES_AND_COMMENT)
      if (!this.take(NEW_LINE) && this.position < this.text.length) {
        this.fail('unexpected key or value, expected newline, `#`')
      }
    }
    return root
  }

  private header(root: JsonObject): { table: JsonObject; depth: number } {
    const isInArray = this.skip('[')
    const { table: parent, name, depth, start } = this.key(root, 0, 'implied')
    const known = parent.get(name)
    const origin = this.origins.get(known)
    let table: JsonObject = new Map()
    if (known === undefined) parent.set(name, isInArray ? [table] : table)
    else if (isInArray && Array.isArray(known) && origin) known.push(table)
    else if (!isInArray && origin === 'implied') {
      // Among the keys, a table stands where its own header is.
      table = known as JsonObject
      parent.delete(name)
      parent.set(name, table)
    } else this.fail('duplicate key', start)
    this.origins.set(parent.get(name), 'header')
    this.take(SPACES)
    if (isInArray && !this.skip(']]')) this.fail('unclosed array table, expected `]]`')
    if (!isInArray && !this.skip(']')) this.fail('unclosed table, expected `]`')
    return { table, depth }
  }

  private pair(parent: JsonObject, parentDepth: number): void {
    const { table, name, depth, start } = this.key(parent, parentDepth, 'dotted')
    if (table.has(name)) this.fail('duplicate key', start)
    this.take(SPACES)
    if (!this.skip('=')) this.fail('key with no value, expected `=`')
    this.take(SPACES)
    table.set(name, this.value(depth))
  }

  /** Reads a key, and makes the tables that its dots lead through. */
  private key(table: JsonObject, depth: number, origin: Origin): Place {
    this.count(depth)
    this.take(SPACES)
    const start = this.position
    const name =
      this.string(false) ??
      (this.take(/[\w-]*/y) ||
        this.fail('invalid unquoted key, expected letters, numbers, `-`, `_`'))
    if (!this.take(/[ \t]*\./y)) return { table, name, depth: depth + 1, start }
    if (!table.has(name)) {
      table.set(name, new Map())
      this.origins.set(table.get(name), origin)
    }
    const member = table.get(name)
    const existing = this.origins.get(member)
    if (!existing || (origin === 'dotted' && existing === 'header'))
      this.fail('cannot extend a finished value with a dotted key', start)
    if (origin === 'dotted') this.origins.set(member, origin)
    return this.key(
      (Array.isArray(member) ? member.at(-1) : member) as JsonObject,
      depth + 1,
      origin,
    )
  }

  private value(depth: number): JsonValue {
    if (this.skip('[')) {
      const items: JsonValue[] = []
      this.members(']', 'array', () => {
        this.count(depth)
        items.push(this.value(depth + 1))
      })
      return items
    }
    if (!this.skip('{')) return this.scalar()
    const table: JsonObject = new Map()
    this.members('}', 'inline table', () => this.pair(table, depth))
    return table
  }

  private members(closer: string, kind: string, readMember: () => void): void {
    for (let hasComma = true; ; hasComma = this.skip(',')) {
      this.skipBlanks()
      if (this.skip(closer)) return
      if (this.position >= this.text.length) this.fail(`unclosed ${kind}, expected \`${closer}\``)
      if (!hasComma) this.fail(`missing comma between ${kind} elements, expected \`,\``)
      readMember()
      this.skipBlanks()
    }
  }

  private skipBlanks(): void {
    do this.take(SPACES_AND_COMMENT)
    while (this.take(NEW_LINE))
  }

  /** Holds one more member of a container at `depth` against the limits. */
  private count(depth: number): void {
    if (depth >= MAX_NESTING) this.fail('recursion limit exceeded')
    ensureDocumentFits('TOML', this.text, ++this.valueCount)
  }
}

/** Reads TOML as the JSON document that forge turns it into. Reverts for malformed text. */
export function parseToml(text: string, { keepsLiterals = false } = {}): JsonObject {
  ensureDocumentFits('TOML', text, 0)
  return Object.assign(new TomlParser(text), { keepsLiterals }).document()
}
