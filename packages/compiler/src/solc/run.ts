import { once } from 'node:events'
import { createRequire } from 'node:module'
import type { Abi } from 'abitype'
import type { ByteRange, LinkReferences } from '../build/types.ts'
import { type Diagnostic, ProjectError } from '../errors.ts'
import type { Program } from './installed.ts'

export interface SolcBytecode {
  /** Hex, with a placeholder for each library that is not linked. */
  object?: string
  sourceMap?: string
  linkReferences?: LinkReferences
  immutableReferences?: Record<string, ByteRange[]>
  [extra: string]: unknown
}

export interface SolcContract {
  abi?: Abi
  metadata?: string
  evm?: {
    bytecode?: SolcBytecode
    deployedBytecode?: SolcBytecode
    methodIdentifiers?: Record<string, string>
    [extra: string]: unknown
  }
  [extra: string]: unknown
}

export interface SolcMessage {
  severity: Diagnostic['severity']
  errorCode?: string
  message: string
  formattedMessage?: string
  sourceLocation?: { file: string; start?: number }
}

export interface SolcOutput {
  errors?: SolcMessage[]
  sources?: Record<string, { id: number; ast?: unknown }>
  contracts?: Record<string, Record<string, SolcContract>>
}

/**
 * Runs one standard-JSON compilation in a process of its own. solc-js has no command line, but in
 * this mode the arguments of a stock solc change no code either.
 */
export async function runSolc(
  version: string,
  { kind, path }: Program,
  input: object,
  extraArgs: readonly string[],
  signal?: AbortSignal,
): Promise<SolcOutput> {
  // A run with a warm cache starts sooner without these.
  const { spawn } = await import('node:child_process')
  const { text } = await import('node:stream/consumers')
  const driver = createRequire(import.meta.url).resolve('#solc-js')
  const child =
    kind === 'native'
      ? spawn(path, [...extraArgs, '--standard-json'], { signal })
      : spawn(process.execPath, [driver, path, version], { signal })
  // A compiler that dies early closes the pipe. Its exit is what gets reported.
  child.stdin.on('error', () => {}).end(JSON.stringify(input))
  let problem: string
  try {
    const [stdout, stderr, [code, killedBy]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ])
    if (code === 0) return JSON.parse(stdout)
    problem = `${killedBy ?? `exit code ${code}`}\n${stderr.trim().slice(-2000)}`
  } catch (error) {
    problem = (error as Error).message
  }
  throw new ProjectError(
    `solc ${version} (${path}) crashed. Check that memory suffices, or choose another compiler ` +
      `with --use. It ended with: ${problem.trim()}`,
  )
}
