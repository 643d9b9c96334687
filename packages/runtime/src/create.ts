import type { Family } from '#cheatcodes'
import type { Dialect } from './dialect.ts'
import { startRuntime } from './start.ts'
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
  return (await startInDialect(options, {})) as Runtime<Families>
}

export function startInDialect(options: RuntimeOptions, dialect: Dialect): Promise<unknown> {
  return untimed(() => startRuntime(options, dialect))
}
