import { EVM_VERSIONS, type EvmVersion } from '../config/evm-version.ts'
import type { Config } from '../config/settings.ts'
import { ProjectError } from '../errors.ts'
import { globMatcher } from '../glob.ts'
import { type Source, withImports } from '../sources/graph.ts'
import type { Compiler } from './installed.ts'
import type { Profile } from './settings.ts'

type Restriction = Config['compilationRestrictions'][number]

/** Sources that one compiler builds with one set of settings. */
export interface Group {
  compiler: Compiler
  profile: Profile
  language: 'Solidity' | 'Yul'
  entries: Source[]
}

/** The last patch release of each series. Later ones are found when a pragma names them. */
const LAST_PATCH = { '0.8': 39, '0.7': 6, '0.6': 12, '0.5': 17, '0.4': 26 }
const RELEASES = Object.entries(LAST_PATCH).flatMap(([series, last]) =>
  Array.from({ length: last + 1 }, (_, age) => `${series}.${last - age}`),
)

/** Solidity needs no space between comparisons, and Cargo puts commas there. npm wants spaces. */
function npmRange(range: string): string {
  return range.replace(/["',]/g, ' ').replace(/([\dxX*])([<>=^~])/g, '$1 $2')
}

function allows(restriction: Restriction, profile: Profile): boolean {
  const age = (name?: EvmVersion): number | undefined => name && EVM_VERSIONS.indexOf(name)
  const within = (value = 0, least = value, most = value): boolean =>
    least <= value && value <= most
  const { optimizerRuns: runs, evmVersion } = restriction
  const leastRuns = runs ?? restriction.minOptimizerRuns
  return (
    (restriction.viaIr ?? profile.viaIr) === profile.viaIr &&
    (restriction.bytecodeHash ?? profile.bytecodeHash) === profile.bytecodeHash &&
    (!leastRuns || profile.optimizer) &&
    within(profile.optimizerRuns, leastRuns, runs ?? restriction.maxOptimizerRuns) &&
    within(
      age(profile.evmVersion),
      age(evmVersion ?? restriction.minEvmVersion),
      age(evmVersion ?? restriction.maxEvmVersion),
    )
  )
}

/** The compilers that suit each entry and all that it imports, best first. */
async function suitableCompilers(
  entries: readonly Source[],
  installed: readonly Compiler[],
  rangesOf: (source: Source) => string[],
  offline: boolean,
): Promise<Compiler[][]> {
  const { default: satisfies } = await import('semver/functions/satisfies.js')
  const ranges = [...new Set(withImports(entries).flatMap(rangesOf))]
  const named = ranges.flatMap((range) => range.match(/(?<!<\s*)\b0\.8\.\d+/g) ?? [])
  const fetchable = offline ? [] : [...RELEASES, ...named].map((version) => ({ version }))
  const all = [...installed, ...fetchable].filter(
    ({ version }, index, list) => list.findIndex((other) => other.version === version) === index,
  )
  const fits = new Map(
    ranges.map((range) => [
      range,
      all.filter(({ version }) => satisfies(version, npmRange(range))),
    ]),
  )
  return entries.map((entry) => {
    const demands = new Map(
      withImports([entry])
        .reverse()
        .flatMap((source) => rangesOf(source).map((range) => [range, source.name] as const)),
    )
    const suitable = all.filter((one) =>
      [...demands.keys()].every((r) => fits.get(r)?.includes(one)),
    )
    if (suitable.length > 0) return suitable
    const list = [...demands].reverse().map(([range, name]) => `\n  ${name} needs ${range}`)
    const [subject, remedy] = offline
      ? ['installed solc', 'Run without --offline to fetch one, or align the pragmas']
      : ['solc version', 'Align the pragmas']
    throw new ProjectError(
      `No ${subject} suits ${entry.name} and its imports. ${remedy}.${list.join('')}`,
    )
  })
}

/** One compiler for all if there is one. Otherwise as few as first come, first served gives. */
function share(candidates: readonly Compiler[][]): Compiler[] {
  const common = candidates[0]?.find((one) => candidates.every((list) => list.includes(one)))
  const used = new Set(common ? [common] : [])
  return candidates.map((list) => {
    const compiler = list.find((one) => used.has(one)) ?? (list[0] as Compiler)
    used.add(compiler)
    return compiler
  })
}

/** Chooses a compiler and a profile for each entry, by pragmas and `compilation_restrictions`. */
export async function groupEntries(
  config: Config,
  entries: readonly Source[],
  profiles: readonly Profile[],
  compilers: { pinned: Compiler | undefined; installed: readonly Compiler[] },
): Promise<Group[]> {
  const restrictions = config.compilationRestrictions.map((restriction) => ({
    ...restriction,
    matches: globMatcher(restriction.paths, config.root),
  }))
  const restrictionsOn = ({ name }: Source): Restriction[] =>
    restrictions.filter(({ matches }) => matches(name))
  const restrictedRanges = (source: Source): string[] =>
    restrictionsOn(source).flatMap(({ version }) => version ?? [])

  const { pinned, installed } = compilers
  // With a pinned compiler, a pragma that does not suit it is solc's to report.
  const candidates = pinned
    ? suitableCompilers(entries, [pinned], restrictedRanges, true)
    : suitableCompilers(
        entries,
        installed,
        (source) => [...source.file.pragmas, ...restrictedRanges(source)],
        config.offline,
      )
  const chosen = share(await candidates)

  const groups = new Map<string, Group>()
  entries.forEach((entry, index) => {
    const demands = withImports([entry]).flatMap(restrictionsOn)
    const profile = profiles.find((one) => demands.every((demand) => allows(demand, one)))
    if (!profile) {
      throw new ProjectError(
        `No compiler profile meets the compilation_restrictions on ${entry.name} and its ` +
          'imports. Add one to additional_compiler_profiles.',
      )
    }
    const compiler = chosen[index] as Compiler
    const language = entry.name.endsWith('.yul') ? 'Yul' : 'Solidity'
    // solc takes one Yul file at a time.
    const key = `${compiler.version} ${profile.name} ${language === 'Yul' ? entry.name : ''}`
    const group = groups.get(key) ?? { compiler, profile, language, entries: [] }
    group.entries.push(entry)
    groups.set(key, group)
  })
  return [...groups.values()]
}
