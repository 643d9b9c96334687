import { Buffer } from 'node:buffer'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import { quote } from '../../format/values.ts'
import type { CheatSettings } from '../../settings.ts'
import { decodeText, describeSystemError } from './file-io.ts'
import { parseScalar } from './parse-value.ts'
import type { ProgramResult } from './programs.ts'
import { trim } from './rust-text.ts'

function textOf(output: Buffer): string {
  return trim(decodeText(output))
}

/** Says why a text is not hex, in the words of forge's decoder. */
function findHexFault(text: string): string | undefined {
  const digits = text.replace(/^0x/, '')
  if (Buffer.byteLength(digits) % 2 !== 0) return 'odd number of digits'
  const found = /[^\da-f]/iu.exec(digits)
  return found ? `invalid character '${found[0]}' at position ${found.index}` : undefined
}

function decodeIfHex(text: string): Buffer {
  return findHexFault(text) ? Buffer.from(text) : Buffer.from(text.replace(/^0x/, ''), 'hex')
}

async function runProgram(settings: CheatSettings, command: string[]): Promise<ProgramResult> {
  if (!settings.allowsFfi) {
    throw new CheatError(
      'FFI is disabled; add the `--ffi` flag to allow tests to call external commands',
    )
  }
  if (!command[0]) throw new CheatError("can't execute empty command")
  const { execute } = await import('./programs.ts')
  return execute(settings, command).catch((error) => {
    if (error instanceof CheatError) throw error
    const line = `cd ${quote(settings.root)} && ${command.map(quote).join(' ')}`
    throw new CheatError(`failed to execute command ${line}: ${describeSystemError(error)}`)
  })
}

async function outputOf(settings: CheatSettings, command: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await runProgram(settings, command)
  const text = textOf(stdout)
  if (exitCode === 0) return text
  const shown = `[${command.map(quote).join(', ')}]`
  throw new CheatError(`ffi command ${shown} exited with code ${exitCode}. stderr: ${stderr}`)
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
      async ({ settings }, [command]) => decodeIfHex(await outputOf(settings, command)),
    ),
    cheat(
      'ffiString(string[] commandInput) returns (string result)',
      'Runs a program, and returns its trimmed output as text, even if that is hex.',
      ({ settings }, [command]) => outputOf(settings, command),
    ),
    cheat(
      'ffiUint(string[] commandInput) returns (uint256 result)',
      'Runs a program, and reads its output as `parseUint` does.',
      async ({ settings }, [command]) => parseScalar(await outputOf(settings, command), 'uint256'),
    ),
    cheat(
      'ffiBytes(string[] commandInput) returns (bytes result)',
      'Runs a program whose output must be hex, and decodes that.',
      async ({ settings }, [command]) => {
        const text = await outputOf(settings, command)
        const fault = findHexFault(text)
        if (fault) throw new CheatError(`failed parsing ffi stdout as bytes: ${fault}`)
        return decodeIfHex(text)
      },
    ),
    cheat(
      'tryFfi(string[] commandInput) returns (FfiResult result)',
      'Runs a program as `ffi` does, and returns its exit code and both outputs.',
      async ({ settings }, [command]) => {
        const result = await runProgram(settings, command)
        return { ...result, stdout: decodeIfHex(textOf(result.stdout)) }
      },
    ),
  ],
})
