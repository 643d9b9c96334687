import { availableParallelism, totalmem } from 'node:os'
import type { Config } from '../config/settings.ts'
import { type LinkedSources, linkDynamically, restoreSourceMaps } from '../dynamic-linking/link.ts'
import type { Numbering } from '../dynamic-linking/numbering.ts'
import { CompileError, type Diagnostic, ProjectError } from '../errors.ts'
import { memoize } from '../memoize.ts'
import type { Group } from '../solc/choose.ts'
import { reportable } from '../solc/diagnostics.ts'
import { type Compiler, installedProgram, type Program } from '../solc/installed.ts'
import { isInstallable } from '../solc/native.ts'
import { runSolc, type SolcOutput } from '../solc/run.ts'
import { solcSettings } from '../solc/settings.ts'
import { compilerStore } from '../solc/user-store.ts'
import { type Source, withImports } from '../sources/graph.ts'
import type { Request, Target } from './request.ts'
import { saveUnits } from './save-units.ts'
import { splitWork } from './split.ts'

/** Few runs fetch anything, so they are spared the loading of what it needs. */
async function fetchCompiler(version: string, root: string): Promise<string> {
  return (await import('../solc/fetch.ts')).fetchCompiler(version, root)
}

/** One run of solc. */
interface Job {
  group: Group
  sources: Source[]
  targets: Target[]
}

const USUAL_OUTPUTS = [
  'abi',
  'metadata',
  'evm.methodIdentifiers',
  'evm.bytecode.object',
  'evm.bytecode.sourceMap',
  'evm.bytecode.linkReferences',
  'evm.deployedBytecode.object',
  'evm.deployedBytecode.sourceMap',
  'evm.deployedBytecode.linkReferences',
  'evm.deployedBytecode.immutableReferences',
]

const MEMORY_PER_COMPILER = 1.5 * 2 ** 30

/** How many compilers may run at once. */
export function parallelism({ threads }: Config): number {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY)
  return Math.max(
    1,
    Math.min(threads || availableParallelism(), Math.floor(memory / MEMORY_PER_COMPILER)),
  )
}

export async function findProgram(
  { version, program }: Compiler,
  { config, options }: Request,
): Promise<Program> {
  const found = program ?? installedProgram(version, config.root)
  if (found) return found
  if (config.offline) {
    throw new ProjectError(
      `solc ${version} is not installed, and offline mode forbids fetching it. ` +
        `Run once without it, or run: npm install --save-dev solc@${version}`,
    )
  }
  options.onProgress?.({ kind: 'fetching', version })
  return { kind: 'js', path: await fetchCompiler(version, config.root) }
}

function planJobs(targets: readonly Target[], lanes: number): Job[] {
  return [...new Set(targets.map(({ group }) => group))].flatMap((group) => {
    const own = targets.filter((target) => target.group === group)
    // Every part is given all the sources. solc numbers AST nodes across its whole input, and the
    // optimizer's choices can depend on those numbers.
    const sources = withImports(own.map(({ source }) => source))
    return splitWork(own, lanes).map((part) => ({ group, sources, targets: part }))
  })
}

export function solcInput(
  { compiler, profile, language }: Group,
  texts: ReadonlyMap<string, string>,
  selected: readonly string[],
  wanted: Record<string, string[]>,
): object {
  return {
    language,
    sources: Object.fromEntries([...texts].map(([name, content]) => [name, { content }])),
    settings: {
      ...solcSettings(profile, compiler.version, language),
      outputSelection: Object.fromEntries(selected.map((name) => [name, wanted])),
    },
  }
}

/** Compiles the targets on all cores, stores them and fills in their units. `texts` go by name. */
export async function compileTargets(
  request: Request,
  targets: readonly Target[],
  texts: ReadonlyMap<string, string>,
  numberings: ReadonlyMap<Group, Numbering> = new Map(),
): Promise<Diagnostic[]> {
  const { config, options, outputs } = request
  const lanes = parallelism(config)
  const jobs = planJobs(targets, lanes)
  const programs = new Map<Compiler, Program>()
  for (const compiler of new Set(jobs.map(({ group }) => group.compiler))) {
    programs.set(compiler, await findProgram(compiler, request))
  }
  const versions = [...programs.keys()].map(({ version }) => version)
  const installable = [...programs]
    .filter(([{ version }, { kind }]) => kind === 'js' && isInstallable(version))
    .map(([{ version }]) => version)
  const report = (): void => {
    const done = targets.filter(({ unit }) => unit).length
    options.onProgress?.({ kind: 'compiling', versions, installable, files: targets.length, done })
  }
  const warnings = new Map<string, Diagnostic>()
  const abort = new AbortController()

  const fetchAgain = memoize((version) => fetchCompiler(version, config.root))

  async function solc({ compiler }: Group, input: object): Promise<SolcOutput> {
    const program = programs.get(compiler) as Program
    const attempt = (): Promise<SolcOutput> =>
      runSolc(compiler.version, program, input, config.extraArgs, abort.signal)
    try {
      return await attempt()
    } catch (error) {
      // A solc-js in our own store may have been damaged since it was fetched.
      const isOurs = program.kind === 'js' && program.path.startsWith(compilerStore())
      if (!isOurs || config.offline || abort.signal.aborted) throw error
      await fetchAgain(compiler.version)
      return attempt()
    }
  }

  async function prepare({ group, sources }: Job): Promise<LinkedSources> {
    const own = new Map(sources.map(({ name }) => [name, texts.get(name) as string]))
    const numbering = numberings.get(group)
    if (!numbering) {
      return { texts: own, edits: new Map(), linkedPaths: new Map() }
    }
    return linkDynamically(config, sources, own, numbering, (names) =>
      solc(group, solcInput(group, own, names, { '': ['ast'] })),
    )
  }
  const prepared = new Map<Group, Promise<LinkedSources>>()
  const wanted = {
    '*': [...USUAL_OUTPUTS, ...outputs.filter((name) => name !== 'ast')],
    '': outputs.filter((name) => name === 'ast'),
  }

  async function run(job: Job): Promise<void> {
    const { group } = job
    const preparation = prepared.get(group) ?? prepare(job)
    prepared.set(group, preparation)
    const sources = await preparation
    const names = job.targets.map(({ source }) => source.name)
    const output = await solc(group, solcInput(group, sources.texts, names, wanted))
    const diagnostics = reportable(output.errors ?? [], config)
    const errors = diagnostics.filter(({ severity }) => severity === 'error')
    if (errors.length > 0) throw new CompileError(errors)
    const denied = diagnostics.filter(({ severity }) => severity === 'warning')
    if (config.deny !== 'never' && denied.length > 0) throw new CompileError(denied)
    for (const diagnostic of diagnostics) warnings.set(diagnostic.text, diagnostic)
    restoreSourceMaps(output, sources)
    saveUnits(request, job.targets, output, sources.linkedPaths)
    report()
  }

  report()
  const queue = jobs.values()
  const lane = async (): Promise<void> => {
    for (const job of queue) await run(job)
  }
  try {
    await Promise.all(Array.from({ length: lanes }, lane))
  } finally {
    abort.abort()
  }
  return [...warnings.values()]
}
