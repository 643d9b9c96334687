import { realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, join, resolve, sep } from 'node:path'
import type { CompileOptions } from '../build/types.ts'
import type { Config } from '../config/settings.ts'
import { ProjectError } from '../errors.ts'
import { comparePaths, fromRoot, isInside, listDirectory, readText } from '../files.ts'
import { globMatcher } from '../glob.ts'
import type { SourceFile, SourceReader } from './reader.ts'
import { type Remapping, remap } from './remapping.ts'

export interface Source {
  /** The source unit name, as solc works it out. */
  name: string
  path: string
  file: SourceFile
  imports: Source[]
  /** Names an import that leads to no file. */
  fault?: string
}

export interface Graph {
  /** The files that were asked for. */
  entries: Source[]
  /** Those and all that they import. */
  sources: Source[]
  /** Files in a language that we cannot compile. */
  foreign: string[]
}

type Selection = Pick<CompileOptions, 'testFiles' | 'testNames' | 'testScripts' | 'entries'>

interface ProjectFile {
  path: string
  /** Whether a filter may leave it out. forge compiles all of `src`, even the tests in there. */
  isOptional: boolean
  isScript: boolean
}

/** Auto-detection maps `cheatvm/` to the top of the installed package, not to its contracts. */
const OWN_CONTRACT = /^(?:(?:.*\/)?node_modules\/)?cheatvm\/(.*)/
const VYPER_TEST = /^@external.*\s+(?:[@#].*\s+)*def +((?:test|invariant|statefulFuzz|table)\w*)/gm
const VYPER_CONSTRUCTOR_WITH_ARGUMENTS = /^def +__init__\(\s*\w/m

function filesBelow(folder: string, links: readonly string[] = []): string[] {
  return listDirectory(folder).flatMap(({ name, isDirectory, isLink }) => {
    const path = folder + sep + name
    if (!isDirectory) return path
    if (!isLink) return filesBelow(path, links)
    const target = realpathSync(path)
    const isCycle = links.includes(target) || isInside(target, realpathSync(folder))
    return isCycle ? [] : filesBelow(path, [...links, target])
  })
}

/** solc resolves `./` and `../` against the importer's name, and normalises nothing else. */
function importedName(importer: string, path: string): string {
  if (!/^\.\.?\//.test(path)) return path
  const parts = importer.split('/').slice(0, -1)
  for (const part of path.split('/')) {
    if (part === '..') parts.pop()
    else if (part !== '.' && part !== '') parts.push(part)
  }
  return parts.join('/')
}

/** Where the file of a source unit may be, most likely first. */
function* placesOf(name: string, importer: Source, config: Config): Generator<string> {
  for (const base of [config.root, ...config.includePaths]) yield resolve(base, name)
  const own = OWN_CONTRACT.exec(name)?.[1]
  if (own !== undefined) {
    yield join(dirname(createRequire(import.meta.url).resolve('#package.json')), 'contracts', own)
  }
  // A dependency may import from its own root, as in "src/Token.sol".
  const library = config.libs.find((folder) => isInside(folder, importer.path))
  if (library === undefined) return
  for (let base = dirname(importer.path); base !== library; base = dirname(base)) {
    yield resolve(base, name)
  }
}

/** The files in `src`, `test` and, unless tests are all that is wanted, `script`. */
function projectFiles(
  config: Config,
  { testFiles, testScripts }: Selection,
): Map<string, ProjectFile> {
  const files = new Map<string, ProjectFile>()
  const skips = config.skip.map((glob) => globMatcher(glob, config.root))
  const scripts = testFiles && !testScripts ? [] : [config.script]
  for (const [place, folder] of [config.src, config.test, ...scripts].entries()) {
    const base = fromRoot(config.root, folder)
    for (const path of filesBelow(folder)) {
      const name = `${base}${path.slice(folder.length)}`.replaceAll(sep, '/').replace(/^\//, '')
      if (!/\.(sol|yul|vy)$/.test(name) || files.has(name)) continue
      if (skips.some((matches) => matches(name) || matches(path))) continue
      files.set(name, { path, isOptional: place > 0, isScript: place > 1 })
    }
  }
  return files
}

/** Throws if forge would run tests from this Vyper file, since the run would pass without them. */
function refuseVyperTests(name: string, path: string, { testFiles, testNames }: Selection): void {
  const text = testFiles?.(name, [basename(name, '.vy')]) ? readText(path) : ''
  const tests = [...text.matchAll(VYPER_TEST)].map((match) => match[1] as string)
  if (!tests.some(testNames ?? Boolean) || VYPER_CONSTRUCTOR_WITH_ARGUMENTS.test(text)) return
  throw new ProjectError(
    `${name} has tests in Vyper, which is not supported. Run them with forge, and leave them ` +
      "out here with --no-match-path '*.vy'.",
  )
}

function inOrder(sources: readonly Source[]): Source[] {
  return sources.toSorted((left, right) => comparePaths(left.name, right.name))
}

/** A file of `test` that tests may deploy by name without importing it. */
function isFixture(name: string, { isScript }: ProjectFile, file: SourceFile): boolean {
  const holdsOnlyTests = file.testNames.length > 0 && file.contracts.length === 1
  return !isScript && !name.endsWith('.t.sol') && !holdsOnlyTests
}

/** Finds the project's sources and follows their imports, as far as those lead anywhere. */
export function scanSources(
  config: Config,
  remappings: readonly Remapping[],
  read: SourceReader,
  selection: Selection,
): Graph {
  const { testFiles, testNames, entries: named } = selection
  const files = projectFiles(config, selection)
  const sources = new Map<string, Source>()
  const foreign = [...files.keys()].filter((name) => name.endsWith('.vy'))
  // Entries that are not the project's own files are found only through those.
  const needed = named?.every((name) => files.has(name)) ? new Set(named) : files

  for (const [name, listed] of files) {
    const { path } = listed
    if (!needed.has(name)) continue
    if (foreign.includes(name)) refuseVyperTests(name, path, selection)
    const file = foreign.includes(name) ? undefined : read(path)
    if (!file) continue
    const contractNames = file.contracts.map((contract) => contract.name)
    if (config.compilesFixtures && isFixture(name, listed, file)) listed.isOptional = false
    if (listed.isOptional && testFiles?.(name, contractNames) === false) continue
    sources.set(name, { name, path, file, imports: [] })
  }
  const candidates = [...sources.values()]

  function load(name: string, importer: Source): Source | undefined {
    for (const path of placesOf(name, importer, config)) {
      const file = read(path)
      if (!file) continue
      const source = { name, path, file, imports: [] }
      sources.set(name, source)
      return source
    }
    return undefined
  }

  // The iterator also visits the sources that are added on the way.
  for (const source of sources.values()) {
    source.imports = source.file.imports.flatMap(({ path, line }) => {
      const name = remap(remappings, source.name, importedName(source.name, path))
      const imported = sources.get(name) ?? load(name, source)
      if (imported) return imported
      source.fault ??=
        `${source.name}:${line}: cannot resolve "${path}": there is no ${name}. ` +
        'Correct the path, install the dependency, or add a remapping to foundry.toml.'
      return []
    })
  }

  const isWanted = (source: Source): boolean => {
    const { isOptional, isScript } = files.get(source.name) as ProjectFile
    if (!isOptional || !(testNames || (isScript && testFiles))) return true
    return withImports([source]).some(
      ({ file, fault }) => fault || file.testNames.some(testNames ?? Boolean),
    )
  }
  const entries = named?.flatMap((name) => sources.get(name) ?? []) ?? candidates.filter(isWanted)
  return graphOf(entries, foreign)
}

export function graphOf(entries: readonly Source[], foreign: string[] = []): Graph {
  return { entries: inOrder(entries), sources: inOrder(withImports(entries)), foreign }
}

/** Throws if one of the sources imports a file that is not there. */
export function checkImports(graph: Graph): Graph {
  const fault = graph.sources.find((source) => source.fault)?.fault
  if (fault) throw new ProjectError(fault)
  return graph
}

export function resolveGraph(...args: Parameters<typeof scanSources>): Graph {
  return checkImports(scanSources(...args))
}

/** The given sources and all that they import, directly or not. */
export function withImports(sources: Iterable<Source>): Source[] {
  const reached = new Set(sources)
  for (const source of reached) for (const imported of source.imports) reached.add(imported)
  return [...reached]
}
