import type { ExecResult } from '@ethereumjs/evm'
import { NO_BYTES, toBigInt } from '../bytes.ts'
import { isP256Signature } from '../crypto/p256.ts'
import { recoverPublicKey } from '../crypto/secp256k1.ts'
import { keccak256 } from '../scan.ts'
import { padded, priced, truthWord } from './priced.ts'

/** ethereumjs's takes any throw for an invalid signature, also a library's failure to load. */
export function ecrecover(data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(3000, gasLimit, () => {
    const input = padded(data, 128)
    const word = (index: number): Uint8Array => input.subarray(32 * index, 32 * (index + 1))
    const v = toBigInt(word(1))
    const key =
      (v === 27n || v === 28n) && recoverPublicKey(word(0), v === 27n ? 0 : 1, word(2), word(3))
    return key ? keccak256(key).fill(0, 0, 12) : NO_BYTES
  })
}

/** Those of RIP-7212 and of EIP-7951. */
export const P256_PRICES = { rollups: 3450, osaka: 6900 } as const

/** EIP-7951 on OpenSSL, where ethereumjs's takes 2.4 ms for a signature. */
export function p256Verify(price: number, data: Uint8Array, gasLimit: bigint): ExecResult {
  return priced(price, gasLimit, () => {
    const word = (index: number): bigint => toBigInt(data.subarray(32 * index, 32 * (index + 1)))
    const isValid =
      data.length === 160 && isP256Signature(word(0), word(1), word(2), [word(3), word(4)])
    return isValid ? truthWord(true) : NO_BYTES
  })
}
