import { Buffer } from 'node:buffer'
import { createHmac } from 'node:crypto'
import {
  type Address,
  fromHex,
  publicKeyAddress,
  publicKeyOf,
  SECP256K1_ORDER,
  toBigInt,
} from '#evm'

/** The node m/44'/60'/0'/0 of the public phrase "test test … junk", which anvil and Hardhat use too. */
const PARENT = {
  key: 0xdd23ca549a97cb330b011aebb674730df8b14acaee42d211ab45692699ab8ba5n,
  publicKey: fromHex('0x03b93015e4ada498248da1ed7041e749ccb07a4489e2e33b38405f5c93d44703e9'),
  chainCode: fromHex('0x236a4a5d77e29cc09182a8a6c9d288cb04e638fcd0743bbc068c16665d1e4d2c'),
}

/** The sender of whatever names none. */
export const FIRST_ACCOUNT: Address = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'

const derived: [Address, bigint][] = []

/** BIP-32. Starting from the phrase would cost each process a key stretching. */
function derive(index: number): [Address, bigint] {
  const suffix = Buffer.alloc(4)
  suffix.writeUInt32BE(index)
  const hmac = createHmac('sha512', PARENT.chainCode).update(PARENT.publicKey).update(suffix)
  const key = (toBigInt(hmac.digest().subarray(0, 32)) + PARENT.key) % SECP256K1_ORDER
  return [publicKeyAddress(publicKeyOf(key)), key]
}

/** The first accounts of that phrase, with their private keys. */
export function testKeys(count: number): ReadonlyMap<Address, bigint> {
  while (derived.length < count) derived.push(derive(derived.length))
  return new Map(derived.slice(0, count))
}
