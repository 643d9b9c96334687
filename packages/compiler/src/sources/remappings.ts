import { opendirSync, realpathSync } from 'node:fs'
import { basename, isAbsolute, sep } from 'node:path'
import { readConfig } from '../config/load.ts'
import type { Config } from '../config/settings.ts'
import { ProjectError } from '../errors.ts'
import { compareText, depth, type Entry, fromRoot, listDirectory, stat } from '../files.ts'
import { memoize } from '../memoize.ts'
import { detectPackages } from './detect-remappings.ts'

/** In sources whose name starts with `context`, an import's `prefix` is replaced by `target`. */
export interface Remapping {
  context: string
  prefix: string
  target: string
}

type Lister = (folder: string) => Entry[]

/** Names that a package would take from the project's own folders. */
const AMBIGUOUS = new Set(['lib', 'src', 'contracts'])

const slashed = (path: string): string => path.replaceAll(sep, '/')
const asFolder = (path: string): string => (/(\/|\.sol)$/.test(path) ? path : `${path}/`)

export function formatRemapping({ context, prefix, target }: Remapping): string {
  return `${context && `${context}:`}${prefix}=${target}`
}

function parseRemapping(text: string, root: string): Remapping {
  const [, context = '', prefix = '', path = ''] = /^(?:([^=:]*):)?([^=]*)=(.*)$/.exec(text) ?? []
  if (prefix.trim() === '' || path.trim() === '') {
    throw new ProjectError(
      `Invalid remapping "${text}" in the remappings.txt or foundry.toml of ${root}. ` +
        'Write it as prefix/=path/.',
    )
  }
  const target = isAbsolute(path) ? path : `${slashed(root)}/${path.replace(/^(\.(\/|$))+/, '')}`
  return { context: context.trim(), prefix, target: target.replace(/(\/\.?)+$/, '/') }
}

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
      try {
        // With a hardfork given, a program that the dependency names as `solc` is not run.
        const nested = readConfig(
          root,
          config.profile,
          {},
          { overrides: { evmVersion: config.evmVersion } },
        )
        const own = { context: '', prefix: `${basename(root)}/`, target: slashed(nested.src) }
        return [...collect(nested, list, [...parents, root]), own]
      } catch (error) {
        // forge passes over a dependency whose config it cannot read.
        if (error instanceof ProjectError) return []
        throw error
      }
    })
}

function detectedRemappings({ root, libs }: Config, list: Lister): Remapping[] {
  return libs
    .flatMap((library) => [...detectPackages(`${slashed(root)}/${fromRoot(root, library)}`, list)])
    .filter(([name]) => !AMBIGUOUS.has(name))
    .map(([name, target]) => ({ context: '', prefix: `${name}/`, target }))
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
  const key = ({ context, prefix }: Remapping): string => context + prefix
  return all
    .filter((one, index) => all.findIndex((other) => key(other) === key(one)) === index)
    .map(({ context, prefix, target }) => ({
      context,
      prefix: asFolder(prefix),
      target: asFolder(target),
    }))
}

/** The remappings in force, as `forge remappings` lists them. */
export function resolveRemappings(config: Config): Remapping[] {
  // Each nested project searches its own part of the tree again.
  const list = memoize(listDirectory)
  const root = `${slashed(config.root)}/`
  const local = (path: string): string => (path.startsWith(root) ? path.slice(root.length) : path)
  return collect(config, list, [config.root]).map(({ context, prefix, target }) => ({
    context: local(context),
    prefix,
    target: local(target),
  }))
}

/** solc's rule: the longest context wins, then the longest prefix, then the last one listed. */
export function remap(remappings: readonly Remapping[], importer: string, path: string): string {
  let best: Remapping | undefined
  for (const remapping of remappings) {
    const { context, prefix } = remapping
    if (!path.startsWith(prefix) || !importer.startsWith(context)) continue
    const order = best
      ? context.length - best.context.length || prefix.length - best.prefix.length
      : 0
    if (order >= 0) best = remapping
  }
  return best ? best.target + path.slice(best.prefix.length) : path
}
