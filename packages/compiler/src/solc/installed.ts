import { createRequire } from 'node:module'
import { join, resolve } from 'node:path'
import { isFile, readCached, stampOf, stat } from '../files.ts'
import {
  bannerOf,
  fileOnPath,
  findNative,
  inForgeStore,
  inOtherStores,
  inOwnStore,
  newestFirst,
  onPath,
  type Release,
  usesNative,
} from './native.ts'

/** A native binary, or the soljson.js of a solc-js. */
export interface Program {
  kind: 'native' | 'js'
  path: string
}

export interface Compiler {
  version: string
  /** Set if the user has named one. Every build of a release makes the same code. */
  program?: Program
  /** Tells apart two binaries of the user's that claim one version. */
  fingerprint?: string
}

const VERSION = /^\d+\.\d+\.\d+/

/** The version in a name such as `0.8.26` or `v0.8.26+commit.8a97fa7a`. */
export function versionIn(request: string): string | undefined {
  return /^(?:solc:)?v?(\d+\.\d+\.\d+)(?:\+commit\.\w+)?$/.exec(request)?.[1]
}

/** What a `solc` setting asks for. Undefined if it is neither a version nor a working program. */
export function requestedCompiler(request: string, root: string): Compiler | undefined {
  const version = versionIn(request)
  if (version !== undefined) return { version }
  const path = [resolve(root, request), resolve(request)].find(isFile)
  const banner = path && bannerOf(path)
  if (!path || !banner) return undefined
  const fingerprint = `Version: ${banner} ${stat(path)?.size} ${stat(path)?.mtimeMs}`
  return {
    version: VERSION.exec(banner)?.[0] as string,
    program: { kind: 'native', path },
    fingerprint,
  }
}

/** The `solc` package that a module at `importer` would get. */
function npmPackage(importer: string): Release[] {
  const folder = createRequire(importer)
    .resolve.paths('solc')
    ?.map((modules) => join(modules, 'solc'))
    .find((candidate) => isFile(join(candidate, 'soljson.js')))
  if (folder === undefined) return []
  const manifest = readCached<{ version: string }>(join(folder, 'package.json'))
  const version = VERSION.exec(manifest?.version ?? '')?.[0]
  return version ? [{ version, path: join(folder, 'soljson.js') }] : []
}

/** npm also puts our own `solc` package where the project finds it, which is no choice of the user's. */
function solcJsBuilds(root: string): { chosen: Release[]; others: Release[] } {
  const path = join(root, 'package.json')
  const ours = npmPackage(import.meta.url)
  const manifest = readCached<Record<string, { solc?: string } | undefined>>(path)
  const isNamed = (manifest?.devDependencies?.solc ?? manifest?.dependencies?.solc) !== undefined
  return {
    chosen: npmPackage(path).filter(({ version }) => isNamed || version !== ours[0]?.version),
    others: [...ours, ...inOwnStore('soljson.cjs')],
  }
}

/** forge's lead, so that we choose as it would. */
function versionsBestFirst(root: string, unstored: () => Release[]): string[] {
  const { chosen, others } = solcJsBuilds(root)
  const releases = usesNative()
    ? [...inForgeStore(), ...chosen, ...newestFirst([...inOtherStores(), ...unstored()]), ...others]
    : [...chosen, ...others]
  return [...new Set(releases.map(({ version }) => version))]
}

/** The compilers on this machine, best first. */
export function installedCompilers(root: string): Compiler[] {
  return versionsBestFirst(root, onPath).map((version) => ({ version }))
}

/** Changes when `installedCompilers` does, and runs no program, so that a warm start stays quick. */
export function installedStamp(root: string): string[] {
  const path = usesNative() ? fileOnPath() : undefined
  return [...versionsBestFirst(root, () => []), ...(path ? [stampOf(stat(path))] : [])]
}

/** The fastest program of that version on this machine. */
export function installedProgram(version: string, root: string): Program | undefined {
  const native = usesNative() && findNative(version)
  if (native) return { kind: 'native', path: native }
  const { chosen, others } = solcJsBuilds(root)
  const path = [...chosen, ...others].find((release) => release.version === version)?.path
  return path === undefined ? undefined : { kind: 'js', path }
}
