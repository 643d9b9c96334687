// Where a user may have a native solc.

import { readdirSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { compareVersions } from '../config/evm-version.ts'
import { isFile, stat } from '../files.ts'
import { compilerStore, NATIVE_NAME } from './user-store.ts'

export interface Release {
  version: string
  path: string
}

const VERSION_FOLDER = /^(\d+\.\d+\.\d+)$/
const SOLC_SELECT_ENTRY = /^solc-(\d+\.\d+\.\d+)$/
/** Hardhat's own builds for Linux on Arm have only the version in their names. */
const HARDHAT_FILE = /^solc-(?:\w+-\w+-)?v(\d+\.\d+\.\d+)(?:\+commit\.\w+)?(?:\.exe)?$/
/** A nightly or a modified build puts something else there, and into the code that it makes. */
const RELEASE_BANNER = /^(\d+\.\d+\.\d+)\+commit\.\w+(?:\.(?!mod\b)|$)/
/** Some launchers would otherwise wait for ever, as for a download. */
const VERSION_TIMEOUT_MS = 20_000

/** The folder of the official builds for this machine, and the first that is a plain program. */
const PLATFORMS: Record<string, { name: string; since: string }> = {
  'linux x64': { name: 'linux-amd64', since: '0.4.11' },
  'linux arm64': { name: 'linux-arm64', since: '0.8.31' },
  'darwin x64': { name: 'macosx-amd64', since: '0.4.11' },
  'darwin arm64': { name: 'macosx-amd64', since: '0.4.11' },
  'win32 x64': { name: 'windows-amd64', since: '0.7.2' },
  'win32 arm64': { name: 'windows-amd64', since: '0.7.2' },
}
export const PLATFORM = PLATFORMS[`${process.platform} ${process.arch}`]

/** Whether `cheatvm solc install` can have this version for this machine. */
export function hasOfficialBuild(version: string): boolean {
  return PLATFORM !== undefined && compareVersions(version, PLATFORM.since) >= 0
}

export function usesNative(): boolean {
  return process.env.CHEATVM_SOLC !== 'js'
}

/** Whether a build would gain from that command. */
export function isInstallable(version: string): boolean {
  return usesNative() && hasOfficialBuild(version)
}

/** What a program says after `Version:`, such as `0.8.26+commit.8a97fa7a.Linux.g++`. */
export function bannerOf(path: string): string | undefined {
  const { spawnSync } = process.getBuiltinModule('node:child_process')
  const { stdout } = spawnSync(path, ['--version'], {
    encoding: 'utf8',
    timeout: VERSION_TIMEOUT_MS,
  })
  return /Version: (\d+\.\d+\.\d+.*)/.exec(stdout ?? '')?.[1]
}

/** A store may hold a download that broke off, or a build for another C library or processor. */
export function works({ version, path }: Release): boolean {
  return bannerOf(path)?.split(/[-+]/)[0] === version
}

export function newestFirst(releases: Release[]): Release[] {
  return releases.sort((left, right) => compareVersions(right.version, left.version))
}

/** `pattern` finds the version in an entry's name, and `file` the program if the entry is a folder. */
export function inStore(
  store: string,
  pattern: RegExp,
  file: (version: string) => string,
): Release[] {
  let names: string[]
  try {
    names = stat(store) ? readdirSync(store) : []
  } catch {
    // Another tool's store that cannot be read is no reason to stop.
    return []
  }
  const releases = names.flatMap((name) => {
    const version = pattern.exec(name)?.[1]
    if (!version) return []
    const entry = join(store, name)
    return { version, path: isFile(entry) ? entry : join(entry, file(version)) }
  })
  return newestFirst(releases.filter(({ path }) => isFile(path)))
}

export function inOwnStore(file: string): Release[] {
  return inStore(compilerStore(), VERSION_FOLDER, () => file)
}

export function inForgeStore(): Release[] {
  const { XDG_DATA_HOME, APPDATA } = process.env
  const data = XDG_DATA_HOME || APPDATA || join(homedir(), '.local', 'share')
  const macData = join(homedir(), 'Library', 'Application Support')
  return [join(homedir(), '.svm'), join(data, 'svm'), join(macData, 'svm')].flatMap((store) =>
    inStore(store, VERSION_FOLDER, (version) => `solc-${version}`),
  )
}

function hardhatCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'hardhat-nodejs')
  if (process.platform === 'win32' && LOCALAPPDATA)
    return join(LOCALAPPDATA, 'hardhat-nodejs', 'Cache')
  return join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'hardhat-nodejs')
}

function inHardhatStore(): Release[] {
  if (!PLATFORM) return []
  // Some releases of Hardhat have another name for Linux on Arm.
  const platforms = [...new Set([PLATFORM.name, PLATFORM.name.replace('arm64', 'aarch64')])]
  return ['compilers-v3', 'compilers-v2']
    .flatMap((store) => platforms.map((platform) => join(hardhatCache(), store, platform)))
    .flatMap((store) => inStore(store, HARDHAT_FILE, () => NATIVE_NAME))
    .filter(({ path }) => !isFile(`${path}.does.not.work`))
}

function inSolcSelectStore(): Release[] {
  const { VIRTUAL_ENV } = process.env
  return [...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []), homedir()].flatMap((home) =>
    inStore(
      join(home, '.solc-select', 'artifacts'),
      SOLC_SELECT_ENTRY,
      (version) => `solc-${version}`,
    ),
  )
}

export function inOtherStores(): Release[] {
  return [...inOwnStore(NATIVE_NAME), ...inHardhatStore(), ...inSolcSelectStore()]
}

export function fileOnPath(): string | undefined {
  // A relative entry would run whatever a cloned project brings under that name.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder))
  // solc-select's launcher downloads a compiler if it has none, and its store is read anyway.
  const isLauncher = (path: string): boolean =>
    isFile(path.replace(/solc(\.exe)?$/, 'solc-select$1'))
  return folders
    .map((folder) => join(folder, NATIVE_NAME))
    .find((path) => isFile(path) && !isLauncher(path))
}

/** Only running it tells its version. */
export function onPath(): Release[] {
  const path = fileOnPath()
  const version = path && RELEASE_BANNER.exec(bannerOf(path) ?? '')?.[1]
  return path && version ? [{ version, path }] : []
}

/** A native solc of that version which runs here. */
export function findNative(version: string): string | undefined {
  const fits = (release: Release): boolean => release.version === version
  const stored = [...inForgeStore(), ...inOtherStores()].filter(fits).find(works)
  return (stored ?? onPath().find(fits))?.path
}
