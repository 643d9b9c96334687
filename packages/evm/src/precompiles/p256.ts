import { type EVM, type ExecResult, getActivePrecompiles } from '@ethereumjs/evm'
import { fromHex, toBigInt, toWordHex } from '../bytes.ts'
import { isP256Signature } from '../crypto/p256.ts'
import { halt } from '../engine/results.ts'

const ADDRESS = '0x0000000000000000000000000000000000000100'
const GAS = 6900n

function p256Verify({ data, gasLimit }: { data: Uint8Array; gasLimit: bigint }): ExecResult {
  if (gasLimit < GAS) return halt('PrecompileOOG', gasLimit)
  const word = (index: number): bigint => toBigInt(data.subarray(32 * index, 32 * (index + 1)))
  const isValid =
    data.length === 160 && isP256Signature(word(0), word(1), word(2), [word(3), word(4)])
  return { executionGasUsed: GAS, returnValue: fromHex(isValid ? toWordHex(1n) : '0x') }
}

/** Runs EIP-7951's precompile on OpenSSL, where ethereumjs's takes 2.4 ms for a signature. */
export function useNativeP256(evm: EVM): void {
  const find = evm.getPrecompile.bind(evm)
  evm.getPrecompile = (address) => {
    const found = find(address)
    if (address !== ADDRESS || !found) return found
    const isStock = found === getActivePrecompiles(evm.common).get(ADDRESS.slice(2))
    return isStock ? p256Verify : found
  }
}
