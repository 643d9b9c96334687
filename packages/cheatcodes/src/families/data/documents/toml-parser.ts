import type * as Library from 'toml-eslint-parser'
import type { AST } from 'toml-eslint-parser'
import type { MaybePromise } from '../../../../../evm/src/index.ts'
import { CheatError } from '../../../cheat-error.ts'
import { MAX_NESTING, MAX_TOML_SIZE, tooLarge } from '../limits.ts'
import { formatFloat } from '../rust-text.ts'
import { JsonNumber, type JsonObject, type JsonValue } from './json-value.ts'

// Unlike smol-toml, this parser keeps the order of keys such as chain ids, and the text of dates.
let library: typeof Library | undefined

function malformed(text: string, index: number, reason: string): CheatError {
  const before = text.slice(0, index).split('\n')
  const line = before.length
  const column = [...(before.at(-1) ?? '')].length
  const gutter = ' '.repeat(String(line).length)
  return new CheatError(
    [
      `failed parsing TOML: TOML parse error at line ${line}, column ${column + 1}`,
      `${gutter} |`,
      `${line} | ${text.split('\n')[line - 1]}`,
      `${gutter} | ${' '.repeat(column)}^`,
      `${reason}\n`,
    ].join('\n'),
  )
}

/** As serde_json writes a double. */
function floatToJson(value: number): JsonValue {
  if (!Number.isFinite(value)) return String(value).replace('Infinity', 'inf')
  const size = Math.abs(value)
  if (size >= 1e16 || (size < 1e-5 && size > 0)) return new JsonNumber(value.toExponential())
  return new JsonNumber(formatFloat(value) + (Number.isInteger(value) ? '.0' : ''))
}

function normaliseDate(text: string): string {
  return text
    .toUpperCase()
    .replace(' ', 'T')
    .replace(/(?<=^|T)\d\d:\d\d(?!:)/, '$&:00')
    .replace(/\.(\d+)/, (_, digits: string) => `.${digits.slice(0, 9).replace(/0+$/, '') || '0'}`)
}

function namesOf({ keys }: AST.TOMLKey): string[] {
  return keys.map((key) => (key.type === 'TOMLBare' ? key.name : key.value))
}

/** Builds the document from a syntax tree that the parser has checked for clashing keys. */
class DocumentBuilder {
  private readonly text: string

  constructor(text: string) {
    this.text = text
  }

  document({ body: [{ body }] }: AST.TOMLProgram): JsonObject {
    const root: JsonObject = new Map()
    for (const node of body) {
      if (node.type === 'TOMLKeyValue') this.assign(root, node, 0)
      else this.table(root, node)
    }
    return root
  }

  private table(root: JsonObject, node: AST.TOMLTable): void {
    const names = namesOf(node.key)
    this.limitDepth(node, names.length)
    const parent = descend(root, names.slice(0, -1))
    const name = names.at(-1) ?? ''
    const known = parent.get(name)
    if (node.kind === 'standard') {
      // A table takes the place of its own header among the keys, even after those of its parts.
      parent.delete(name)
      parent.set(name, known ?? new Map())
    } else if (Array.isArray(known)) known.push(new Map())
    else parent.set(name, [new Map()])
    const table = descend(root, names)
    for (const pair of node.body) this.assign(table, pair, names.length)
  }

  private assign(table: JsonObject, { key, value }: AST.TOMLKeyValue, depth: number): void {
    const names = namesOf(key)
    const member = this.value(value, depth + names.length)
    descend(table, names.slice(0, -1)).set(names.at(-1) ?? '', member)
  }

  private value(node: AST.TOMLContentNode, depth: number): JsonValue {
    this.limitDepth(node, depth)
    if (node.type === 'TOMLArray') return node.elements.map((item) => this.value(item, depth + 1))
    if (node.type === 'TOMLInlineTable') {
      const table: JsonObject = new Map()
      for (const pair of node.body) this.assign(table, pair, depth)
      return table
    }
    switch (node.kind) {
      case 'string':
        // TOML has no null, so forge writes and reads it as a string.
        return node.value === 'null' ? null : node.value
      case 'boolean':
        return node.value
      case 'integer':
        if (BigInt.asIntN(64, node.bigint) === node.bigint) return new JsonNumber(`${node.bigint}`)
        throw malformed(this.text, node.range[0], 'an integer past 64 bits must be in quotes')
      case 'float':
        if (Number.isFinite(node.value) || !/\d/.test(node.number)) return floatToJson(node.value)
        throw malformed(this.text, node.range[0], 'floating-point number overflowed')
      default:
        return normaliseDate(node.datetime)
    }
  }

  private limitDepth(node: AST.TOMLNode, depth: number): void {
    if (depth > MAX_NESTING) throw malformed(this.text, node.range[0], 'recursion limit exceeded')
  }
}

/** The table at a dotted key. An array of tables stands for its last one. */
function descend(root: JsonObject, names: readonly string[]): JsonObject {
  let table = root
  for (const name of names) {
    if (!table.has(name)) table.set(name, new Map())
    const member = table.get(name)
    table = (Array.isArray(member) ? member.at(-1) : member) as JsonObject
  }
  return table
}

function parseWith({ parseTOML, ParseError }: typeof Library, text: string): JsonValue {
  try {
    return new DocumentBuilder(text).document(parseTOML(text, { tomlVersion: '1.1' }))
  } catch (error) {
    if (error instanceof ParseError) throw malformed(text, error.index, error.message)
    // The parser overflows the stack on thousands of levels, before the depth can be checked.
    if (error instanceof RangeError) throw malformed(text, 0, 'recursion limit exceeded')
    throw error
  }
}

/** Reads TOML as the JSON document that forge turns it into. Only the first call has to wait. */
export function parseToml(text: string): MaybePromise<JsonValue> {
  if (text.length > MAX_TOML_SIZE) throw tooLarge('the TOML text', MAX_TOML_SIZE)
  if (library) return parseWith(library, text.replace(/^\ufeff/, ''))
  return import('toml-eslint-parser').then((loaded) => {
    library = loaded
    return parseToml(text)
  })
}
