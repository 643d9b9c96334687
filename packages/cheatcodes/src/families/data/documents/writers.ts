import { existsSync } from 'node:fs'
import { CheatError } from '../../../cheat-error.ts'
import type { Cheat, DeclareCheat } from '../../../define.ts'
import { readText, writeAllowedFile } from '../file-io.ts'
import { MAX_NESTING } from '../limits.ts'
import { allowedPath } from '../permissions.ts'
import { parseJsonOrString } from './json-parser.ts'
import type { JsonValue } from './json-value.ts'

export interface FileFormat {
  /** As it appears in the names of cheatcodes. */
  readonly name: 'Json' | 'Toml'
  /** Gives a document that may be changed. */
  readonly load: (text: string) => JsonValue
  readonly format: (document: JsonValue) => string
}

/** The key is a list of names between dots, and no JSONPath. Missing objects are made on the way. */
function setMember(document: JsonValue, key: string, value: JsonValue): void {
  const names = key
    .replace(/^\$\./, '')
    .split('.')
    .filter((name) => name !== '')
  const last = names.pop()
  if (last === undefined) throw new CheatError("'valueKey' cannot be empty or just '$'")
  if (names.length >= MAX_NESTING) {
    throw new CheatError(`'valueKey' nests more than ${MAX_NESTING} deep`)
  }
  let parent: JsonValue | undefined = document
  for (const name of names) {
    if (!(parent instanceof Map)) {
      throw new CheatError(`path segment '${name}' does not resolve to an object.`)
    }
    if (!parent.has(name)) parent.set(name, new Map())
    parent = parent.get(name)
  }
  if (!(parent instanceof Map)) {
    throw new CheatError('final destination is not an object, cannot insert key.')
  }
  parent.set(last, value)
}

/** The cheatcodes that write a document, which are the same for JSON and TOML. */
export function declareWriters<State>(
  cheat: DeclareCheat<State>,
  { name, load, format }: FileFormat,
): Cheat<State>[] {
  return [
    cheat(
      `write${name}(string json, string path)`,
      `Writes JSON text to a ${name.toUpperCase()} file, in place of its content.`,
      ({ settings }, [json, path]) =>
        writeAllowedFile(settings, path, format(parseJsonOrString(json))),
      { isExternal: true },
    ),
    cheat(
      `write${name}(string json, string path, string valueKey)`,
      `Sets one key of a ${name.toUpperCase()} file to JSON text, and makes the file if need be.`,
      ({ settings }, [json, path, key]) => {
        const real = allowedPath(settings, path, 'read')
        const document = existsSync(real) ? load(readText(real)) : new Map()
        setMember(document, key, parseJsonOrString(json))
        writeAllowedFile(settings, path, format(document))
      },
      { isExternal: true },
    ),
  ]
}
