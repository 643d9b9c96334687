import { join } from 'node:path'
import { type Config, readCached, writeCached } from '#compiler'
import type { Suite, Test } from '../selection/discovery.ts'

/** Milliseconds for one call of each test in earlier runs. They only ever decide an order. */
export type Timings = Map<string, number>

interface History {
  timings: Timings
  /** How many workers the last run of all tests has wanted. */
  workers: number
}

/** Raise the number when the file's meaning changes. */
function timingsFile({ cachePath }: Config): string {
  return join(cachePath, 'cheatvm', 'timings-2.json')
}

export function timingKey({ contract }: Suite, { signature }: Test): string {
  return `${contract.id} ${signature}`
}

export function readHistory(config: Config): History {
  const { timings, workers } = readCached<Record<string, unknown>>(timingsFile(config)) ?? {}
  const entries = Object.entries<number>(Object(timings))
  return {
    timings: new Map(entries.filter(([, milliseconds]) => Number.isFinite(milliseconds))),
    workers: Number.isInteger(workers) ? (workers as number) : 0,
  }
}

export function writeHistory(config: Config, { timings, workers }: History): void {
  writeCached(
    timingsFile(config),
    JSON.stringify({ timings: Object.fromEntries(timings), workers }),
  )
}
