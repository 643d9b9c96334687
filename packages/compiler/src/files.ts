import { createHash } from 'node:crypto'
import { type Dirent, readdirSync, readFileSync, type Stats, statSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { ProjectError } from './errors.ts'

/** Undefined also when the path runs through a file or a loop of links. */
export function stat(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

export function isFile(path: string): boolean {
  return stat(path)?.isFile() ?? false
}

/** Changes whenever the file does, short of two changes within one tick of the clock. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : ''
}

/** A file can change again within one tick of the coarsest file system's clock, unnoticed. */
const CLOCK_TICK_MS = 2000

/** Whether any later change will give it another stamp. */
export function isSettled(stats: Stats): boolean {
  return Date.now() - stats.ctimeMs > CLOCK_TICK_MS
}

/** Reads a user's file, without its byte-order mark and with Unix line ends. */
export function readText(path: string): string {
  const bytes = readFileSync(path)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    throw new ProjectError(`${path} is not UTF-8 text. Save it as UTF-8.`)
  }
}

/** Reads a file of a cache, in which a missing or damaged file only means more work. */
export function readCached<T>(path: string): T | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8'))
  } catch {
    return undefined
  }
}

export interface Entry {
  name: string
  isDirectory: boolean
  isLink: boolean
}

function readDirectory(path: string): Dirent[] {
  try {
    return readdirSync(path, { withFileTypes: true })
  } catch (error) {
    if (stat(path)?.isDirectory()) throw error
    return []
  }
}

/** What a folder holds, following links and leaving out broken ones. Empty if there is none. */
export function listDirectory(path: string): Entry[] {
  return followLinks(path, readDirectory(path))
}

function followLinks(path: string, entries: readonly Dirent[]): Entry[] {
  return entries.flatMap((entry) => {
    const isLink = entry.isSymbolicLink()
    const target = isLink ? stat(`${path}/${entry.name}`) : entry
    return target ? { name: entry.name, isDirectory: target.isDirectory(), isLink } : []
  })
}

const listings = new Map<string, { stamp: string; entries: Entry[] }>()

/** `listDirectory` for a process that searches the same tree again and again. A stamp is quicker to read. */
export function listAgain(path: string): Entry[] {
  const stats = stat(path)
  const stamp = stampOf(stats)
  const known = listings.get(path)
  if (known?.stamp === stamp) return known.entries
  const canBeKept = stats !== undefined && isSettled(stats)
  const found = readDirectory(path)
  const entries = followLinks(path, found)
  // What a link leads to can change without its folder, and a broken one can come to lead somewhere.
  if (canBeKept && !found.some((entry) => entry.isSymbolicLink()))
    listings.set(path, { stamp, entries })
  return entries
}

/** A path as solc and forge spell it: from the root, with forward slashes. */
export function fromRoot(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, '/')
}

/** Whether a path is the folder or lies below it. Both must be absolute and normalised. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right)
}

/** Orders paths by component, as Rust does. */
export function comparePaths(left: string, right: string): number {
  return compareText(left.replaceAll('/', '\0'), right.replaceAll('/', '\0'))
}

export function depth(path: string): number {
  return path.split('/').filter((part) => part !== '' && part !== '.').length
}

/** A short name for plain data that changes whenever the data does. */
export function digest(data: unknown): string {
  return createHash('sha256').update(JSON.stringify(data)).digest('hex').slice(0, 24)
}
