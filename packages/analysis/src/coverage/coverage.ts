import { relative, resolve } from 'node:path'
import {
  type BuildDescriptor,
  CompileError,
  type CompileOptions,
  type Config,
  digest,
  globMatcher,
  isInside,
  ProjectError,
} from '#compiler'
import { isDependency, isTestFile, patternMatcher } from '#project'
import type { Scene } from '../trace/replay.ts'
import { compileTwin, PIPELINES } from '../trace/twin-build.ts'
import { addHits, groupOf, type Hits, noHits } from './hits.ts'
import { markSource } from './mark-solidity.ts'
import type { Count, Item, Marking, Outline } from './outline.ts'

/** How often something ran. `undefined` means that it cannot be told whether it did. */
export type HitCount = number | undefined

export interface FileCoverage {
  /** Relative to the project's root. */
  source: string
  text: string
  lines: { line: number; hits: HitCount }[]
  statements: { line: number; hits: HitCount }[]
  functions: { line: number; name: string; hits: HitCount }[]
  /** With the hits of each way that the branch can go. */
  branches: { line: number; ways: HitCount[] }[]
}

export interface CoverageOptions {
  /** Whether dependencies count too. */
  includeLibs?: boolean
  /** Whether to leave out mocks and other helpers among the tests. */
  excludeTests?: boolean
}

type Project = Pick<Scene, 'config' | 'build'>

/** Raise it when markers change, so that twins in caches are made anew. */
const MARKING_VERSION = 2

/** A filter brings scripts into the build, as it may select tests in them. */
function isScript({ root, script, src }: Config, source: string): boolean {
  return (
    source.endsWith('.s.sol') || (!isInside(script, src) && isInside(script, resolve(root, source)))
  )
}

function overloadsNumbered<Named extends { name: string }>(items: readonly Named[]): Named[] {
  return items.map((item) => {
    const namesakes = items.filter(({ name }) => name === item.name)
    return namesakes.length === 1
      ? item
      : { ...item, name: `${item.name}.${namesakes.indexOf(item)}` }
  })
}

function fileCoverage(
  outline: Outline,
  hits: Hits,
  group: number,
): Omit<FileCoverage, 'source' | 'text'> {
  const counts = hits.counts.get(group) ?? []
  const hitsOf = ({ marker, less }: Count): HitCount => {
    const count = (counts[marker] ?? 0) - (less === undefined ? 0 : (counts[less] ?? 0))
    return count === 0 && hits.doubts.get(group)?.has(outline.owners[marker] as number)
      ? undefined
      : count
  }
  const counted = <Kind extends Item>({ marker, less, ...item }: Kind) => ({
    ...item,
    hits: hitsOf({ marker, less }),
  })
  const byLine = (left: { line: number }, right: { line: number }): number => left.line - right.line
  // A line that holds several things has run as often as the one that ran most.
  const lines = new Map<number, HitCount>()
  for (const { line, hits } of [
    ...outline.functions,
    ...outline.statements,
    ...outline.clauses,
  ].map(counted)) {
    const all = [hits, lines.has(line) ? lines.get(line) : 0]
    const most = Math.max(...all.map((count) => count ?? 0))
    lines.set(line, most === 0 && all.includes(undefined) ? undefined : most)
  }
  return {
    lines: [...lines].map(([line, hits]) => ({ line, hits })).sort(byLine),
    statements: outline.statements.map(counted),
    functions: overloadsNumbered(outline.functions).map(counted),
    branches: outline.branches
      .map(({ line, ways }) => ({ line, ways: ways.map(hitsOf) }))
      .sort(byLine),
  }
}

/** Makes the twin that a run needs to measure coverage, and the report from what its meters read. */
export class Coverage {
  private readonly project: Project
  private readonly options: CoverageOptions
  private readonly isExcluded: (source: string) => boolean

  constructor(project: Project, options: CoverageOptions = {}) {
    this.project = project
    this.options = options
    const { noMatchCoverage, coverage, root } = project.config
    const matchers = coverage.skipFiles.map((glob) => globMatcher(glob, root))
    if (noMatchCoverage !== undefined) matchers.push(patternMatcher(noMatchCoverage))
    this.isExcluded = (source) => matchers.some((matches) => matches(source))
  }

  /** Its result is the `coverageBuild` of the run's settings. */
  async compile(onProgress?: CompileOptions['onProgress']): Promise<BuildDescriptor> {
    const { config, build } = this.project
    const { plain, tidy, bareIr, tidyIr } = PIPELINES
    const isViaIr = build.contracts.some((contract) => contract.isViaIr)
    const entries = [
      ...new Set(build.contracts.filter(({ hasCode }) => hasCode).map(({ source }) => source)),
    ]
    const folders = [config.src, config.test, ...config.libs].map((folder) =>
      relative(config.root, folder),
    )
    const rewrite = {
      id: `coverage ${digest([MARKING_VERSION, this.options.includeLibs === true, folders])}`,
      apply: (source: string, text: string) =>
        this.isMarked(source) ? this.mark(source, text).markedText() : text,
    }
    // The two code generators differ in small ways, so the twin keeps to the project's if it can.
    const pipelines = isViaIr ? [bareIr, tidyIr] : [plain, tidy, bareIr, tidyIr]
    try {
      return (await compileTwin(config, pipelines, { entries, rewrite, onProgress })).descriptor
    } catch (cause) {
      if (!(cause instanceof CompileError)) throw cause
      throw new ProjectError(
        `cannot compile the sources with coverage markers:\n${cause.message}`,
        { cause },
      )
    }
  }

  report(readings: readonly { hits?: Hits }[]): FileCoverage[] {
    const { config, build } = this.project
    const hits = noHits()
    for (const reading of readings) if (reading.hits) addHits(hits, reading.hits)
    return build.sources
      .filter((source) => !this.isExcluded(source) && !isScript(config, source))
      .filter((source) => !(this.options.excludeTests && isTestFile(config, source)))
      .sort()
      .flatMap((source) => {
        if (!this.isMarked(source)) return []
        const text = build.sourceText(source)
        const { outline, group } = this.mark(source, text)
        return outline.functions.length > 0
          ? { source, text, ...fileCoverage(outline, hits, group) }
          : []
      })
  }

  private isMarked(source: string): boolean {
    return (
      source.endsWith('.sol') &&
      (this.options.includeLibs || !isDependency(this.project.config, source))
    )
  }

  private mark(source: string, text: string): Marking {
    return markSource(text, groupOf(source), isTestFile(this.project.config, source))
  }
}
