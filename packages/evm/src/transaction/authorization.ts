import { Buffer } from 'node:buffer'
import { RLP } from '@ethereumjs/rlp'
import { type Address, fromHex, NO_BYTES, toWordHex, ZERO_ADDRESS } from '../bytes.ts'
import { publicKeyAddress } from '../crypto/addresses.ts'
import { recoverPublicKey, SECP256K1_ORDER } from '../crypto/secp256k1.ts'
import { keccak256 } from '../scan.ts'

const MAGIC = Uint8Array.of(5)

/** What an account signs to delegate its code (EIP-7702). */
export interface Delegation {
  readonly chainId: bigint
  readonly address: Address
  readonly nonce: bigint
}

export interface Authorization extends Delegation {
  /** Who signed it, or undefined if the signature is invalid. */
  readonly authority: Address | undefined
}

export function delegationDigest({ chainId, address, nonce }: Delegation): Uint8Array {
  return keccak256(Buffer.concat([MAGIC, RLP.encode([chainId, fromHex(address), nonce])]))
}

export function recoverAuthorization(
  signed: Delegation & { readonly yParity: bigint; readonly r: bigint; readonly s: bigint },
): Authorization {
  const { chainId, address, nonce, yParity, r, s } = signed
  const isWellFormed = yParity <= 1n && s <= SECP256K1_ORDER / 2n
  const [rBytes, sBytes] = [fromHex(toWordHex(r)), fromHex(toWordHex(s))]
  const key = isWellFormed
    ? recoverPublicKey(delegationDigest(signed), yParity === 0n ? 0 : 1, rBytes, sBytes)
    : undefined
  return { chainId, address, nonce, authority: key && publicKeyAddress(key) }
}

/** The code of an account that delegates to `address`. The zero address ends a delegation. */
export function designatorOf(address: Address): Uint8Array {
  return address === ZERO_ADDRESS ? NO_BYTES : fromHex(`0xef0100${address.slice(2)}`)
}
