import { accessSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { andThen, type Hex, type MaybePromise } from '#evm'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import type { Artifact, CheatSettings } from '../../settings.ts'
import { parseJsonObject } from './documents/json-parser.ts'
import type { JsonValue } from './documents/json-value.ts'
import { attempt, readText } from './file-io.ts'
import { allowedPath } from './permissions.ts'
import { unlessRefused } from './refusal.ts'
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
}

/** Reads `File.sol`, `File.sol:Name` or `Name`, each with an optional `:0.8.26`. */
function parseQuery(text: string): Query {
  const parts = text.split(':')
  const file = parts[0]?.includes('.') ? parts.shift() : undefined
  const name = parts[0]?.includes('.') ? undefined : parts.shift()
  if (parts[0] === undefined) return { file, name }
  const invalid = (reason: string): Error => new CheatError(`failed parsing version: ${reason}`)
  return { file, name, version: parseVersion(parts[0], invalid).numbers.join('.') }
}

function isFromFile(root: string, { sourcePath }: Artifact, file: string): boolean {
  const ending = file.replace(/\/(?:\.?\/)+/g, '/')
  return `/${sourcePath}`.endsWith(`/${ending}`) || resolve(root, sourcePath) === ending
}

function findArtifact(
  settings: CheatSettings,
  { file, name, version }: Query,
): Artifact | undefined {
  let matches = settings
    .artifacts()
    .filter(
      (artifact) =>
        (name === undefined || artifact.name === name) &&
        (version === undefined || artifact.compilerVersion === version) &&
        (file === undefined || isFromFile(settings.root, artifact, file)),
    )
  if (matches.length <= 1) return matches[0]
  for (const setting of ['compilerVersion', 'compilerProfile'] as const) {
    matches = matches.filter(
      (artifact) => artifact[setting] === settings.runningArtifact?.[setting],
    )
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

function readArtifactFile(settings: CheatSettings, path: string, kind: CodeKind): Hex | undefined {
  const real = allowedPath(settings, path, 'read')
  if (!settings.knowsArtifacts)
    attempt(`failed to read from ${quote(real)}`, () => accessSync(real))
  const text = unlessRefused(() => readText(real))
  if (text === undefined) throw new CheatError('no matching artifact found')
  const code = codeIn(parseJsonObject(text), kind)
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

function findCode(settings: CheatSettings, text: string, kind: CodeKind): Hex | undefined {
  if (text.endsWith('.json')) return readArtifactFile(settings, text, kind)
  const query = parseQuery(text)
  const artifact = settings.knowsArtifacts ? findArtifact(settings, query) : undefined
  if (artifact) return artifact[kind] === '0x' ? undefined : artifact[kind]
  const file = query.file ?? `${query.name}.sol`
  const name = query.name ?? file.replaceAll('.sol', '')
  return readArtifactFile(settings, join(settings.outDirectory, file, `${name}.json`), kind)
}

/** The code of a contract, named by its source and name or by the path of its artifact. */
export function artifactCode(
  settings: CheatSettings,
  text: string,
  kind: CodeKind,
): MaybePromise<Hex> {
  const refreshing = settings.refreshArtifact?.(
    text.endsWith('.json') ? { file: basename(dirname(text)) } : parseQuery(text),
  )
  return andThen(refreshing, () => {
    const code = findCode(settings, text, kind)
    if (code !== undefined) return code
    throw new CheatError('no bytecode for contract; is it abstract or unlinked?')
  })
}
