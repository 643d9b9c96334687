import type { Family, ForgeVersion, Precompile } from '#cheatcodes'
import type { Backend, EngineName } from '#evm'
import type { Inspector } from './define-inspector.ts'

/** What cheatvm.config.ts exports. The settings that forge knows stay in foundry.toml. */
export interface CheatvmConfig {
  /** Families made with `defineCheatcodes`. */
  cheatcodes?: readonly Family[]
  /** Precompiles made with `definePrecompile`. */
  precompiles?: readonly Precompile[]
  /** Inspectors made with `defineInspector`. */
  inspectors?: readonly Inspector[]
  /** The version of forge to follow. Defaults to 1.8 with forge-std 1.17 or later, and else to 1.7. */
  forge?: ForgeVersion
  /** Defaults to `wasm`. */
  engine?: EngineName
  /** Defaults to `interceptor`. */
  backend?: Backend
  /** The seconds that one call of a test may run, or a handler may wait: 120, or 0 for no limit. */
  timeout?: number
}

/**
 * Gives the default export of cheatvm.config.ts its type.
 *
 * @example
 * export default defineConfig({ cheatcodes: [oracle] })
 */
export function defineConfig(config: CheatvmConfig): CheatvmConfig {
  return config
}
