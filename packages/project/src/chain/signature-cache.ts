import { homedir } from 'node:os'
import { join } from 'node:path'
import { readCached } from '#compiler'
import type { Hex } from '#evm'

let events: Record<Hex, unknown> | undefined

/** Looks an event up in the cache that `forge build` fills for all of a user's projects. */
export function cachedEventSignature(topic: Hex): string | undefined {
  const path = join(homedir(), '.foundry', 'cache', 'signatures')
  events ??= readCached<{ events?: typeof events }>(path)?.events ?? {}
  const signature = events[topic]
  return typeof signature === 'string' ? signature : undefined
}
