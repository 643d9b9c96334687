// The `cheatvm` entry. Every worker loads it for cheatvm.config.ts, so the runtime comes in late.

import type { Family } from '../../cheatcodes/src/index.ts'
import { hookIntoTests } from './runtime/test-hooks.ts'
import type { Runtime, RuntimeOptions } from './runtime/types.ts'

export {
  type CheatContext,
  CheatError,
  defineCheatcodes,
  type Family,
} from '../../cheatcodes/src/index.ts'
export type { Address, Call, Hex, Outcome } from '../../evm/src/index.ts'
export { type Comparison, compareSuites } from './compare/compare.ts'
export { type CheatvmConfig, defineConfig } from './extensions/define-config.ts'
export { definePrecompile } from './extensions/define-precompile.ts'
export { attach } from './runtime/attach.ts'
export { verifyTest } from './runtime/loose-ends.ts'
export type { Hooks, Runtime, RuntimeOptions } from './runtime/types.ts'

hookIntoTests()

/**
 * Starts a chain with funded accounts and the cheatcodes installed.
 *
 * @example
 * const runtime = await createRuntime()
 * const counter = await runtime.deploy('Counter')
 * await runtime.cheats.warp(1_700_000_000n)
 */
export async function createRuntime<Families extends Family = never>(
  options: RuntimeOptions<Families> = {},
): Promise<Runtime<Families>> {
  const { startRuntime } = await import('./runtime/create.ts')
  return (await startRuntime(options)) as Runtime<Families>
}
