import { existsSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { FORGE_VERSIONS, type ForgeVersion, rulesOf } from '#cheatcodes'
import { type Config, listDirectory, ProjectError, readText } from '#compiler'
import type { Extensions } from './extensions/load.ts'

export interface ForgeChoice {
  version: ForgeVersion
  /** Completes "Following forge 1.8, …". */
  reason: string
}

/** By its usual prefix, by one with more to it, as Soldeer's has a version, or by its folder. */
const FORGE_STD_REMAPPINGS = [
  /^@?forge-std\/?=(.+)/,
  /^@?forge-std[^:=]*=(.+)/,
  /^[^:=]+=(.*forge-std[^/]*(?:\/src)?\/?)$/,
]

/** Where forge-std may be, likeliest first. Resolving every remapping would slow down each start. */
function* forgeStdFolders({ root, remappings, libs }: Config): Generator<string> {
  for (const pattern of FORGE_STD_REMAPPINGS) {
    for (const remapping of remappings) {
      const target = pattern.exec(remapping)?.[1]
      if (target) yield* [resolve(root, target), dirname(resolve(root, target))]
    }
  }
  const installed = libs.flatMap((lib) => listDirectory(lib).map(({ name }) => join(lib, name)))
  // Soldeer puts the version in the folder's name.
  yield* installed.filter((folder) => basename(folder).startsWith('forge-std'))
  for (const folder of installed) yield join(folder, 'lib', 'forge-std')
}

function forgeStdVersion(config: Config): string | undefined {
  for (const folder of forgeStdFolders(config)) {
    const file = join(folder, 'package.json')
    const text = existsSync(file) ? readText(file) : ''
    if (/"name":\s*"forge-std"/.test(text)) return /"version":\s*"(\d+\.\d+[^"]*)"/.exec(text)?.[1]
  }
  return undefined
}

/** The version that the options name, or else the config file, or else that forge-std needs. */
export function chooseForge(
  config: Config,
  { forge, file }: Partial<Pick<Extensions, 'forge' | 'file'>>,
): ForgeChoice {
  if (config.forge !== undefined) {
    if (FORGE_VERSIONS.includes(config.forge)) return { version: config.forge, reason: 'as asked' }
    throw new ProjectError(`"forge" must be "${FORGE_VERSIONS.join('" or "')}".`)
  }
  if (forge) return { version: forge, reason: `as ${relative(config.root, file ?? '')} says` }
  const version = forgeStdVersion(config)
  if (!version) return { version: '1.7', reason: 'since no forge-std 1.17 or later was found' }
  const [major = 0, minor = 0] = version.split('.').map((part) => Number.parseInt(part, 10))
  const isRecent = major > 1 || (major === 1 && minor >= 17)
  return { version: isRecent ? '1.8' : '1.7', reason: `since forge-std is ${version}` }
}

export function describeChoice({ version, reason }: ForgeChoice): string {
  return `Following forge ${version}, ${reason}`
}

/** The config under that version's rules, but without its defaults, which are for Solidity tests. */
export function withForgeRules(config: Config, forge: ForgeVersion): Config {
  const { linksSparingly, scopesRemappings, compilesFixtures } = rulesOf(forge)
  return { ...config, forge, linksSparingly, scopesRemappings, compilesFixtures }
}

/** The config with that version's rules, and its defaults for what the project has not set. */
export function followForge(config: Config, version: ForgeVersion): Config {
  const rules = rulesOf(version)
  const { isolate = rules.isolatesByDefault } = config
  const { dynamicTestLinking = rules.linksDynamicallyByDefault } = config
  return { ...withForgeRules(config, version), isolate, dynamicTestLinking }
}
