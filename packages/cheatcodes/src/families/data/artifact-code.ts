import { accessSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { andThen, type Hex, type MaybePromise, toHex } from '#evm'
import { parseAbiFields } from '../../abi/types.ts'
import { CheatError } from '../../cheat-error.ts'
import { hashSignature } from '../../format/decoding.ts'
import { quote } from '../../format/values.ts'
import type { Artifact, CheatSettings } from '../../settings.ts'
import { parseJsonObject } from './documents/json-parser.ts'
import { formatJson, type JsonObject, type JsonValue } from './documents/json-value.ts'
import { attempt, readText } from './file-io.ts'
import { allowedPath } from './permissions.ts'
import { unlessRefused } from './refusal.ts'
import { compareText } from './rust-text.ts'
import { parseVersion } from './version.ts'

export type CodeKind = 'creationCode' | 'deployedCode'

/** The names that forge, Hardhat, solc and Huff give each kind of code in their artifacts. */
const FIELD_NAMES: Record<CodeKind, readonly string[]> = {
  creationCode: ['bytecode', 'bin'],
  deployedCode: [
    'deployedBytecode',
    'deployedbytecode',
    'deployed_bytecode',
    'bin-runtime',
    'bin_runtime',
    'runtimeBytecode',
    'runtime',
  ],
}

interface Query {
  file?: string
  name?: string
  version?: string
  profile?: string
}

/** Reads `File.sol`, `File.sol:Name` or `Name`, each with an optional `:0.8.26` or `:profile`. */
function parseQuery(text: string, { rules }: CheatSettings): Query {
  const parts = text.split(':')
  const file = parts[0]?.includes('.') ? parts.shift() : undefined
  const name = parts[0]?.includes('.') ? undefined : parts.shift()
  const [last] = parts
  if (last === undefined) return { file, name }
  if (rules.findsArtifactsByProfile && !last.includes('.')) return { file, name, profile: last }
  const prefix = rules.findsArtifactsByProfile ? 'failed to parse artifact path: ' : ''
  const invalid = (reason: string): Error =>
    new CheatError(`${prefix}failed parsing version: ${reason}`)
  return { file, name, version: parseVersion(last, invalid).numbers.join('.') }
}

function isFromFile(root: string, { sourcePath }: Artifact, file: string): boolean {
  const ending = file.replace(/\/(?:\.?\/)+/g, '/')
  return `/${sourcePath}`.endsWith(`/${ending}`) || resolve(root, sourcePath) === ending
}

function matchesOf(settings: CheatSettings, { file, name, version, profile }: Query): Artifact[] {
  return settings
    .artifacts()
    .filter(
      (artifact) =>
        (name === undefined || artifact.name === name) &&
        (version === undefined || artifact.compilerVersion === version) &&
        (profile === undefined || artifact.compilerProfile === profile) &&
        (file === undefined || isFromFile(settings.root, artifact, file)),
    )
}

/** The file may be written as in an import, and what follows it alone may be a profile. */
function* readingsOf(settings: CheatSettings, query: Query): Generator<Query> {
  yield query
  const { file, name, version, profile } = query
  if (file === undefined) return
  const remapped = settings.remap(settings.runningArtifact?.sourcePath ?? '', file)
  yield { ...query, file: remapped }
  if (settings.rules.findsArtifactsByProfile && name && !version && !profile) {
    for (const path of [file, remapped]) yield { file: path, profile: name }
  }
}

function findArtifact(settings: CheatSettings, query: Query): Artifact | undefined {
  let matches: Artifact[] = []
  for (const reading of readingsOf(settings, query)) {
    matches = matchesOf(settings, reading)
    if (matches.length > 0) break
  }
  if (matches.length <= 1) return matches[0]
  // A dependency's `src/Token.sol` must not make a linked `new Token` ambiguous.
  if (query.file !== undefined && settings.isLinked(query.file)) {
    matches = matches.filter(({ sourcePath }) => sourcePath === query.file)
    if (matches.length === 1) return matches[0]
  }
  const given = { compilerVersion: query.version, compilerProfile: query.profile }
  for (const setting of ['compilerVersion', 'compilerProfile'] as const) {
    const wanted = given[setting] ?? settings.runningArtifact?.[setting]
    matches = matches.filter((artifact) => artifact[setting] === wanted)
    if (matches.length === 1) return matches[0]
  }
  throw new CheatError('multiple matching artifacts found')
}

function codeIn(value: JsonValue | undefined, kind: CodeKind): JsonValue | undefined {
  if (!(value instanceof Map)) return undefined
  const code = FIELD_NAMES[kind].map((name) => value.get(name)).find((field) => field !== undefined)
  if (code === undefined) return codeIn(value.get('evm'), kind)
  return code instanceof Map ? code.get('object') : code
}

function readArtifactFile(settings: CheatSettings, path: string): JsonObject {
  const real = allowedPath(settings, path, 'read')
  if (!settings.knowsArtifacts)
    attempt(`failed to read from ${quote(real)}`, () => accessSync(real))
  const text = unlessRefused(() => readText(real))
  if (text === undefined) throw new CheatError('no matching artifact found')
  return parseJsonObject(text)
}

function codeOfFile(content: JsonObject, kind: CodeKind): Hex | undefined {
  const code = codeIn(content, kind)
  if (typeof code !== 'string') return undefined
  const digits = code.replace(/^0x/, '')
  if (digits.length % 2 === 0 && /^[\da-f]*$/i.test(digits)) return `0x${digits}`
  const placeholder = /__\$([^$]*)\$__/.exec(digits)?.[1]
  throw new CheatError(
    placeholder === undefined
      ? 'invalid contract bytecode'
      : `expected bytecode, found unlinked bytecode with placeholder: ${placeholder}`,
  )
}

/** A contract of the build, or else the content of its artifact file. */
function locate(settings: CheatSettings, text: string): MaybePromise<Artifact | JsonObject> {
  const query = text.endsWith('.json') ? undefined : parseQuery(text, settings)
  return andThen(settings.refreshArtifact?.(query ?? { file: basename(dirname(text)) }), () => {
    if (!query) return readArtifactFile(settings, text)
    const artifact = settings.knowsArtifacts ? findArtifact(settings, query) : undefined
    const file = query.file ?? `${query.name}.sol`
    const name = query.name ?? file.replaceAll('.sol', '')
    return artifact ?? readArtifactFile(settings, join(settings.outDirectory, file, `${name}.json`))
  })
}

/** The code of a contract, named by its source and name or by the path of its artifact. */
export function artifactCode(
  settings: CheatSettings,
  text: string,
  kind: CodeKind,
): MaybePromise<Hex> {
  return andThen(locate(settings, text), (found) => {
    const code = found instanceof Map ? codeOfFile(found, kind) : found[kind]
    if (code !== undefined && (code !== '0x' || found instanceof Map)) return code
    throw new CheatError('no bytecode for contract; is it abstract or unlinked?')
  })
}

/** The selectors of the functions in a contract's ABI, in the order of their names. */
export function artifactSelectors(settings: CheatSettings, text: string): MaybePromise<Hex[]> {
  return andThen(locate(settings, text), (found) => {
    const abi = found instanceof Map ? JSON.parse(formatJson(found.get('abi') ?? null)) : found.abi
    if (!Array.isArray(abi)) throw new CheatError('no `abi` field in artifact JSON')
    try {
      return abi
        .filter(({ type }) => type === 'function')
        .sort((left, right) => compareText(left.name, right.name))
        .map(({ name, inputs }) => toHex(hashSignature(name, parseAbiFields(inputs)).slice(0, 4)))
    } catch (error) {
      throw new CheatError(`invalid \`abi\` field in artifact JSON: ${(error as Error).message}`)
    }
  })
}
