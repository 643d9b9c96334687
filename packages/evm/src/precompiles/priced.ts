import type { ExecResult } from '@ethereumjs/evm'
import { allocateBytes } from '../bytes.ts'
import { halt, resultOf } from '../engine/results.ts'

/** Charges a price, and only then computes the output, which is undefined for invalid input. */
export function priced(
  price: number,
  gasLimit: bigint,
  compute: () => Uint8Array | undefined,
): ExecResult {
  const executionGasUsed = BigInt(price)
  if (executionGasUsed > gasLimit) return halt('PrecompileOOG', gasLimit)
  const returnValue = compute()
  return returnValue ? resultOf(executionGasUsed, returnValue) : halt('PrecompileError', gasLimit)
}

/** A copy of the first bytes of an input, which reads as zeros past its end. */
export function padded(data: Uint8Array, size: number): Uint8Array {
  const input = allocateBytes(size)
  input.set(data.length > size ? data.subarray(0, size) : data)
  return input
}

export function truthWord(truth: boolean | undefined): Uint8Array | undefined {
  return truth === undefined ? undefined : allocateBytes(32).fill(Number(truth), 31)
}
