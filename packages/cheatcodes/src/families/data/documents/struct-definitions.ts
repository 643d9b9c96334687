import { readFileSync } from 'node:fs'
import { CheatError } from '../../../cheat-error.ts'
import { quote } from '../../../format/values.ts'
import type { CheatSettings } from '../../../settings.ts'
import { attempt } from '../file-io.ts'
import { compareText } from '../rust-text.ts'

const COMMENT_OR_STRING = /\/\/[^\n]*|\/\*.*?\*\/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'/gs
const STRUCTURE =
  /(?<![\w$])(?:struct\s+([\w$]+)\s*\{([^}]*)\}|(?:contract|library|interface)\s+([\w$]+))|[{}]/g
const UNENCODABLE_FIELD = /^\s*(?:mapping|function)\s*\(/

type Definition = readonly [qualifiedName: string, fields: readonly string[]]

/** The structs of a source that compiles, under names such as `Pool.Key`. */
export function findStructs(source: string): Definition[] {
  const definitions: Definition[] = []
  let contract = ''
  let depth = 0
  const code = source.replace(COMMENT_OR_STRING, ' ')
  for (const [token, name, body = '', contractName] of code.matchAll(STRUCTURE)) {
    if (name !== undefined) {
      const fields = body
        .split(';')
        .filter((field) => !UNENCODABLE_FIELD.test(field))
        .flatMap((field) => /([\w$]+)\s*$/.exec(field)?.[1] ?? [])
      if (fields.length > 0) definitions.push([depth > 0 ? `${contract}.${name}` : name, fields])
    } else if (contractName !== undefined) contract = contractName
    else depth += token === '{' ? 1 : -1
  }
  return definitions
}

function keyOf(fields: readonly string[]): string {
  return JSON.stringify(fields.toSorted())
}

/** The order of fields in the project's structs, which forge gives to JSON objects. */
export class StructDefinitions {
  private readonly byName = new Map<string, readonly string[]>()
  private readonly byFields = new Map<string, readonly string[]>()

  /** Of structs with one name the first counts, and of those with the same fields the first by name. */
  constructor(definitions: readonly Definition[]) {
    for (const [name, fields] of definitions.toSorted(([a], [b]) => compareText(a, b))) {
      if (this.byName.has(name)) continue
      this.byName.set(name, fields)
      if (!this.byFields.has(keyOf(fields))) this.byFields.set(keyOf(fields), fields)
    }
  }

  /** The keys in the order of a struct that has just those fields, or else in alphabetical order. */
  orderKeys(keys: readonly string[]): readonly string[] {
    return this.byFields.get(keyOf(keys)) ?? keys.toSorted(compareText)
  }

  fieldsOf(name: string): readonly string[] | undefined {
    const exact = this.byName.get(name)
    if (exact) return exact
    const matches = [...this.byName].filter(([qualified]) => qualified.endsWith(`.${name}`))
    if (matches.length > 1) {
      throw new CheatError(
        `there are several structs with the same name. Use \`<contract_name>.${name}\` instead.`,
      )
    }
    return matches[0]?.[1]
  }
}

const definitionsByProject = new WeakMap<CheatSettings['sourceFiles'], StructDefinitions>()

/** Reads the project's sources the first time that it is asked. */
export function structsOf({ sourceFiles }: Pick<CheatSettings, 'sourceFiles'>): StructDefinitions {
  let definitions = definitionsByProject.get(sourceFiles)
  if (!definitions) {
    const sources = sourceFiles().map((path) =>
      attempt(`failed to read from ${quote(path)}`, () => readFileSync(path, 'utf8')),
    )
    definitions = new StructDefinitions(
      sources.filter((source) => /\bstruct\b/.test(source)).flatMap(findStructs),
    )
    definitionsByProject.set(sourceFiles, definitions)
  }
  return definitions
}
