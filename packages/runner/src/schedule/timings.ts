import { join } from 'node:path'
import { type Config, readCached, writeCached } from '#compiler'
import type { Suite, Test } from '../selection/discovery.ts'

/** Milliseconds for one call of each test in earlier runs. They only ever decide an order. */
export type Timings = Map<string, number>

/** Raise the number when the file's meaning changes. */
function timingsFile({ cachePath }: Config): string {
  return join(cachePath, 'cheatvm', 'timings-1.json')
}

export function timingKey({ contract }: Suite, { signature }: Test): string {
  return `${contract.id} ${signature}`
}

export function readTimings(config: Config): Timings {
  const entries = Object.entries(readCached<Record<string, number>>(timingsFile(config)) ?? {})
  return new Map(entries.filter(([, milliseconds]) => Number.isFinite(milliseconds)))
}

export function writeTimings(config: Config, timings: Timings): void {
  writeCached(timingsFile(config), JSON.stringify(Object.fromEntries(timings)))
}
