import { lstatSync, readdirSync, type Stats, statSync } from 'node:fs'
import { join } from 'node:path'
import { CheatError } from '../../cheat-error.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { attempt } from './file-io.ts'
import { allowedPath } from './permissions.ts'
import { compareText } from './rust-text.ts'

export const DIR_ENTRY =
  'struct DirEntry { string errorMessage; string path; uint64 depth; bool isDir; bool isSymlink; }'

type DirEntry = SolidityValue<'DirEntry', typeof DIR_ENTRY>

interface Ancestor {
  readonly path: string
  readonly stats: Stats
}

/** Lists a folder depth first, in the order of names. A failure becomes an entry of the list. */
export function walkDirectory(
  settings: CheatSettings,
  start: string,
  maxDepth: bigint,
  followsLinks: boolean,
): DirEntry[] {
  const entries: DirEntry[] = []
  const visit = (path: string, ancestors: readonly Ancestor[]): void => {
    const depth = BigInt(ancestors.length)
    const failure = `IO error for operation on ${path}`
    try {
      let stats = attempt(failure, () => lstatSync(path))
      const isSymlink = stats.isSymbolicLink()
      if (isSymlink && followsLinks) {
        allowedPath(settings, path, 'read')
        stats = attempt(failure, () => statSync(path))
        ensureNoLoop({ path, stats }, ancestors)
      }
      const isDir = stats.isDirectory()
      if (depth > 0n) entries.push({ errorMessage: '', path, depth, isDir, isSymlink })
      const isOnSameDevice = stats.dev === (ancestors[0]?.stats ?? stats).dev
      if (!isDir || !isOnSameDevice || (depth > 0n && depth >= maxDepth)) return
      for (const name of attempt(failure, () => readdirSync(path)).sort(compareText)) {
        visit(join(path, name), [...ancestors, { path, stats }])
      }
    } catch (error) {
      if (!(error instanceof CheatError)) throw error
      entries.push({ errorMessage: error.message, path, depth, isDir: false, isSymlink: false })
    }
  }
  visit(allowedPath(settings, start, 'read'), [])
  return entries
}

function ensureNoLoop(link: Ancestor, ancestors: readonly Ancestor[]): void {
  const { dev, ino } = link.stats
  const same = ancestors.find(({ stats }) => stats.dev === dev && stats.ino === ino)
  if (same) {
    throw new CheatError(`File system loop found: ${link.path} points to an ancestor ${same.path}`)
  }
}
