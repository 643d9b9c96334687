import { fileURLToPath } from 'node:url'
import { type Config, loadConfig } from '#compiler'
import { printableLines } from '#project'
import type { RunSettings } from './open.ts'

/** Which project to test from TypeScript, and how. Each option beats the project's files. */
export interface ProjectOptions extends Pick<RunSettings, 'engine' | 'backend' | 'timeout'> {
  /** The Foundry project. By default, the nearest folder with a foundry.toml. */
  root?: string | URL
  /** The profile of foundry.toml, in place of `FOUNDRY_PROFILE`. */
  profile?: string
  /** The version of forge to follow. */
  forge?: Config['forge']
  /** A regular expression for the signatures of the tests to run. */
  matchTest?: string
  noMatchTest?: string
  /** A regular expression for the names of the contracts to run. */
  matchContract?: string
  noMatchContract?: string
  /** A glob for the source files to run. */
  matchPath?: string
  noMatchPath?: string
  fuzzRuns?: number
  fuzzSeed?: bigint
  /** From 2 on, each test's logs are printed. */
  verbosity?: number
}

/** Loads the project's settings with the options on top, and shows their warnings. */
export function readProjectOptions(options: ProjectOptions): {
  config: Config
  settings: RunSettings
} {
  const { root, profile, engine, backend, timeout, fuzzRuns, fuzzSeed, ...overrides } = options
  const config = loadConfig({
    root: root instanceof URL ? fileURLToPath(root) : root,
    profile,
    overrides: {
      // The settings' own reader turns the text of a variable into a boolean.
      gasSnapshotCheck: process.env.FORGE_SNAPSHOT_CHECK as boolean | undefined,
      gasSnapshotEmit: process.env.FORGE_SNAPSHOT_EMIT as boolean | undefined,
      ...overrides,
      fuzz: { runs: fuzzRuns, seed: fuzzSeed },
    },
  })
  for (const warning of config.warnings) console.warn(`Warning: ${printableLines(warning)}`)
  return { config, settings: { engine, backend, timeout } }
}
