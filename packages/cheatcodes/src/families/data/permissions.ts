import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { CheatError } from '../../cheat-error.ts'
import type { CheatSettings } from '../../settings.ts'

export type FileAccess = 'read' | 'write'
type Sandbox = Pick<CheatSettings, 'root' | 'filePermissions' | 'outDirectory' | 'standInForOut'>

/** More links than any system follows in one path. */
const MAX_LINKS = 64

function orUndefined(lookUp: (path: string) => string, path: string): string | undefined {
  try {
    return lookUp(path)
  } catch {
    return undefined
  }
}

/** Leaves `..` in place: after a link it leads to the parent of the link's target. */
function append(directory: string, path: string): string {
  return isAbsolute(path) ? path : directory + sep + path
}

function follow(path: string, budget: { links: number }): string {
  const missing: string[] = []
  let existing = path
  let real = orUndefined(realpathSync.native, existing)
  while (real === undefined && dirname(existing) !== existing) {
    missing.push(basename(existing))
    existing = dirname(existing)
    real = orUndefined(realpathSync.native, existing)
  }
  return missing.reduceRight((directory, name) => {
    const entry = join(directory, name)
    const target = orUndefined(readlinkSync, entry)
    if (target === undefined || budget.links-- <= 0) return entry
    return follow(append(directory, target), budget)
  }, real ?? existing)
}

/** Where an absolute path leads, even if its end, or the target of a link in it, does not exist. */
function realPath(path: string): string {
  const budget = { links: MAX_LINKS }
  const real = follow(path, budget)
  // The system refuses the whole of such a chain, but might follow what is left of it.
  return budget.links < 0 ? path : real
}

function contains(directory: string, path: string): boolean {
  return path === directory || path.startsWith(join(directory, sep))
}

/** The permissions with the longest path that covers `real` decide. */
function isAllowed({ filePermissions }: Sandbox, real: string, wanted: FileAccess): boolean {
  const covering = filePermissions
    .map(({ path, access }) => ({ path: realPath(path), access }))
    .filter(({ path }) => contains(path, real))
  const longest = Math.max(...covering.map(({ path }) => path.length))
  return covering.some(
    ({ path, access }) => path.length === longest && (access === wanted || access === 'read-write'),
  )
}

function ensureAllowed(sandbox: Sandbox, real: string, given: string, access: FileAccess): string {
  if (isAllowed(sandbox, real, access)) return real
  const root = realPath(sandbox.root)
  const shown = contains(root, real) ? real.slice(join(root, sep).length) : given
  throw new CheatError(`the path ${shown} is not allowed to be accessed for ${access} operations`)
}

/** The lower case is for file systems that ignore it. */
function ensureSparesConfig({ root }: Sandbox, real: string): string {
  const config = join(realPath(root), 'foundry.toml')
  if ([config, realPath(config)].some((path) => contains(real.toLowerCase(), path.toLowerCase()))) {
    throw new CheatError('access to `foundry.toml` is not allowed')
  }
  return real
}

function existingPath({ root }: Sandbox, path: string): string | undefined {
  return orUndefined(realpathSync.native, append(root, path))
}

function upToDate({ outDirectory, standInForOut }: Sandbox, real: string): string {
  const out = standInForOut && realPath(outDirectory)
  const fresh = out && contains(out, real) && standInForOut + real.slice(out.length)
  return fresh && existsSync(fresh) && statSync(fresh).isFile() ? fresh : real
}

/**
 * Holds a path from a test against `fs_permissions`, and returns the real, absolute path. Use that
 * one from then on. To change a file's content, use `writablePath`.
 */
export function allowedPath(sandbox: Sandbox, path: string, access: FileAccess): string {
  const real = existingPath(sandbox, path) ?? realPath(resolve(sandbox.root, path))
  ensureAllowed(sandbox, real, path, access)
  return access === 'read' ? upToDate(sandbox, real) : real
}

/** As `allowedPath` for writing, and it also refuses `foundry.toml`. */
export function writablePath(sandbox: Sandbox, path: string): string {
  return ensureSparesConfig(sandbox, allowedPath(sandbox, path, 'write'))
}

/** For reading or making an entry: a link that leads nowhere stands for itself, as in forge. */
export function allowedEntry(sandbox: Sandbox, path: string, access: FileAccess): string {
  const absolute = resolve(sandbox.root, path)
  const entry = existingPath(sandbox, path) ?? join(realPath(dirname(absolute)), basename(absolute))
  return ensureAllowed(sandbox, entry, path, access)
}

/** As `allowedEntry` for writing, and it also refuses `foundry.toml`. */
export function removableEntry(sandbox: Sandbox, path: string): string {
  return ensureSparesConfig(sandbox, allowedEntry(sandbox, path, 'write'))
}

/** For removing a folder with all that it holds, which must not include a protected path. */
export function removableTree(sandbox: Sandbox, path: string): string {
  const tree = removableEntry(sandbox, path)
  for (const permission of sandbox.filePermissions) {
    const inner = realPath(permission.path)
    if (contains(tree, inner) && existsSync(inner)) ensureAllowed(sandbox, inner, inner, 'write')
  }
  return tree
}
