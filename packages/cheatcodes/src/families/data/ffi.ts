import { Buffer } from 'node:buffer'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { decodeText, describeSystemError } from './file-io.ts'
import type { ProgramResult } from './programs.ts'
import { trim } from './rust-text.ts'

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
  const { execute } = await import('./programs.ts')
  const result = await execute(settings, command).catch((error) => {
    if (error instanceof CheatError) throw error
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
