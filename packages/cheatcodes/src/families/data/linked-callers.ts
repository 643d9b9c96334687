// `dynamic_test_linking` compiles a `new` to the same call that a test could make by hand. Only what the
// caller was compiled from tells the two apart.

import { fromHex, type Hex, Opcode, pushSize } from '#evm'
import type { CheatContext } from '../../define.ts'
import type { Artifact } from '../../settings.ts'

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

function links(artifact: Artifact | undefined, path: unknown): boolean {
  return artifact?.linkedPaths?.includes(path as string) === true
}

/**
 * Whether the calling code was linked to the contract that it asks for. On a fork, such a helper may have
 * no access to cheatcodes, as when it was etched or came from the chain's factory, and must work all the same.
 */
export function isLinkedCall({ evm, settings }: CheatContext<unknown>, [path]: unknown[]): boolean {
  const code = evm.frame?.code
  if (!code) return false
  const isRunning = ({ deployedCode, creationCode }: Artifact): boolean =>
    startsAs(code, deployedCode) || startsAs(code, creationCode)
  return settings.artifacts().some((artifact) => links(artifact, path) && isRunning(artifact))
}

/** Whether a `deployCode` stands for a `new`. Most do in the test or its imports, which spares the search. */
export function isLinkedCreation(context: CheatContext<unknown>, path: string): boolean {
  return links(context.settings.runningArtifact, path) || isLinkedCall(context, [path])
}
