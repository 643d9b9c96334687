// Runs programs on forge and on cheatvm, many to a process.

import { hash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { writeAtomically } from '#compiler'
import { compilerFlags, foundryBinary } from '../../bench/forge.ts'
import { cheatvm, REPOSITORY, start, testsIn } from '../../test/cli/cheatvm.ts'
import { type Chain, startChain } from './chain.ts'
import { encodeProgram } from './encode.ts'
import { type Observations, readTraces } from './observations.ts'
import { isInvariant, type Program } from './program.ts'

export interface RigOptions {
  /** Test contracts, and so programs in one process. Each takes time to compile. */
  readonly seats: number
  readonly engine?: string
}

export type Tool = 'forge' | 'cheatvm'

/** What a tool gave for a program that ended its process, or that it could not run to its end. */
export const CRASH = 'crash'

/** All of one length, so that gas does not depend on the seat. */
function nameOf(seat: number): string {
  return String(seat).padStart(3, '0')
}

type Kind = 'Unit' | 'Campaign'

function kindOf(program: Program): Kind {
  return isInvariant(program) ? 'Campaign' : 'Unit'
}

function seatsFor(kind: Kind, count: number): number {
  return kind === 'Unit' ? count : Math.ceil(count / 3)
}

/** Leaves a file alone that is right already, since another run may be reading it. */
function provide(path: string, content: string | Buffer): void {
  if (existsSync(path) && readFileSync(path).equals(Buffer.from(content))) return
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, content)
}

function layOutProject(root: string, count: number): void {
  for (const file of ['foundry.toml', 'allocs.json', 'src/Interpreter.sol']) {
    provide(join(root, file), readFileSync(join(import.meta.dirname, 'project', file)))
  }
  const seats = (['Unit', 'Campaign'] as const).flatMap((kind) =>
    Array.from({ length: seatsFor(kind, count) }, (_, seat) => nameOf(seat)).map(
      (name) => `contract ${kind}${name} is ${kind} { constructor() Seat("${name}") {} }\n`,
    ),
  )
  mkdirSync(join(root, 'answers'), { recursive: true })
  provide(
    join(root, 'test/Seats.t.sol'),
    `pragma solidity ^0.8.25;\nimport "../src/Interpreter.sol";\n${seats.join('')}`,
  )
}

export class Rig {
  private readonly root: string
  private readonly chain: Chain
  private readonly options: RigOptions
  private readonly forgeFlags: readonly string[]

  static async start(options: RigOptions): Promise<Rig> {
    // It is kept, so that the interpreter is compiled once and forge runs each program once.
    const root = join(REPOSITORY, 'cache', `differential-${options.seats}`)
    layOutProject(root, options.seats)
    const { code, stdout, stderr } = await cheatvm(['build'], { cwd: root })
    if (code !== 0) throw new Error(`the interpreter does not compile:\n${stdout}${stderr}`)
    const artifact = readFileSync(join(root, 'out/Interpreter.sol/Interpreter.json'), 'utf8')
    // It ends with the length of a constructor's script.
    const interpreter = `${JSON.parse(artifact).deployedBytecode.object}0000`
    provide(join(root, 'code'), Buffer.from(interpreter.slice(2), 'hex'))
    return new Rig(root, await startChain(interpreter), options)
  }

  private constructor(root: string, chain: Chain, options: RigOptions) {
    this.root = root
    this.chain = chain
    this.options = options
    this.forgeFlags = compilerFlags(root)
  }

  stop(): void {
    this.chain.stop()
  }

  /** Asks forge only about programs that it has not run before. */
  async askForge(programs: readonly Program[]): Promise<Map<Program, Observations>> {
    const fileOf = ({ seed, ...program }: Program): string =>
      join(this.root, 'answers', hash('sha256', JSON.stringify([program, this.chain.names])))
    const results = await this.run(
      'forge',
      programs.filter((program) => !existsSync(fileOf(program))),
    )
    for (const program of programs) {
      const [file, fresh] = [fileOf(program), results.get(program)]
      if (fresh) writeAtomically(file, JSON.stringify([...fresh]))
      else results.set(program, new Map(JSON.parse(readFileSync(file, 'utf8'))))
    }
    return results
  }

  async run(tool: Tool, programs: readonly Program[]): Promise<Map<Program, Observations>> {
    const results = new Map<Program, Observations>()
    const byFlags = new Map<string, Program[]>()
    for (const program of programs) {
      const key = [kindOf(program), ...this.flagsOf(program)].join(' ')
      byFlags.set(key, [...(byFlags.get(key) ?? []), program])
    }
    for (const waiting of byFlags.values()) {
      // Those that ended before a crash, whose verdicts went with it.
      const cleared: Program[] = []
      for (const queue of [waiting, cleared]) {
        while (queue.length > 0) {
          const batch = queue.splice(0, seatsFor(kindOf(queue[0] as Program), this.options.seats))
          const { seen, crash } = await this.runBatch(tool, batch)
          const started = [...seen.keys()]
          if (crash === undefined) for (const entry of seen) results.set(...entry)
          else {
            results.set(started.pop() as Program, new Map([[CRASH, crash]]))
            cleared.push(...started)
            queue.unshift(...batch.filter((program) => !seen.has(program)))
          }
        }
      }
    }
    return results
  }

  private flagsOf(program: Program): string[] {
    return [
      ...(program.isolate ? ['--isolate'] : []),
      ...(program.startsOnFork ? ['--fork-url', this.chain.url, '--fork-block-number', '4'] : []),
    ]
  }

  private async runBatch(
    tool: Tool,
    batch: readonly Program[],
  ): Promise<{ seen: Map<Program, Observations>; crash?: string }> {
    const folder = mkdtempSync(join(this.root, 'batch-'))
    const traces = join(folder, 'traces')
    for (const [seat, program] of batch.entries()) {
      writeFileSync(join(folder, nameOf(seat)), encodeProgram(program, this.chain.names))
    }
    const [first] = batch as [Program]
    const seats = `${tool === 'forge' ? '^BeforeForks$|' : ''}^${kindOf(first)}(${[...batch.keys()].map(nameOf).join('|')})$`
    const flags = ['test', '--json', '-j', '1', '--match-contract', seats, ...this.flagsOf(first)]
    const env = {
      BATCH: `${basename(folder)}/`,
      NODE_URL: this.chain.url,
      FOUNDRY_INVARIANT_FAILURE_PERSIST_DIR: folder,
    }
    const run = await (tool === 'cheatvm'
      ? cheatvm([...flags, '--no-guidance', '--engine', this.options.engine ?? 'wasm'], {
          cwd: this.root,
          env,
        })
      : start(foundryBinary('forge'), [...flags, ...this.forgeFlags], {
          cwd: this.root,
          env: {
            ...env,
            FOUNDRY_CACHE_PATH: 'cache/forge',
            FOUNDRY_OUT: 'cache/forge-out',
            RUST_BACKTRACE: '0',
          },
        }).ended)
    if (!existsSync(traces)) throw new Error(`${tool} ran no program:\n${run.stdout}${run.stderr}`)
    const bySeat = readTraces(readFileSync(traces, 'utf8'))
    rmSync(folder, { recursive: true })
    const seen = new Map([...bySeat].map(([seat, values]) => [batch[seat] as Program, values]))
    if (!run.stdout.startsWith('{')) return { seen, crash: run.stderr.trim() }
    for (const [name, { status, reason, kind }] of testsIn(run)) {
      const values = bySeat.get(Number(/(\d+) /.exec(name)?.[1]))
      values
        ?.set('status', status)
        .set('reason', reason ?? '')
        .set('gas', String(kind.Unit?.gas))
      values?.set('reverts', String(kind.Invariant?.reverts))
    }
    return { seen }
  }
}
