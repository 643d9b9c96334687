import type { ExecResult } from '@ethereumjs/evm'
import { fromHex, NO_BYTES, toBigInt, toWordHex } from '../bytes.ts'
import { keccak256 } from '../crypto/keccak.ts'
import { isP256Signature } from '../crypto/p256.ts'
import { recoverPublicKey } from '../crypto/secp256k1.ts'
import { halt } from '../engine/results.ts'

const ECRECOVER_GAS = 3000n

/** ethereumjs's takes any throw for an invalid signature, also a library's failure to load. */
export function ecrecover(data: Uint8Array, gasLimit: bigint): ExecResult {
  if (gasLimit < ECRECOVER_GAS) return halt('PrecompileOOG', gasLimit)
  const input = new Uint8Array(128)
  input.set(data.subarray(0, 128))
  const word = (index: number): Uint8Array => input.subarray(32 * index, 32 * (index + 1))
  const v = toBigInt(word(1))
  const key =
    (v === 27n || v === 28n) && recoverPublicKey(word(0), v === 27n ? 0 : 1, word(2), word(3))
  const returnValue = key ? keccak256(key).fill(0, 0, 12) : NO_BYTES
  return { executionGasUsed: ECRECOVER_GAS, returnValue }
}

/** EIP-7951 on OpenSSL, where ethereumjs's takes 2.4 ms for a signature. */
export function p256Verify(price: bigint, data: Uint8Array, gasLimit: bigint): ExecResult {
  if (gasLimit < price) return halt('PrecompileOOG', gasLimit)
  const word = (index: number): bigint => toBigInt(data.subarray(32 * index, 32 * (index + 1)))
  const isValid =
    data.length === 160 && isP256Signature(word(0), word(1), word(2), [word(3), word(4)])
  return { executionGasUsed: price, returnValue: fromHex(isValid ? toWordHex(1n) : '0x') }
}
