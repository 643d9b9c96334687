import type {
  Build,
  BuildDescriptor,
  CompileOptions,
  CompileResult,
  Contract,
} from './build/types.ts'
import type { Config, Settings } from './config/settings.ts'

export type * from './build/types.ts'
export { EVM_VERSIONS, type EvmVersion } from './config/evm-version.ts'
export type { Config, FuzzConfig, InvariantConfig } from './config/settings.ts'
export type { RpcEndpoint } from './config/special-values.ts'
export { CompileError, type Diagnostic, ProjectError } from './errors.ts'

export const LIBRARY_DEPLOYER = '0x1f95d37f27ea0dea9c252fc09d5a6eaa97647353'

/** Settings that beat files and variables, as flags do. Undefined ones are passed over. */
export type ConfigOverrides = Partial<Omit<Settings, 'fuzz' | 'invariant'>> & {
  fuzz?: Partial<Settings['fuzz']>
  invariant?: Partial<Settings['invariant']>
}

export interface LoadOptions {
  /** Without it, the root is looked for from the working directory upwards. */
  root?: string
  profile?: string
  env?: Record<string, string | undefined>
  overrides?: ConfigOverrides
}

export declare function loadConfig(options?: LoadOptions): Config
/** The config for a contract, or for one of its functions by name. The same object if no comment applies. */
export declare function applyInlineConfig(
  config: Config,
  contract: Contract,
  functionName?: string,
): Config
export declare function compile(config: Config, options?: CompileOptions): Promise<CompileResult>
export declare function openBuild(descriptor: BuildDescriptor): Build
/** Tests root-relative paths against one of forge's globs (`match_path`, `skip`). */
export declare function globMatcher(glob: string): (path: string) => boolean
