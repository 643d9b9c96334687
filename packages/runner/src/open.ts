import type { CheatSettings } from '#cheatcodes'
import {
  type Build,
  type BuildDescriptor,
  type CompileOptions,
  type Config,
  compile,
  type Diagnostic,
  ProjectError,
} from '#compiler'
import type { Backend, EngineName } from '#evm'
import {
  allocateVariables,
  chooseForge,
  type Extensions,
  type ForgeChoice,
  followForge,
  loadExtensions,
  placeLibraries,
  type SharedMemory,
} from '#project'
import { discoverSuites, type Suite } from './selection/discovery.ts'
import { createFilter, FILTER_SETTINGS, hasFilter } from './selection/filter.ts'

/** How to run tests, beyond what forge's settings say. Plain data, which workers get too. */
export interface RunSettings {
  engine?: EngineName
  backend?: Backend
  /** The seconds that one call of a test may run, or a user's handler may wait. 0 is no limit. */
  timeout?: number
  /** What `vm.isContext` is told. */
  command?: CheatSettings['command']
  /** Neither reads nor writes saved failures and corpora. */
  ignoresSavedFailures?: boolean
  /** Neither shrinks nor explains a failure. */
  givesOnlyVerdicts?: boolean
  /** Ends an invariant campaign at its first failure. */
  failFast?: boolean
  /** Whether fuzz inputs are steered by what earlier runs did. Defaults to true. */
  guidance?: boolean
  /** Takes the samples for `gasReport`, with each of a test's calls a transaction of its own. */
  reportsGas?: boolean
  /** Gives each test's result a `flame`. */
  drawsFlames?: boolean
  /** From `Coverage.compile`. Makes the run count what `Coverage.report` needs. */
  coverageBuild?: BuildDescriptor
}

/** A compiled project and the tests that are to run. */
export interface Project extends SharedMemory {
  config: Config
  build: Build
  extensions: Extensions
  suites: Suite[]
  /** The fuzz seed of tests whose settings give none. It is drawn anew for each run. */
  fallbackSeed: bigint
}

export interface OpenOptions extends Pick<CompileOptions, 'onProgress' | 'testScripts'> {
  /** Called before anything is compiled, with the version of forge that the run follows. */
  onForge?: (choice: ForgeChoice) => void
  /** Called once the sources are compiled, with solc's warnings. */
  onCompiled?: (warnings: Diagnostic[]) => void
}

export class NoTestsError extends ProjectError {
  /** Whether a filter may be the cause. */
  readonly isFiltered: boolean

  constructor(config: Config) {
    super(explainNoTests(config))
    this.isFiltered = hasFilter(config)
  }
}

function explainNoTests(config: Config): string {
  const filters = FILTER_SETTINGS.filter((setting) => config[setting] !== undefined).map(
    (setting) => `--${setting.replace(/[A-Z]/g, '-$&').toLowerCase()} ${config[setting]}`,
  )
  return filters.length > 0
    ? `no tests match ${filters.join(' ')}`
    : `no tests found in ${config.test}. A test is a public function whose name starts with "test".`
}

/** Compiles a project and finds its tests. Throws a NoTestsError if there is none. */
export async function openProject(
  given: Config,
  { onForge, onCompiled, ...options }: OpenOptions = {},
): Promise<Project> {
  const filter = createFilter(given)
  // A fault in the config file should not have to wait for the compiler.
  const extensions = await loadExtensions(given.root, given.cachePath)
  const choice = chooseForge(given, extensions)
  onForge?.(choice)
  const config = followForge(given, choice.version)
  // forge's choice of files counts contracts that cannot be deployed too.
  const isSelected: CompileOptions['isSelected'] = (contract) =>
    discoverSuites([{ ...contract, hasCode: true, constructorTakesArguments: false }], filter)
      .length > 0
  const { build, warnings } = await compile(config, {
    ...options,
    testFiles: filter.acceptsFile,
    testNames: filter.acceptsName,
    isSelected: hasFilter(config) ? isSelected : undefined,
    testScripts: options.testScripts || hasFilter(config),
  })
  onCompiled?.(warnings)
  const suites = discoverSuites(build.contracts, filter)
  if (suites.length === 0) throw new NoTestsError(config)
  const fallbackSeed = BigInt(Math.floor(Math.random() * 2 ** 48))
  const forkHead = new BigInt64Array(new SharedArrayBuffer(8))
  return {
    // Later builds of single files must read each import as this one has.
    config: { ...config, scopesRemappings: build.descriptor.scopesRemappings },
    build: placeLibraries(build, config),
    extensions,
    suites,
    fallbackSeed,
    forkHead,
    variables: allocateVariables(),
  }
}
