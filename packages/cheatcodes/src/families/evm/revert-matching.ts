import { Buffer, isAscii } from 'node:buffer'
import { type Address, asBuffer, checksumAddress, equalBytes, type Outcome, toHex } from '#evm'
import { firstBytesIn, selectorOf } from '../../abi/decode.ts'
import { CHEATCODE_ERROR_SELECTOR, ERROR_SELECTOR } from '../../format/revert.ts'
import type { CheatSettings } from '../../settings.ts'

/** A revert that a test looks for. What is left out matches anything. */
export interface RevertPattern {
  readonly data: Uint8Array | undefined
  readonly reverter: Address | undefined
  /** Whether equal selectors are enough. */
  readonly isPartial: boolean
  /** Whether the data may appear anywhere in the message. */
  readonly isSubstring?: boolean
}

/** The message inside `Error(string)` or `CheatcodeError(string)`. Other data is left as it is. */
export function unwrapMessage(data: Uint8Array): Uint8Array {
  const selector = selectorOf(data)
  const isWrapped = selector === ERROR_SELECTOR || selector === CHEATCODE_ERROR_SELECTOR
  return (isWrapped && firstBytesIn(data, 4)) || data
}

/** Revert data as text where it is text, and as hex otherwise. */
export function showRevertData(data: Uint8Array): string {
  const text = firstBytesIn(data, 0) ?? (isAscii(data) ? data : undefined)
  return text ? asBuffer(text).toString() : toHex(data)
}

function matchesPlainly(pattern: RevertPattern, expected: Uint8Array, output: Uint8Array): boolean {
  if (pattern.isPartial && selectorOf(output) === selectorOf(expected)) return true
  if (selectorOf(expected) !== CHEATCODE_ERROR_SELECTOR && equalBytes(output, expected)) return true
  const message = unwrapMessage(output)
  if (equalBytes(message, expected)) return true
  return pattern.isSubstring === true && asBuffer(message).includes(asBuffer(expected))
}

/** Says how a failed call differs from the pattern, or gives undefined when it matches. */
export function findRevertMismatch(
  pattern: RevertPattern,
  outcome: Outcome,
  reverter: Address | undefined,
  settings: CheatSettings,
): string | undefined {
  if (pattern.reverter && reverter && pattern.reverter !== reverter) {
    const sides = [reverter, pattern.reverter].map(checksumAddress)
    return `Reverter != expected reverter: ${sides.join(' != ')}`
  }
  const expected = pattern.data
  if (!expected) return undefined
  let { output } = outcome
  if (expected.length > 0 && output.length === 0) {
    if (!outcome.reason || !settings.rules.matchesEvmErrors) {
      return 'call reverted as expected, but without data'
    }
    output = Buffer.from(`EvmError: ${outcome.reason}`)
  }
  if (matchesPlainly(pattern, expected, output)) return undefined

  // Forge's last resort is to compare the two descriptions.
  const describe = (data: Uint8Array): string => {
    const isMute = data.length === 0 || (data.length < 4 && !isAscii(data))
    return isMute ? `EvmError: ${outcome.reason ?? 'Revert'}` : settings.describeRevert(data)
  }
  const actualText = describe(unwrapMessage(output))
  const expectedText = describe(expected)
  if (actualText === expectedText) return undefined
  return `Error != expected error: ${actualText} != ${expectedText}`
}
