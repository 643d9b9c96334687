import { homedir } from 'node:os'
import { join } from 'node:path'

/** Where what has been fetched is kept, for all of this user's projects. */
export function userCacheDirectory(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env
  return join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'cheatvm')
}

export function compilerStore(): string {
  return join(userCacheDirectory(), 'solc')
}

export const NATIVE_NAME = process.platform === 'win32' ? 'solc.exe' : 'solc'
