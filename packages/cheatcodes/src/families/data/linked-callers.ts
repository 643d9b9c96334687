// On a fork, a test's helper may have no access to cheatcodes, as when it was etched or came from the
// chain's factory. Its `new` must work all the same, although it is compiled as a cheatcode.

import { fromHex, type Hex, Opcode, pushSize } from '#evm'
import type { CheatContext } from '../../define.ts'
import type { Artifact } from '../../settings.ts'
import { isLinkedPath } from './artifact-code.ts'

/** The compiler leaves zeroes for immutables and libraries, and arguments follow creation code. */
function startsAs(code: Uint8Array, compiled: Hex = '0x'): boolean {
  const wanted = fromHex(compiled)
  for (let at = 0; at < wanted.length; at++) {
    const byte = wanted[at] as number
    if (code[at] !== byte) return false
    if (byte !== Opcode.Push20 && byte !== Opcode.Push32) continue
    const size = pushSize(byte)
    if (!wanted.subarray(at + 1, at + 1 + size).some(Boolean)) at += size
  }
  return wanted.length > 0
}

/** Whether code that was compiled from a test or a script asks for a contract of `src`. */
export function isLinkedCall({ evm, settings }: CheatContext<unknown>, [path]: unknown[]): boolean {
  const code = evm.frame?.code
  if (!code || !isLinkedPath(settings, path as string)) return false
  const isWanted = ({ sourcePath, name }: Artifact): boolean => `${sourcePath}:${name}` === path
  const isRunning = (artifact: Artifact): boolean =>
    settings.isLinking(artifact.sourcePath) &&
    (startsAs(code, artifact.deployedCode) || startsAs(code, artifact.creationCode))
  return settings.artifacts().some(isWanted) && settings.artifacts().some(isRunning)
}
