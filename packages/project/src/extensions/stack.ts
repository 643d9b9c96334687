import { createRequire } from 'node:module'
import { dirname, join, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { inspect } from 'node:util'

const FRAME = /^\s+at /

/** Frames of Node, of the TypeScript loader and of the EVM that a handler was called from. */
const PLUMBING = /[( ](node|wasm):|\(<anonymous>\)$|[\\/]node_modules[\\/](jiti|@ethereumjs)[\\/]/

function ownPaths(): string[] {
  const home = dirname(createRequire(import.meta.url).resolve('#package.json'))
  const folders = ['packages', 'dist'].map((folder) => join(home, folder) + sep)
  return [...folders, fileURLToPath(import.meta.url)].flatMap((path) => [
    path,
    pathToFileURL(path).href,
  ])
}

export function isUsersFrame(line: string): boolean {
  return !PLUMBING.test(line) && !ownPaths().some((own) => line.includes(own))
}

/** What was thrown, with the user's frames. A fault of cheatvm's has none, and keeps all of its own. */
export function usersStack(thrown: unknown): string {
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown)
  const lines = (thrown.stack ?? String(thrown)).split('\n')
  const kept = lines.filter((line) => !FRAME.test(line) || isUsersFrame(line))
  const stack = (kept.some((line) => FRAME.test(line)) ? kept : lines).join('\n')
  return thrown.cause instanceof Error ? `${stack}\nCaused by: ${String(thrown.cause)}` : stack
}
