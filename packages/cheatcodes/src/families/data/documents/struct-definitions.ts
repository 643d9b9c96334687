import { CheatError } from '../../../cheat-error.ts'
import type { CheatSettings } from '../../../settings.ts'
import { compareText } from '../rust-text.ts'

function keyOf(fields: readonly string[]): string {
  return JSON.stringify(fields.toSorted())
}

/** The order of fields in the project's structs, which forge gives to JSON objects. */
export class StructDefinitions {
  private readonly byName = new Map<string, readonly string[]>()
  private readonly byFields = new Map<string, readonly string[]>()
  /** By the set of fields and one of them: its type, unless such structs disagree. */
  private readonly types = new Map<string, string | undefined>()

  /** Of structs with one name the first counts, and of those with the same fields the first by name. */
  constructor(definitions: ReturnType<CheatSettings['structs']>) {
    for (const [name, fields, types] of definitions.toSorted(([a], [b]) => compareText(a, b))) {
      if (this.byName.has(name)) continue
      this.byName.set(name, fields)
      const key = keyOf(fields)
      for (const [index, field] of fields.entries()) {
        const agrees = !this.byFields.has(key) || this.types.get(key + field) === types[index]
        this.types.set(key + field, agrees ? types[index] : undefined)
      }
      if (!this.byFields.has(key)) this.byFields.set(key, fields)
    }
  }

  /** The keys in the order of a struct that has just those fields, or else in alphabetical order. */
  orderKeys(keys: readonly string[]): readonly string[] {
    return this.byFields.get(keyOf(keys)) ?? keys.toSorted(compareText)
  }

  /** The type of each key, as the structs that have just those fields write it. */
  typesOf(keys: readonly string[]): (string | undefined)[] {
    const key = keyOf(keys)
    return keys.map((field) => this.types.get(key + field))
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

const definitionsByProject = new WeakMap<CheatSettings['structs'], StructDefinitions>()

/** Reads the project's sources the first time that it is asked. */
export function structsOf({ structs }: Pick<CheatSettings, 'structs'>): StructDefinitions {
  const definitions = definitionsByProject.get(structs) ?? new StructDefinitions(structs())
  definitionsByProject.set(structs, definitions)
  return definitions
}
