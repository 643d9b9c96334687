import type { Config } from '../config/settings.ts'
import { REWRITING_VERSION } from '../dynamic-linking/edits.ts'
import { ProjectError } from '../errors.ts'
import { fromRoot } from '../files.ts'
import type { Group } from '../solc/choose.ts'
import { type Compiler, requestedCompiler } from '../solc/installed.ts'
import { compilerProfiles, type Profile } from '../solc/settings.ts'
import type { Lister } from '../sources/dependencies.ts'
import type { Source } from '../sources/graph.ts'
import type { Remapping } from '../sources/remapping.ts'
import { resolveRemappings } from '../sources/remappings.ts'
import { type Unit, writableStore } from './store.ts'
import type { CompileOptions } from './types.ts'

/** All that decides a build, apart from its sources. */
export interface Request {
  config: Config
  options: CompileOptions
  directory: string
  remappings: Remapping[]
  profiles: Profile[]
  pinned: Compiler | undefined
  /** solc outputs beyond the usual ones. */
  outputs: string[]
  /** Set under `deny`: only what compiled without other warnings than these may be reused. */
  toleratedWarnings: unknown
  /** What decides what `dynamic_test_linking` does, if it is on. */
  linking: string[]
}

/** A source, as one group needs it. */
export interface Target {
  group: Group
  source: Source
  /** Its name in the cache. */
  name: string
  /** Unset until it is compiled. */
  unit: Unit | undefined
}

/** Other settings would give other code and gas, and to read Hardhat's would take running its plugins. */
function refuseHardhatConfig({ root, hardhatConfig }: Config): void {
  if (!hardhatConfig) return
  throw new ProjectError(
    `${root} has a ${hardhatConfig} but no foundry.toml, and cheatvm reads only foundry.toml. ` +
      'Create one with the same compiler settings, for example:\n\n' +
      '[profile.default]\nsrc = "contracts"\nout = "out"\nsolc = "0.8.28"\nevm_version = "cancun"\n' +
      'optimizer = true\noptimizer_runs = 200\n\n' +
      'node_modules/cheatvm/docs/hardhat.md lists the settings.',
  )
}

export function makeRequest(config: Config, options: CompileOptions, list?: Lister): Request {
  refuseHardhatConfig(config)
  const pinned = config.solc === undefined ? undefined : requestedCompiler(config.solc, config.root)
  if (config.solc !== undefined && !pinned) {
    throw new ProjectError(
      `solc "${config.solc}" is neither a version nor a program that answers --version. ` +
        'Give a version such as 0.8.30, or the path of a native solc.',
    )
  }
  const remappings = resolveRemappings(config, list)
  const outputs = [
    ...config.extraOutput,
    ...config.extraOutputFiles,
    ...(config.ast ? ['ast'] : []),
  ]
  const linkedFolders = [config.src, config.test, ...(config.linksSparingly ? [] : [config.script])]
  return {
    config,
    options,
    directory: writableStore(config.cachePath),
    remappings,
    profiles: compilerProfiles(config, remappings),
    pinned,
    outputs: [...new Set(outputs)].sort(),
    toleratedWarnings:
      config.deny === 'never'
        ? undefined
        : [config.ignoredErrorCodes, config.ignoredErrorCodesFrom, config.ignoredWarningsFrom],
    linking: config.dynamicTestLinking
      ? [REWRITING_VERSION, ...linkedFolders.map((folder) => fromRoot(config.root, folder))]
      : [],
  }
}
