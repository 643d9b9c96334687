// Times cheatvm beside native forge, and its backends and engines beside one another.
// npm run bench -- [FOUNDRY_PROJECT...] [--only REGEX] [--pairs N] [--hardhat FOLDER]

import { basename, join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { compilerFlags, foundryBinary } from './forge.ts'
import { forkRows } from './fork.ts'
import { hardhatRows } from './hardhat.ts'
import { CHEATVM, type Command, type Comparison, compare, median, peakMemory } from './measure.ts'
import { scalingRows } from './scaling.ts'
import { stateRows } from './state.ts'

const WORKLOADS = join(import.meta.dirname, 'workloads')

/** The most that we aim to take of forge's wall time. */
const TARGETS = {
  Arithmetic: 0.6,
  Hashing: 0.6,
  Calls: 0.45,
  Storage: 0.45,
  Cheats: 0.9,
  Fuzz: 0.8,
  Invariants: 0.5,
  Isolated: 0.9,
  Recording: 1.5,
  Signatures: 1.2,
  Proofs: 4,
  Startup: 4,
}
const PROJECT_TARGET = 0.8
/** The workloads that are a count of runs, with that count. */
const RUNS = { Fuzz: 50_000, Invariants: 128 * 500 }

const { values: options, positionals: projects } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    pairs: { type: 'string', default: '5' },
    hardhat: { type: 'string' },
  },
})
const pairs = Number(options.pairs)
if (!Number.isInteger(pairs) || pairs < 1) throw new Error('--pairs takes a whole number above 0')
const isWanted = (name: string): boolean => new RegExp(options.only).test(name)

function cheatvm(cwd: string, ...flags: string[]): Command {
  return { program: process.execPath, args: [CHEATVM, 'test', ...flags], cwd }
}

function forge(cwd: string, ...flags: string[]): Command {
  return { program: foundryBinary('forge'), args: ['test', ...compilerFlags(cwd), ...flags], cwd }
}

function only(workload: string): string[] {
  return ['-j', '1', '--match-contract', `^${workload}$`]
}

function ratioColumns({ ratios }: Comparison): object {
  const spread = `${ratios[0]?.toFixed(2)} to ${ratios.at(-1)?.toFixed(2)}`
  return { ratio: round(median(ratios)), spread }
}

function round(value: number | undefined, digits = 2): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(digits))
}

function print(title: string, rows: Record<string, object>): void {
  if (Object.keys(rows).length === 0) return
  console.log(`\n${title}`)
  console.table(rows)
}

async function besideForge(): Promise<void> {
  const jobs = [
    ...Object.entries(TARGETS).map(([name, target]) => ({
      name,
      target,
      root: WORKLOADS,
      flags: only(name),
    })),
    ...projects.map((root) => ({
      name: basename(resolve(root)),
      target: PROJECT_TARGET,
      root: resolve(root),
      // Guidance finds real counterexamples in suites that pass under forge.
      flags: ['--allow-failure'],
    })),
  ]
  const rows: Record<string, object> = {}
  for (const { name, target, root, flags } of jobs.filter((job) => isWanted(job.name))) {
    console.error(`Timing ${name}`)
    const [ours, theirs] = [cheatvm(root, ...flags), forge(root, ...flags)]
    const comparison = await compare(ours, theirs, pairs)
    rows[name] = {
      'cheatvm s': round(comparison.subject),
      'forge s': round(comparison.baseline),
      ...ratioColumns(comparison),
      target,
      'cheatvm MB': round(await peakMemory(ours), 0),
      'forge MB': round(await peakMemory(theirs), 0),
    }
  }
  print(`Wall time beside forge, median of ${pairs} pairs`, rows)
}

async function guidance(): Promise<void> {
  const rows: Record<string, object> = {}
  for (const [workload, runs] of Object.entries(RUNS)) {
    for (const flags of [[], ['--no-guidance']]) {
      const name = `${workload}, ${flags.length > 0 ? 'unguided' : 'guided'}`
      if (!isWanted(name)) continue
      const ours = cheatvm(WORKLOADS, ...only(workload), ...flags)
      const { subject, baseline } = await compare(ours, forge(WORKLOADS, ...only(workload)), pairs)
      rows[name] = { cheatvm: Math.round(runs / subject), forge: Math.round(runs / baseline) }
    }
  }
  print('Fuzz runs or invariant calls a second', rows)
}

async function alternatives(): Promise<void> {
  // The reference engine would take minutes over the larger workloads.
  const jobs = [
    { workload: 'Calls', flags: ['--backend', 'precompile'] },
    { workload: 'Signatures', flags: ['--backend', 'precompile'] },
    { workload: 'Startup', flags: ['--engine', 'reference'] },
    { workload: 'Signatures', flags: ['--engine', 'reference'] },
  ]
  const rows: Record<string, object> = {}
  for (const { workload, flags } of jobs) {
    const name = `${workload}, ${flags[1]}`
    if (!isWanted(name)) continue
    const usual = cheatvm(WORKLOADS, ...only(workload))
    rows[name] = ratioColumns(
      await compare(cheatvm(WORKLOADS, ...only(workload), ...flags), usual, pairs),
    )
  }
  print('Wall time beside the default backend and engine', rows)
}

await besideForge()
await guidance()
await alternatives()
if (isWanted('Scaling')) print('With ten times the work', await scalingRows(cheatvm, pairs))
if (isWanted('State')) print('As the state and the chain grow', stateRows(pairs))
if (isWanted('Hardhat')) print('CPU time beside Hardhat 3', hardhatRows(options.hardhat, pairs))
if (isWanted('Fork')) print('On a fork, 50 ms away', await forkRows({ cheatvm, forge }, pairs))
