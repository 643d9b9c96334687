import type { Answer, Call, Outcome } from '#evm'
import { encodeAbi } from '../../abi/encode.ts'
import { encodeCheatcodeError } from '../../cheat-error.ts'

/** The value that a call moves. A delegatecall only inherits `msg.value`, so it has none. */
export function transferredValue(call: Call): bigint | undefined {
  return call.kind === 'delegatecall' ? undefined : call.value
}

/** Fails a call with forge's `CheatcodeError(message)`. */
export function revertWith(message: string): Answer {
  return { status: 'revert', output: encodeCheatcodeError(message) }
}

/** Revert data that is a string with no selector, as some of forge's messages are. */
export function encodeBareText(message: string): Uint8Array {
  return encodeAbi([{ name: '', type: { kind: 'string' } }], [message])
}

/** Forge hides a call from the remaining families once an expectation of a revert has judged it. */
export function isJudged({ isFinal }: Outcome): boolean {
  return isFinal
}

/** Whether this is the end of a test function, with no revert that a later check would hide. */
export function isEndOfTest(call: Call, outcome: Outcome): boolean {
  if (call.depth > 0 || call.isCreation || call.isCheat) return false
  return outcome.status !== 'revert' && !isJudged(outcome)
}
