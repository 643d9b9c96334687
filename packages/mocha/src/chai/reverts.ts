import { type ErrorFragment, Interface, isHexString, type Result, toBeHex } from 'ethers'
import type { ExpectedArguments } from './arguments.ts'
import type { Check, Settled } from './pending.ts'
import { findReceipt } from './receipt.ts'
import { show } from './values.ts'

const BUILT_IN = new Interface([])
const MAX_NESTING = 8

interface Revert {
  /** Undefined when only a receipt tells of it. */
  readonly data: string | undefined
  readonly description: string
}

/** ethers and viem each wrap the node's error in their own. */
function findRevertData(error: unknown, depth = 0): Revert | undefined {
  if (typeof error !== 'object' || error === null || depth > MAX_NESTING) return undefined
  const { code, data, message, receipt, ...rest } = error as Record<string, unknown>
  const description = String(message)
  if (code === 'CALL_EXCEPTION' && receipt) return { data: undefined, description }
  const inner = [(error as Error).cause, rest.error, Object(rest.info).error]
    .map((wrapped) => findRevertData(wrapped, depth + 1))
    .find(Boolean)
  const isRevert = (code === 3 || code === 'CALL_EXCEPTION') && isHexString(data)
  return inner ?? (isRevert ? { data, description } : undefined)
}

/** Undefined for a success. An error that is no revert is thrown again, so that it cannot pass. */
async function revertOf(subject: Settled): Promise<Revert | undefined> {
  try {
    if ('error' in subject) throw subject.error
    const { status, output, reason } = Object(subject.value)
    // `runtime.call` and `runtime.send` give a revert as a value.
    if (status === 'revert' || status === 'halt') {
      return { data: output, description: `execution reverted: ${reason}` }
    }
    const hasFailed = status === 'reverted' || (await findReceipt(subject.value))?.status === 0
    return hasFailed ? { data: undefined, description: 'its receipt has the status 0' } : undefined
  } catch (error) {
    const revert = findRevertData(error)
    if (revert) return revert
    throw error
  }
}

function revertCheck(
  expected: () => string,
  accepts?: (data: string) => Promise<boolean> | boolean,
): Check {
  return async (subject) => {
    const revert = await revertOf(subject)
    if (!revert) return { holds: false, expected: expected(), actual: 'it succeeded' }
    if (accepts && revert.data === undefined) {
      throw new TypeError('a receipt has no revert data. Give `expect` the call, without `await`.')
    }
    const holds = (await accepts?.(revert.data as string)) ?? true
    return { holds, expected: expected(), actual: `got: ${revert.description}` }
  }
}

function decode(
  abi: Interface,
  fragment: ErrorFragment | string,
  data: string,
): Result | undefined {
  try {
    return abi.decodeErrorResult(fragment, data)
  } catch {
    // It is another error, or one with malformed arguments.
    return undefined
  }
}

export const reverted: Check = revertCheck(() => 'revert')

export const revertedWithoutReason: Check = revertCheck(
  () => 'revert without data',
  (data) => data === '0x',
)

export function revertedWith(reason: unknown): Check {
  if (typeof reason !== 'string' && !(reason instanceof RegExp)) {
    throw new TypeError(`revertedWith needs a string or a RegExp, but got ${show(reason)}`)
  }
  return revertCheck(
    () => `revert with ${show(reason)}`,
    (data) => {
      const actual: string | undefined = decode(BUILT_IN, 'Error(string)', data)?.[0]
      return typeof reason === 'string' ? actual === reason : (actual?.search(reason) ?? -1) >= 0
    },
  )
}

export function revertedWithPanic(code?: bigint | number): Check {
  const expected = code === undefined ? 'revert with a panic' : `revert with panic ${toBeHex(code)}`
  return revertCheck(
    () => expected,
    (data) => {
      const actual: bigint | undefined = decode(BUILT_IN, 'Panic(uint256)', data)?.[0]
      return actual !== undefined && actual === BigInt(code ?? actual)
    },
  )
}

export function revertedWithCustomError(
  abi: Interface,
  fragment: ErrorFragment,
  args: ExpectedArguments,
): Check {
  return revertCheck(
    () => `revert with ${args.describe()}`,
    (data) => {
      const actual = decode(abi, fragment, data)
      return actual !== undefined && args.accept(actual)
    },
  )
}
