import { type ErrorFragment, Interface, isHexString, type Result, toBeHex } from 'ethers'
import type { ExpectedArguments } from './arguments.ts'
import type { Check, Settled } from './pending.ts'
import { findReceipt, receiptByHash } from './receipt.ts'
import { integerOf, show } from './values.ts'

const BUILT_IN = new Interface(['error Error(string)', 'error Panic(uint256)'])
/** The types of which every word is a value. */
const WORD = /^(u?int\d+|bytes\d+|bool)$/
const MAX_NESTING = 8
/** The status of a failed receipt in ethers, in viem and in JSON-RPC. */
const FAILED: unknown[] = [0, 'reverted', '0x0']

/** The codes of Solidity's panics, for `revertedWithPanic`. */
export const PANIC_CODES = {
  ASSERTION_ERROR: 0x1,
  ARITHMETIC_OVERFLOW: 0x11,
  /** Its name in Hardhat 2, which tests still use. */
  ARITHMETIC_UNDER_OR_OVERFLOW: 0x11,
  DIVISION_BY_ZERO: 0x12,
  ENUM_CONVERSION_OUT_OF_BOUNDS: 0x21,
  INCORRECTLY_ENCODED_STORAGE_BYTE_ARRAY: 0x22,
  POP_ON_EMPTY_ARRAY: 0x31,
  ARRAY_ACCESS_OUT_OF_BOUNDS: 0x32,
  TOO_MUCH_MEMORY_ALLOCATED: 0x41,
  ZERO_INITIALIZED_VARIABLE: 0x51,
} as const

interface Revert {
  /** Undefined when only a receipt tells of it. */
  readonly data: string | undefined
  readonly description: string
}

/**
 * ethers and viem each wrap the node's error in their own, which has a `shortMessage`. Any other
 * error is a failure in its own right, even one that a revert has caused.
 */
function findRevertData(error: unknown, depth = 0): Revert | undefined {
  if (typeof error !== 'object' || error === null || depth > MAX_NESTING) return undefined
  const { code, data, message, receipt, cause, error: own, info } = error as Record<string, unknown>
  const description = String(message)
  if (code === 'CALL_EXCEPTION' && receipt) return { data: undefined, description }
  const wrapped = 'shortMessage' in error ? [cause, own, Object(info).error] : []
  const inner = wrapped.map((one) => findRevertData(one, depth + 1)).find(Boolean)
  const isRevert = (code === 3 || code === 'CALL_EXCEPTION') && isHexString(data)
  return inner ?? (isRevert ? { data, description } : undefined)
}

/** An error that is no revert is thrown again, so that it cannot pass. */
function revertIn(error: unknown): Revert {
  const revert = findRevertData(error)
  if (revert) return revert
  throw error
}

/** Undefined for a success. */
async function revertOf(subject: Settled): Promise<Revert | undefined> {
  if ('error' in subject) return revertIn(subject.error)
  try {
    const { value, provider } = subject
    const receipt = isHexString(value, 32)
      ? await receiptByHash(value, provider, 'Write `revert(provider)`, with an ethers provider.')
      : await findReceipt(value)
    const fields = Object(receipt ?? value)
    const { status, output, reason } = fields
    // `runtime.call` and `runtime.send` give a revert as a value.
    if ((status === 'revert' || status === 'halt') && 'gasUsed' in fields) {
      return { data: output, description: `execution reverted: ${reason}` }
    }
    const hasFailed = FAILED.includes(status) && 'cumulativeGasUsed' in fields
    return hasFailed ? { data: undefined, description: 'its receipt has the status 0' } : undefined
  } catch (error) {
    return revertIn(error)
  }
}

/** `accepts` is asked after a success too, with no data, so that it can refuse its arguments. */
function revertCheck(
  expected: () => string,
  accepts?: (data: string | undefined) => Promise<boolean> | boolean,
): Check {
  return async (subject) => {
    const revert = await revertOf(subject)
    if (accepts && revert && revert.data === undefined) {
      throw new TypeError('a receipt has no revert data. Give `expect` the call, without `await`.')
    }
    return {
      holds: accepts ? await accepts(revert?.data) : revert !== undefined,
      describe: () => [expected(), revert ? `got: ${revert.description}` : 'it succeeded'],
    }
  }
}

/** Undefined for another error. Throws for this one with malformed arguments. */
function decode(fragment: ErrorFragment | string, data: string | undefined): Result | undefined {
  const error = typeof fragment === 'string' ? BUILT_IN.getError(fragment) : fragment
  if (!error || !data?.startsWith(error.selector)) return undefined
  return BUILT_IN.decodeErrorResult(error, data)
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
      const actual: string | undefined = decode('Error(string)', data)?.[0]
      return typeof reason === 'string' ? actual === reason : (actual?.search(reason) ?? -1) >= 0
    },
  )
}

export function revertedWithPanic(...given: [code?: unknown]): Check {
  const code = integerOf(given[0])
  if (given.length > 0 && (code === undefined || code < 0n)) {
    throw new TypeError(`revertedWithPanic needs a code such as 0x11, but got ${show(given[0])}`)
  }
  const expected = code === undefined ? 'revert with a panic' : `revert with panic ${toBeHex(code)}`
  return revertCheck(
    () => expected,
    (data) => {
      const actual: bigint | undefined = decode('Panic(uint256)', data)?.[0]
      return actual !== undefined && actual === (code ?? actual)
    },
  )
}

export function revertedWithCustomError(fragment: ErrorFragment, args: ExpectedArguments): Check {
  return revertCheck(
    () => `revert with ${args.describe()}`,
    (data) => {
      // A selector with a word for each argument is all that there is to check of such an error.
      const isPlain = !args.isGiven && fragment.inputs.every(({ baseType }) => WORD.test(baseType))
      const size = 10 + 64 * fragment.inputs.length
      if (isPlain && data?.length === size) return data.startsWith(fragment.selector)
      const actual = decode(fragment, data)
      return args.matchOneOf(actual ? [actual] : [])
    },
  )
}
