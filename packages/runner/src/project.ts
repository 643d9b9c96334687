import {
  type Build,
  type CompileOptions,
  type Config,
  compile,
  type Diagnostic,
  ProjectError,
} from '../../compiler/src/index.ts'
import type { Backend, EngineName } from '../../evm/src/index.ts'
import { discoverSuites, type Suite } from './discovery.ts'
import { createFilter, FILTER_SETTINGS } from './filter.ts'

/** How to run tests, beyond what forge's settings say. Plain data, which workers get too. */
export interface RunSettings {
  engine?: EngineName
  backend?: Backend
}

/** A compiled project and the tests that are to run. */
export interface Project {
  config: Config
  build: Build
  suites: Suite[]
  /** The fuzz seed of tests whose settings give none. It is drawn anew for each run. */
  fallbackSeed: bigint
}

export interface OpenOptions extends Pick<CompileOptions, 'onProgress'> {
  /** Called once the sources are compiled, with solc's warnings. */
  onCompiled?: (warnings: Diagnostic[]) => void
}

function explainNoTests(config: Config): string {
  const filters = FILTER_SETTINGS.filter((setting) => config[setting] !== undefined).map(
    (setting) => `--${setting.replace(/[A-Z]/g, '-$&').toLowerCase()} ${config[setting]}`,
  )
  return filters.length > 0
    ? `no tests match ${filters.join(' ')}`
    : `no tests found in ${config.test}. A test is a public function whose name starts with "test".`
}

/** Compiles a project and finds its tests. Throws a ProjectError if there is none. */
export async function openProject(
  config: Config,
  { onProgress, onCompiled }: OpenOptions = {},
): Promise<Project> {
  const filter = createFilter(config)
  const { build, warnings } = await compile(config, { testFiles: filter.acceptsPath, onProgress })
  onCompiled?.(warnings)
  const suites = discoverSuites(build.contracts, filter)
  if (suites.length === 0) throw new ProjectError(explainNoTests(config))
  return { config, build, suites, fallbackSeed: BigInt(Math.floor(Math.random() * 2 ** 48)) }
}
