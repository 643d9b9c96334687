import { realpathSync } from 'node:fs'
import { posix } from 'node:path'
import { comparePaths, depth, type Entry } from '../files.ts'
import type { Remapping } from './remapping.ts'

/** A guess that the package at `home` keeps its contracts in `sources`. */
interface Candidate {
  home: string
  sources: string
  /** How many `lib` or `node_modules` folders lie between the top and the package. */
  level: number
}

const SKIPPED = new Set(['test', 'tests', 'demo'])

const isSourceFolder = (path: string): boolean => /\/(src|contracts)$/.test(path)
const isLibraryFolder = (path: string): boolean => /\/(lib|node_modules)$/.test(path)
const isSrc = (path: string): boolean => path.endsWith('/src')

/** The package that `folder` belongs to: `scope` itself, or the child of a library folder. */
function homeOf(scope: string, folder: string): string {
  if (!isLibraryFolder(scope) || scope === folder) return scope
  return `${scope}/${folder.slice(scope.length + 1).split('/', 1)[0]}`
}

/** From `scope` itself, forge's search goes on upwards. */
function enclosingSourceFolder(scope: string, folder: string): string {
  const parent = posix.dirname(folder)
  if (parent === scope || parent === folder) return scope
  return isSourceFolder(parent) ? parent : enclosingSourceFolder(scope, parent)
}

/**
 * Guesses the source folder of each package below a library folder, by name. Remappings are part
 * of the metadata hash, so this has to guess as forge does, oddities included.
 */
export function detectPackages(
  library: string,
  list: (folder: string) => Entry[],
  isScoped: boolean,
): Remapping[] {
  const inNodeModules = library.endsWith('/node_modules')
  const followedLinks = new Set<string>()

  function isCycle(link: string, scope: string): boolean {
    const target = realpathSync(link)
    if (followedLinks.has(target)) return true
    followedLinks.add(target)
    return depth(scope) > depth(target)
  }

  function search(folder: string, scope: string, level: number): Candidate[] {
    const entries = list(folder).filter(({ name }) => !name.startsWith('.'))
    const children = entries.filter((entry) => entry.isDirectory)
    if (children.some(({ name, isLink }) => isLink && isCycle(`${folder}/${name}`, scope)))
      return []
    const found = children
      .filter(({ name }) => !SKIPPED.has(name))
      .flatMap(({ name }) => {
        const child = `${folder}/${name}`
        return isLibraryFolder(child)
          ? search(child, child, level + 1)
          : search(child, scope, level)
      })

    const home = homeOf(scope, folder)
    const hasSolidity = entries.some((entry) => !entry.isDirectory && entry.name.endsWith('.sol'))
    const siblings = found.filter((other) => other.level === level && other.home === home)
    if (hasSolidity || siblings.length > 1) {
      const inSrc = found.filter(({ sources }) => isSrc(sources))
      if (inSrc.length === 1) return inSrc
      const nested = found.filter((other) => other.level !== level)
      const sources = inNodeModules ? home : folder
      const isNoPackage =
        level > 0 && sources === home && (isSourceFolder(home) || isLibraryFolder(home))
      return isNoPackage ? nested : [...nested, { home, sources, level }]
    }

    const only = found.find((other) => other.level === level)
    if (!only) return found
    if (depth(only.sources) - depth(only.home) > 1 && /\/contracts(\/src)?$/.test(only.sources)) {
      only.sources = home
    } else if (!isSourceFolder(only.sources) && only.sources !== only.home) {
      only.sources = enclosingSourceFolder(scope, only.sources)
    }
    return found
  }

  const candidates = list(library)
    .filter(({ name, isDirectory }) => isDirectory && !name.startsWith('.'))
    .flatMap(({ name }) => search(`${library}/${name}`, `${library}/${name}`, 0))
    .sort((left, right) => comparePaths(left.sources, right.sources))
  const packages = new Map<string, Remapping>()
  for (const { home, sources, level } of candidates) {
    if (isScoped && level === 0) continue
    const context = isScoped ? `${posix.dirname(posix.dirname(home))}/` : ''
    const prefix = `${posix.basename(home)}/`
    const rival = packages.get(context + prefix)?.target
    if (!rival || depth(sources) < depth(rival) || (isSrc(sources) && !isSrc(rival))) {
      packages.set(context + prefix, { context, prefix, target: sources })
    }
  }
  return [...packages.values()]
}
