import { type AbiField, decodeAbi, formatRawValues, formatValues } from '#cheatcodes'
import { toHex } from '#evm'
import type { Counterexample } from './results.ts'

/** The arguments are read back from the calldata, so that they are what the test received. */
export function describeCounterexample(
  parameters: readonly AbiField[],
  calldata: Uint8Array,
): Counterexample {
  const values = decodeAbi(parameters, calldata, 4)
  return {
    calldata: toHex(calldata),
    args: formatValues(parameters, values),
    rawArgs: formatRawValues(parameters, values),
  }
}
