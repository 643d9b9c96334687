import { resolve } from 'node:path'
import { type Config, globMatcher, isInside } from '#compiler'
import { patternMatcher } from '#project'

export const FILTER_SETTINGS = [
  'matchTest',
  'noMatchTest',
  'matchContract',
  'noMatchContract',
  'matchPath',
  'noMatchPath',
] as const

export function hasFilter(config: Config): boolean {
  return FILTER_SETTINGS.some((name) => config[name] !== undefined)
}

type Predicate = (text: string) => boolean

/** Which tests run. */
export interface Filter {
  /** Takes a source file's path, relative to the root. */
  acceptsPath: Predicate
  acceptsContract: Predicate
  /** Whether a file with contracts of those names has to be compiled. */
  acceptsFile(source: string, contractNames: readonly string[]): boolean
  /** Takes a function's name. Unset unless the name alone can rule a test out. */
  acceptsName?: Predicate
  /** Takes a signature, such as `test_add(uint256)`. */
  acceptsTest: Predicate
}

function select(
  toMatcher: (pattern: string) => Predicate,
  wanted: string | undefined,
  unwanted: string | undefined,
): Predicate {
  const isWanted = wanted === undefined ? () => true : toMatcher(wanted)
  const isUnwanted = unwanted === undefined ? () => false : toMatcher(unwanted)
  return (text) => isWanted(text) && !isUnwanted(text)
}

/** Plain words that no parameter list can hold, so that they match in the name or not at all. */
function matchesOnlyNames(pattern: string): boolean {
  return pattern.split('|').every((word) => /^\^?\w+$/.test(word) && /[\^A-Z_]|test/.test(word))
}

export function createFilter(config: Config): Filter {
  const pathMatcher = (glob: string): Predicate => globMatcher(glob, config.root)
  const matchesPath = select(pathMatcher, config.matchPath, config.noMatchPath)
  // A monorepo's `libs` may name a folder that holds the project itself.
  const libs = config.libs.filter((folder) => !isInside(folder, config.root))
  const isDependency: Predicate = (source) =>
    libs.some((folder) => isInside(folder, resolve(config.root, source)))
  const acceptsPath: Predicate = (source) => matchesPath(source) && !isDependency(source)
  const acceptsContract = select(patternMatcher, config.matchContract, config.noMatchContract)
  const { matchTest = '' } = config
  return {
    acceptsPath,
    acceptsContract,
    acceptsFile: (source, names) =>
      acceptsPath(source) && (config.matchContract === undefined || names.some(acceptsContract)),
    acceptsName: matchesOnlyNames(matchTest) ? patternMatcher(matchTest) : undefined,
    acceptsTest: select(patternMatcher, config.matchTest, config.noMatchTest),
  }
}
