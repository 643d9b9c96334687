import type { Family } from '#cheatcodes'
import type { Runtime, RuntimeOptions } from './types.ts'
import { untimed } from './untimed.ts'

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
  // Every worker loads this package for cheatvm.config.ts, and few start a runtime.
  const start = async (): Promise<unknown> => (await import('./start.ts')).startRuntime(options)
  return (await untimed(start)) as Runtime<Families>
}
