import { opendirSync, realpathSync } from 'node:fs'
import { basename } from 'node:path'
import type { Config } from '../config/settings.ts'
import { compareText, depth, listDirectory, stat } from '../files.ts'
import { memoize } from '../memoize.ts'
import { detectedRemappings, type Lister, readDependency } from './dependencies.ts'
import { asFolder, parseRemapping, type Remapping, slashed } from './remapping.ts'
import { scopedRemappings } from './scoped-remappings.ts'

/** Unsorted: between two equally good remappings, forge takes the one that the disk lists first. */
function subfoldersAsStored(folder: string): string[] {
  if (!stat(folder)?.isDirectory()) return []
  const directory = opendirSync(folder)
  const subfolders: string[] = []
  for (let entry = directory.readSync(); entry; entry = directory.readSync()) {
    if (entry.isDirectory()) subfolders.push(`${folder}/${entry.name}`)
  }
  directory.closeSync()
  return subfolders
}

/** What the dependencies that are Foundry projects remap, and their own source folders. */
function nestedRemappings(config: Config, list: Lister, parents: readonly string[]): Remapping[] {
  return config.libs
    .flatMap(subfoldersAsStored)
    .filter((folder) => list(folder).some(({ name }) => name === 'foundry.toml'))
    .map((folder) => realpathSync(folder))
    .filter((root) => !parents.includes(root))
    .flatMap((root) => {
      const nested = readDependency(root, config)
      if (!nested) return []
      const own = { context: '', prefix: `${basename(root)}/`, target: slashed(nested.src) }
      return [...collect(nested, list, [...parents, root]), own]
    })
}

/** For each prefix, the remapping with the shallowest target, ordered by context and prefix. */
function shallowest(remappings: readonly Remapping[]): Remapping[] {
  const best = new Map<string, Remapping>()
  for (const remapping of remappings) {
    const key = `${remapping.context}\0${remapping.prefix}`
    const rival = best.get(key)
    if (!rival || depth(remapping.target) < depth(rival.target)) best.set(key, remapping)
  }
  return [...best].sort(([left], [right]) => compareText(left, right)).map(([, found]) => found)
}

function overlaps(earlier: Remapping, later: Remapping): boolean {
  if (earlier.context !== later.context) return false
  if (later.prefix.endsWith('.sol')) return earlier.prefix === later.prefix
  const folder = earlier.prefix.replace(/\/?$/, '/')
  return later.prefix.startsWith(folder) || earlier.prefix.startsWith(later.prefix)
}

/** A project's remappings, with absolute targets. */
function collect(config: Config, list: Lister, parents: readonly string[]): Remapping[] {
  const all = config.remappings.map((text) => parseRemapping(text, config.root))
  if (config.autoDetectRemappings) {
    const found = [...nestedRemappings(config, list, parents), ...detectedRemappings(config, list)]
    for (const remapping of shallowest(found)) {
      if (remapping.prefix.endsWith('.sol') && !remapping.target.endsWith('.sol')) continue
      if (!all.some((earlier) => overlaps(earlier, remapping))) all.push(remapping)
    }
  }
  return tidy(all, ({ context, prefix }) => context + prefix)
}

function tidy(all: readonly Remapping[], key: (remapping: Remapping) => string): Remapping[] {
  return all
    .filter((one, index) => all.findIndex((other) => key(other) === key(one)) === index)
    .map(({ context, prefix, target }) => ({
      context,
      prefix: asFolder(prefix),
      target: asFolder(target),
    }))
}

/** The remappings in force, as `forge remappings` lists them. */
export function resolveRemappings(config: Config, listOnce: Lister = listDirectory): Remapping[] {
  // Each nested project searches its own part of the tree again.
  const list = memoize(listOnce)
  const root = `${slashed(config.root)}/`
  const local = (path: string): string => (path.startsWith(root) ? path.slice(root.length) : path)
  const all = config.scopesRemappings
    ? tidy(scopedRemappings(config, list, local), ({ context, prefix }) => `${context}:${prefix}`)
    : collect(config, list, [config.root])
  return all.map(({ context, prefix, target }) => ({
    context: local(context),
    prefix,
    target: local(target),
  }))
}
