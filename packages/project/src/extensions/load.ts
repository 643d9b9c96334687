import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { checkCheatcodes, FORGE_VERSIONS } from '#cheatcodes'
import { ProjectError } from '#compiler'
import type { CheatvmConfig } from './define-config.ts'
import { usersStack } from './stack.ts'

export const CONFIG_FILES = ['ts', 'mts', 'js', 'mjs'].map((ending) => `cheatvm.config.${ending}`)

/** A project's cheatvm.config.ts, loaded and checked. */
export interface Extensions extends CheatvmConfig {
  cheatcodes: NonNullable<CheatvmConfig['cheatcodes']>
  precompiles: NonNullable<CheatvmConfig['precompiles']>
  inspectors: NonNullable<CheatvmConfig['inspectors']>
  /** Undefined for a project that has none. */
  file: string | undefined
}

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean]

function listWith(field: string, maker: string): Rule {
  return [
    `a list of what ${maker} returns`,
    (value) =>
      Array.isArray(value) &&
      value.every((item) => typeof item?.[field] === 'function' && item.address),
  ]
}

function oneOf(...names: string[]): Rule {
  return [`"${names.join('" or "')}"`, (value) => names.includes(value as string)]
}

const RULES: Record<keyof CheatvmConfig, Rule> = {
  cheatcodes: listWith('state', 'defineCheatcodes'),
  precompiles: listWith('run', 'definePrecompile'),
  inspectors: [
    'a list of what defineInspector returns, each with a name of its own',
    (value) =>
      Array.isArray(value) &&
      value.every((item) => item?.kind === 'inspector') &&
      new Set(value.map(({ name }) => name)).size === value.length,
  ],
  forge: oneOf(...FORGE_VERSIONS),
  engine: oneOf('wasm', 'reference'),
  backend: oneOf('interceptor', 'precompile'),
  timeout: ['a number of seconds', (value) => typeof value === 'number' && value >= 0],
}

/** `file` is where the settings come from, for errors. */
export function checkSettings(file: string, exported: unknown): CheatvmConfig {
  if (typeof exported !== 'object' || exported === null || Array.isArray(exported)) {
    throw new ProjectError(
      `${file} exports no settings. End it with \`export default defineConfig({ … })\`.`,
    )
  }
  for (const [key, value] of Object.entries(exported)) {
    if (!Object.hasOwn(RULES, key)) {
      const known = Object.keys(RULES).join(', ')
      throw new ProjectError(
        `${file}: unknown setting "${key}". This file takes ${known}; forge's settings go in foundry.toml.`,
      )
    }
    const [expected, accepts] = RULES[key as keyof CheatvmConfig]
    if (value !== undefined && !accepts(value)) {
      throw new ProjectError(`${file}: "${key}" must be ${expected}.`)
    }
  }
  return exported
}

let loadEntry: (() => Promise<object>) | undefined

/** Says what `cheatvm` is when a config file imports it. Each public entry calls this. */
export function provideEntry(load: () => Promise<object>): void {
  loadEntry = load
}

async function importDefault(
  file: string,
  cachePath: string,
  rebuildFsCache = false,
): Promise<unknown> {
  const [{ createJiti }, cheatvm] = await Promise.all([import('jiti'), loadEntry?.()])
  // `cheatvm` is the copy that is running, so a Foundry project needs no node_modules. Without
  // the module cache, a watcher sees edits to the file and to what it imports.
  const jiti = createJiti(file, {
    virtualModules: cheatvm && { cheatvm },
    moduleCache: false,
    fsCache: join(cachePath, 'cheatvm', 'config'),
    rebuildFsCache,
  })
  try {
    const exports = await jiti.import<object>(file)
    return 'default' in exports ? exports.default : undefined
  } catch (cause) {
    // What is not JavaScript once it has been transformed comes from a damaged cache.
    if (cause instanceof SyntaxError && !rebuildFsCache) return importDefault(file, cachePath, true)
    throw new ProjectError(`cannot load ${file}: ${usersStack(cause)}`, { cause })
  }
}

/** Runs the cheatvm.config.ts in a project's root, if it has one. */
export async function loadExtensions(
  root: string,
  cachePath = join(root, 'cache'),
): Promise<Extensions> {
  const [file, rival] = CONFIG_FILES.map((name) => join(root, name)).filter(existsSync)
  if (file === undefined) return { cheatcodes: [], precompiles: [], inspectors: [], file }
  if (rival !== undefined)
    throw new ProjectError(`there are both ${file} and ${rival}. Remove one.`)
  const {
    cheatcodes = [],
    precompiles = [],
    inspectors = [],
    ...settings
  } = checkSettings(file, await importDefault(file, cachePath))
  try {
    checkCheatcodes(cheatcodes)
  } catch (cause) {
    throw new ProjectError(`${file}: ${(cause as Error).message}`, { cause })
  }
  return { ...settings, cheatcodes, precompiles, inspectors, file }
}
