import { Buffer } from 'node:buffer'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs'
import { Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Readable } from 'node:stream'
import spawn from 'cross-spawn'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { MAX_FFI_OUTPUT, tooLarge } from './limits.ts'

/** What forge reports for a program that a signal ended. */
const EXIT_CODE_OF_SIGNAL = 69
const READ_AT_ONCE = constants.O_RDONLY | constants.O_NONBLOCK

export interface ProgramResult {
  exitCode: number
  stdout: Buffer
  stderr: Buffer
}

/** Pairs of pipes that no program is writing to. Making one starts a process, so they are kept. */
const idlePipes: string[][] = []

/**
 * Paths of two real pipes. Node's own are sockets, which a program on Linux cannot open as
 * `/dev/stdout`. They must do where pipes cannot be made, and then this is empty.
 */
function makePipes(): string[] {
  if (process.platform !== 'linux') return []
  let folder: string | undefined
  try {
    folder = mkdtempSync(join(tmpdir(), 'cheatvm-'))
    const paths = [join(folder, 'out'), join(folder, 'err')]
    execFileSync('mkfifo', paths, { stdio: 'ignore' })
    return paths.map((path) => `/proc/self/fd/${openSync(path, READ_AT_ONCE)}`)
  } catch {
    return []
  } finally {
    if (folder) rmSync(folder, { recursive: true })
  }
}

export async function execute(
  { root, environmentVariables }: CheatSettings,
  [program = '', ...args]: readonly string[],
): Promise<ProgramResult> {
  const options = { cwd: root, env: Object.fromEntries(environmentVariables) }
  const pipes = idlePipes.pop() ?? makePipes()
  const writers = pipes.map((pipe) => openSync(pipe, 'w'))
  const readers = pipes.map(
    (pipe) => new Socket({ fd: openSync(pipe, READ_AT_ONCE), writable: false }),
  )
  let child: ReturnType<typeof spawn>
  try {
    child = spawn(program, args, { ...options, stdio: ['ignore', ...writers] })
  } catch (error) {
    // On Windows, cross-spawn refuses arguments that would not reach a batch file as text.
    throw 'code' in Object(error) ? error : new CheatError((error as Error).message)
  } finally {
    for (const writer of writers) closeSync(writer)
  }
  const read = async (stream: Readable): Promise<Buffer> => {
    const chunks: Buffer[] = []
    let size = 0
    for await (const chunk of stream) {
      chunks.push(chunk)
      size += chunk.length
      if (size <= MAX_FFI_OUTPUT) continue
      child.kill('SIGKILL')
      throw tooLarge(`the output of ${quote(program)}`, MAX_FFI_OUTPUT)
    }
    return Buffer.concat(chunks)
  }
  const [[code], stdout, stderr] = await Promise.all([
    once(child, 'exit'),
    read(readers[0] ?? (child.stdout as Readable)),
    read(readers[1] ?? (child.stderr as Readable)),
  ])
  idlePipes.push(pipes)
  return { exitCode: code ?? EXIT_CODE_OF_SIGNAL, stdout, stderr }
}
