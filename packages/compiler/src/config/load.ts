import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { ProjectError } from '../errors.ts'
import { isFile, readText, stat } from '../files.ts'
import { requestedCompiler } from '../solc/installed.ts'
import { type Environment, readDotenv } from './dotenv.ts'
import { environmentLayers } from './env-layers.ts'
import { supportedEvmVersion } from './evm-version.ts'
import {
  type Layer,
  lookUp,
  mergeLayers,
  refuseSettings,
  resolveLayers,
  unhonouredSettings,
} from './layers.ts'
import type { Config, Settings } from './settings.ts'
import { readTomlLayers } from './toml-layers.ts'
import { REFUSED, REFUSED_UNDER_DENY } from './unused-settings.ts'

/**
 * Settings that beat files and variables, as flags do. Undefined ones are passed over. `skip` and
 * `remappings` are added to those that are set.
 */
export type ConfigOverrides = Partial<Omit<Settings, 'fuzz' | 'invariant' | 'coverage'>> & {
  forge?: Config['forge']
  coverage?: Partial<Settings['coverage']>
  fuzz?: Partial<Settings['fuzz']>
  invariant?: Partial<Settings['invariant']>
}

export interface LoadOptions {
  /** Without it, the root is looked for from the working directory upwards. */
  root?: string
  /** Defaults to `FOUNDRY_PROFILE`, then to `default`. */
  profile?: string
  /** Defaults to `process.env`, which is never changed. */
  env?: Environment
  overrides?: ConfigOverrides
  /** What the settings are for, which decides those that are refused. Defaults to `test`. */
  purpose?: 'test' | 'build' | 'inspect'
}

function hardhatConfigIn(folder: string): string | undefined {
  return ['ts', 'js', 'cts', 'cjs', 'mts', 'mjs']
    .map((extension) => `hardhat.config.${extension}`)
    .find((name) => isFile(join(folder, name)))
}

/** The nearest folder with a foundry.toml or a Hardhat config, looking no higher than the top of a git repository. */
function findRoot(start: string): string {
  for (let folder = start; ; folder = dirname(folder)) {
    const hasConfig = isFile(join(folder, 'foundry.toml')) || hardhatConfigIn(folder)
    if (hasConfig || existsSync(join(folder, '.git'))) return folder
    if (folder === dirname(folder)) return start
  }
}

/** Hardhat's folders serve where Foundry's are missing. */
function layoutDefaults(root: string): Layer {
  const has = (folder: string): boolean => existsSync(join(root, folder))
  const out = !has('out') && has('artifacts') ? 'artifacts' : 'out'
  const libs = ['lib', 'node_modules'].filter(has)
  const values = {
    src: !has('src') && has('contracts') ? 'contracts' : 'src',
    out,
    libs: libs.length > 0 ? libs : ['lib'],
    fs_permissions: [{ access: 'read', path: out }],
  }
  return { origin: 'defaults', values }
}

function configFiles(root: string, environment: Environment): string[] {
  const named = environment.FOUNDRY_CONFIG
  if (named !== undefined && !isFile(named)) {
    throw new ProjectError(`FOUNDRY_CONFIG names ${named}, which is not a file. Correct the path.`)
  }
  const global = join(environment.HOME ?? homedir(), '.foundry', 'foundry.toml')
  return [global, named === undefined ? join(root, 'foundry.toml') : resolve(named)].filter(isFile)
}

/** Remappings from the environment and from remappings.txt, which go before those of the TOML. */
function listedRemappings(root: string, environment: Environment): string[] {
  const file = join(root, 'remappings.txt')
  const variable = environment.DAPP_REMAPPINGS ?? environment.FOUNDRY_REMAPPINGS ?? ''
  return `${variable}\n${isFile(file) ? readText(file) : ''}`
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '')
}

/** `--skip` knows two words that the setting does not. */
function skipPattern(glob: string): string {
  return glob.replace(/^tests?$/, '.t.sol').replace(/^scripts?$/, '.s.sol')
}

/** Reads the config of the project at `root`, with the environment as it is given. */
export function readConfig(
  root: string,
  profile: string,
  environment: Environment,
  { overrides = {}, purpose = 'inspect' }: LoadOptions = {},
): Config {
  const warnings = new Set<string>()
  const warn = (message: string): void => void warnings.add(message)
  const files = configFiles(root, environment).map((file) => readTomlLayers(file, profile, warn))
  const profiles = [...new Set(['default', ...files.flatMap((file) => file.profiles)])]
  const selected = profiles.find((name) => name.toLowerCase() === profile.toLowerCase())
  if (selected === undefined) {
    warn(`Profile \`${profile}\` is not in foundry.toml, so the default profile is used.`)
  }

  const stored = [
    layoutDefaults(root),
    ...files.flatMap((file) => file.layers),
    ...environmentLayers(environment),
  ]
  const { skip = [], remappings = [], forge, ...replacing } = overrides
  const layers = [...stored, { origin: 'options', values: replacing }]
  const settings = resolveLayers(layers, root, warn)
  if (purpose === 'test') refuseSettings(layers, REFUSED)
  if (purpose !== 'inspect' && settings.deny !== 'never') refuseSettings(layers, REFUSED_UNDER_DENY)
  const given = mergeLayers(layers)
  if (lookUp(given, 'optimizer') === undefined && lookUp(given, 'optimizer_runs') !== undefined) {
    settings.optimizer = settings.optimizerRuns > 0
  }
  // forge lowers the default hardfork to suit the configured compiler, but not to suit `--use`.
  const solc = lookUp(mergeLayers(stored), 'solc')
  if (lookUp(given, 'evm_version') === undefined && typeof solc === 'string') {
    const version = requestedCompiler(solc, root)?.version
    settings.evmVersion = (version && supportedEvmVersion('osaka', version)) || 'osaka'
  }
  const hasToml = environment.FOUNDRY_CONFIG !== undefined || isFile(join(root, 'foundry.toml'))
  return {
    ...settings,
    ...(!hasToml && { hardhatConfig: hardhatConfigIn(root) }),
    verbosity: Math.max(settings.verbosity, settings.tracing.verbosity),
    labels: { ...settings.labels, ...settings.tracing.labels },
    skip: [...settings.skip, ...skip.map(skipPattern)],
    remappings: [...remappings, ...listedRemappings(root, environment), ...settings.remappings],
    root,
    forge,
    profile: selected ?? 'default',
    profiles,
    dotenv: {},
    warnings: [...warnings, ...unhonouredSettings(layers)],
  }
}

/** Reads a project's settings from where forge reads them. */
export function loadConfig(options: LoadOptions = {}): Config {
  const folder = options.root === undefined ? findRoot(process.cwd()) : resolve(options.root)
  if (!stat(folder)?.isDirectory()) {
    throw new ProjectError(`${folder} is not a folder. Give the root of a Foundry project.`)
  }
  const root = realpathSync(folder)
  const warnings: string[] = []
  const environment = { ...(options.env ?? process.env) }
  const dotenv: Record<string, string> = {}
  for (const place of new Set([root, options.root === undefined ? process.cwd() : root])) {
    const added = readDotenv(join(place, '.env'), environment, (text) => warnings.push(text))
    Object.assign(dotenv, added)
    Object.assign(environment, added)
  }
  const profile = options.profile ?? (environment.FOUNDRY_PROFILE || 'default')
  const config = readConfig(root, profile, environment, { purpose: 'test', ...options })
  return { ...config, dotenv, warnings: [...warnings, ...config.warnings] }
}
