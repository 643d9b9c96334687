// From forge 1.8 on, a dependency keeps its own meaning of a prefix, by a remapping with its folder as
// the context. Remappings are part of the metadata hash, so the list and its order have to be forge's.

import { realpathSync } from 'node:fs'
import { posix } from 'node:path'
import type { Config } from '../config/settings.ts'
import { comparePaths, compareText, depth, isInside, stat } from '../files.ts'
import { detectedRemappings, type Lister, readDependency } from './dependencies.ts'
import { asFolder, parseRemapping, type Remapping, slashed } from './remapping.ts'

interface Dependency {
  /** Its folder, by the path that it is installed under. */
  home: string
  declared: Remapping[]
  /** Its name with its source folder, where detection would not find that. */
  entry: Remapping | undefined
}

const USUAL_SOURCES = ['src', 'contracts', 'lib']

const bare = (path: string): string => path.replace(/\/$/, '')
const isUnder = (outer: string, inner: string): boolean =>
  `${bare(inner)}/`.startsWith(`${bare(outer)}/`)

/** Only the project's own dependencies may be symbolic links, and nothing inside those is searched. */
function findDependencies(config: Config, list: Lister, isTop = true): Dependency[] {
  return config.libs.flatMap((library) =>
    list(library).flatMap(({ name, isDirectory, isLink }) => {
      const home = `${slashed(library)}/${name}`
      if (!isDirectory || (isLink && !isTop)) return []
      if (!list(home).some((entry) => entry.name === 'foundry.toml')) return []
      const nested = realpathSync(home) !== config.root && readDependency(home, config)
      if (!nested) return []
      const declared = nested.remappings.map((text) => {
        const { context, ...rest } = parseRemapping(text, home)
        return { ...rest, context: context && posix.join(home, context) }
      })
      const target = slashed(nested.src)
      const isUsual = USUAL_SOURCES.includes(posix.relative(home, target)) && stat(target)
      const entry = isUsual ? undefined : { context: '', prefix: `${name}/`, target }
      const inner = {
        ...nested,
        libs: nested.libs.filter((folder) => folder !== nested.root && isInside(home, folder)),
      }
      return [{ home, declared, entry }, ...(isLink ? [] : findDependencies(inner, list, false))]
    }),
  )
}

/** A detected package whose own settings name its source folder gets that one. */
function withOwnSources(remapping: Remapping, dependencies: readonly Dependency[]): Remapping {
  const { context, prefix, target } = remapping
  // Detection can stop short of a nested package's own folder.
  const owner = dependencies.findLast(
    ({ home, entry }) =>
      entry?.prefix === prefix &&
      (isUnder(home, target) || (context !== '' && isUnder(target, home))),
  )
  return owner?.entry ? { ...remapping, target: owner.entry.target } : remapping
}

/**
 * A context would beat the remappings that have more authority. So the remapping gives way to one
 * that covers its prefix, and those with a longer prefix are repeated in its context.
 */
function yieldingTo(stronger: readonly Remapping[], remapping: Remapping): Remapping[] {
  const { context, prefix } = remapping
  const rivals = stronger.filter((other) => !other.context || isUnder(other.context, context))
  if (rivals.some((other) => isUnder(other.prefix, prefix))) return []
  const repeated = rivals
    .filter((other) => isUnder(prefix, other.prefix))
    .sort((left, right) => right.prefix.length - left.prefix.length)
  return [...repeated.map((other) => ({ ...other, context })), remapping]
}

function deepestFirst(remappings: Remapping[]): Remapping[] {
  return remappings.sort(
    (left, right) =>
      depth(bare(right.context)) - depth(bare(left.context)) ||
      compareText(left.context, right.context),
  )
}

/** For each prefix, the shallowest target, then one that is named `src`, then the first by name. */
function closest(remappings: readonly Remapping[]): Remapping[] {
  const isOther = (path: string): number => Number(posix.basename(path) !== 'src')
  const sorted = remappings.toSorted(
    (left, right) =>
      compareText(left.prefix, right.prefix) ||
      depth(bare(left.target)) - depth(bare(right.target)) ||
      isOther(left.target) - isOther(right.target) ||
      comparePaths(left.target, right.target),
  )
  return sorted.filter(({ prefix }, index) => prefix !== sorted[index - 1]?.prefix)
}

/** A longer prefix that comes first leaves the rest of a shorter one to those after it. */
function isHiddenBy(earlier: Remapping, later: Remapping): boolean {
  if (earlier.context !== later.context) return false
  if (later.prefix.endsWith('.sol')) return earlier.prefix === later.prefix
  return later.prefix.startsWith(`${bare(earlier.prefix)}/`)
}

/** A project's remappings, with absolute targets. `local` makes a path relative to its root. */
export function scopedRemappings(
  config: Config,
  list: Lister,
  local: (path: string) => string,
): Remapping[] {
  const localised = (one: Remapping): Remapping => ({ ...one, context: local(one.context) })
  const all = config.remappings.map((text) => localised(parseRemapping(text, config.root)))
  if (!config.autoDetectRemappings) return all

  const dependencies = findDependencies(config, list)
  const [global = [], scoped = []] = [false, true].map((isScoped) =>
    detectedRemappings(config, list, isScoped).map((one) => withOwnSources(one, dependencies)),
  )
  const rivalsOf = ({ prefix, target }: Remapping): Remapping[] =>
    [...global, ...scoped].filter(
      (other) => other.prefix === prefix && asFolder(other.target) !== asFolder(target),
    )
  const refined = dependencies.flatMap(({ home, declared }) =>
    declared
      .filter((one) => !one.context)
      .filter((one) =>
        rivalsOf(one).some(({ context, target }) =>
          context ? context === `${home}/` : isUnder(target, one.target),
        ),
      )
      .map((one) => ({ ...one, context: `${home}/` })),
  )
  const ambiguous = scoped.filter((one) => rivalsOf(one).length > 0)

  const stated = dependencies.flatMap(({ declared, entry }) => declared.concat(entry ?? []))
  const explicit = stated
    .filter(({ context }) => context)
    .flatMap((one) => yieldingTo(all, localised(one)))
  const generated = [...refined, ...ambiguous].flatMap((one) =>
    yieldingTo([...all, ...explicit], localised(one)),
  )
  const unscoped = closest([...stated.filter(({ context }) => !context), ...global])
  for (const one of [...deepestFirst(explicit), ...deepestFirst(generated), ...unscoped]) {
    if (one.prefix.endsWith('.sol') && !one.target.endsWith('.sol')) continue
    if (!all.some((earlier) => isHiddenBy(earlier, one))) all.push(one)
  }
  return all
}
