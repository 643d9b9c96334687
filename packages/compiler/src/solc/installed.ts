import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { compareVersions } from '../config/evm-version.ts'
import { isFile, listDirectory, readCached, stat } from '../files.ts'

export interface Compiler {
  version: string
  /** A native binary, or the soljson.js of a solc-js. Unset while it has yet to be found. */
  program?: { kind: 'native' | 'js'; path: string }
  /** Tells apart two binaries of the user's that claim one version. */
  fingerprint?: string
}

const VERSION = /^\d+\.\d+\.\d+/

/** Where what has been fetched is kept, for all of this user's projects. */
export function userCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'cheatvm')
}

export function compilerStore(): string {
  return join(userCacheDirectory(), 'solc')
}

/** What a `solc` setting asks for. Undefined if it is neither a version nor a working program. */
export function requestedCompiler(request: string, root: string): Compiler | undefined {
  const version = /^(?:solc:)?v?(\d+\.\d+\.\d+)(?:\+commit\.\w+)?$/.exec(request)?.[1]
  if (version !== undefined) return { version }
  const path = [resolve(root, request), resolve(request)].find(isFile)
  if (path === undefined) return undefined
  const { spawnSync } = process.getBuiltinModule('node:child_process')
  const { stdout } = spawnSync(path, ['--version'], { encoding: 'utf8' })
  const [banner, reported] = /Version: (\d+\.\d+\.\d+).*/.exec(stdout ?? '') ?? []
  if (reported === undefined) return undefined
  const fingerprint = `${banner} ${stat(path)?.size} ${stat(path)?.mtimeMs}`
  return { version: reported, program: { kind: 'native', path }, fingerprint }
}

/** A folder with a subfolder for each version, newest first. */
function inStore(
  store: string,
  kind: 'native' | 'js',
  file: (version: string) => string,
): Compiler[] {
  return listDirectory(store)
    .filter(({ name }) => VERSION.exec(name)?.[0] === name)
    .map(({ name }) => ({ version: name, program: { kind, path: join(store, name, file(name)) } }))
    .filter(({ program }) => isFile(program.path))
    .sort((left, right) => compareVersions(right.version, left.version))
}

function forgeStores(): string[] {
  const { XDG_DATA_HOME, APPDATA } = process.env
  const data = XDG_DATA_HOME || APPDATA || join(homedir(), '.local', 'share')
  const macData = join(homedir(), 'Library', 'Application Support')
  return [join(homedir(), '.svm'), join(data, 'svm'), join(macData, 'svm')]
}

/** The `solc` package that a module at `importer` would get. */
function npmPackage(importer: string): Compiler[] {
  const folder = createRequire(importer)
    .resolve.paths('solc')
    ?.map((modules) => join(modules, 'solc'))
    .find((candidate) => isFile(join(candidate, 'soljson.js')))
  if (folder === undefined) return []
  const manifest = readCached<{ version: string }>(join(folder, 'package.json'))
  const version = VERSION.exec(manifest?.version ?? '')?.[0]
  return version ? [{ version, program: { kind: 'js', path: join(folder, 'soljson.js') } }] : []
}

/** The compilers on this machine, best first. forge's own lead, so that we choose as it would. */
export function installedCompilers(root: string): Compiler[] {
  return [
    ...forgeStores().flatMap((store) => inStore(store, 'native', (version) => `solc-${version}`)),
    ...npmPackage(join(root, 'package.json')),
    ...npmPackage(import.meta.url),
    ...inStore(compilerStore(), 'js', () => 'soljson.cjs'),
  ]
}
