import { Buffer } from 'node:buffer'
import type { ExecFileException } from 'node:child_process'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { decodeText, describeSystemError } from './file-io.ts'
import { MAX_FFI_OUTPUT, tooLarge } from './limits.ts'
import { trim } from './rust-text.ts'

/** What forge reports for a program that a signal ended. */
const EXIT_CODE_OF_SIGNAL = 69

interface ProgramResult {
  exitCode: number
  stdout: Buffer
  stderr: Buffer
}

async function execute(
  { root, environmentVariables }: CheatSettings,
  [program = '', ...args]: readonly string[],
): Promise<ProgramResult> {
  const { execFile } = await import('node:child_process')
  const env = Object.fromEntries(environmentVariables)
  const options = {
    cwd: root,
    env,
    encoding: 'buffer',
    maxBuffer: MAX_FFI_OUTPUT,
    killSignal: 'SIGKILL',
  } as const
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (typeof error?.code === 'string') reject(error)
      else resolve({ exitCode: error ? (error.code ?? EXIT_CODE_OF_SIGNAL) : 0, stdout, stderr })
    })
    child.stdin?.end()
  })
}

/** Output is trimmed, and decoded if it is all hex. */
function decodeOutput(output: Buffer): Buffer {
  const text = trim(decodeText(output))
  const digits = text.replace(/^0x/, '')
  const isHex = digits.length % 2 === 0 && !/[^\da-f]/i.test(digits)
  return isHex ? Buffer.from(digits, 'hex') : Buffer.from(text)
}

async function runProgram(settings: CheatSettings, command: string[]): Promise<ProgramResult> {
  if (!settings.allowsFfi) {
    throw new CheatError(
      'FFI is disabled; add the `--ffi` flag to allow tests to call external commands',
    )
  }
  if (!command[0]) throw new CheatError("can't execute empty command")
  const result = await execute(settings, command).catch((error: ExecFileException) => {
    if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
      throw tooLarge(`the output of ${quote(command[0] ?? '')}`, MAX_FFI_OUTPUT)
    }
    const line = `cd ${quote(settings.root)} && ${command.map(quote).join(' ')}`
    throw new CheatError(`failed to execute command ${line}: ${describeSystemError(error)}`)
  })
  return { ...result, stdout: decodeOutput(result.stdout) }
}

export const ffi = defineCheatcodes({
  name: 'ffi',
  isExternal: true,
  address: VM_ADDRESS,
  types: ['struct FfiResult { int32 exitCode; bytes stdout; bytes stderr; }'],
  cheats: (cheat) => [
    cheat(
      'ffi(string[] commandInput) returns (bytes result)',
      'Runs a program with a list of arguments, and returns its output, decoded if it is hex.',
      async ({ settings }, [command]) => {
        const { exitCode, stdout, stderr } = await runProgram(settings, command)
        if (exitCode === 0) return stdout
        const shown = `[${command.map(quote).join(', ')}]`
        throw new CheatError(`ffi command ${shown} exited with code ${exitCode}. stderr: ${stderr}`)
      },
    ),
    cheat(
      'tryFfi(string[] commandInput) returns (FfiResult result)',
      'Runs a program as `ffi` does, and returns its exit code and both outputs.',
      ({ settings }, [command]) => runProgram(settings, command),
    ),
  ],
})
