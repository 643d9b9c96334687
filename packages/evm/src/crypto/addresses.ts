import { Buffer } from 'node:buffer'
import { RLP } from '@ethereumjs/rlp'
import { type Address, fromHex, toHex, toWordHex } from '../bytes.ts'
import { remember } from '../remember.ts'
import { keccak256 } from '../scan.ts'

function addressFromHashOf(preimage: Uint8Array): Address {
  return toHex(keccak256(preimage).subarray(12))
}

/** By sender and nonce. Each run of a fuzz test makes the same contracts. */
const created = new Map<string, Address>()

export function createAddress(sender: Address, nonce: bigint): Address {
  const key = `${sender}${nonce}`
  return (
    created.get(key) ??
    remember(created, key, addressFromHashOf(RLP.encode([fromHex(sender), nonce])))
  )
}

export function create2Address(sender: Address, salt: bigint, initCodeHash: Uint8Array): Address {
  const prefix = fromHex(`0xff${sender.slice(2)}${toWordHex(salt).slice(2)}`)
  return addressFromHashOf(Buffer.concat([prefix, initCodeHash]))
}

/** The address of a 64-byte public key. */
export function publicKeyAddress(publicKey: Uint8Array): Address {
  return addressFromHashOf(publicKey)
}

/** The mixed-case spelling of EIP-55, for messages. */
export function checksumAddress(address: Address): Address {
  const digits = address.slice(2).toLowerCase()
  const hash = toHex(keccak256(Buffer.from(digits))).slice(2)
  return `0x${digits.replace(/[a-f]/g, (letter, at) => (hash[at]! >= '8' ? letter.toUpperCase() : letter))}`
}
