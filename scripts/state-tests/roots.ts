import { MerklePatriciaTrie } from '@ethereumjs/mpt'
import { RLP } from '@ethereumjs/rlp'
import {
  type Address,
  fromHex,
  type Hex,
  keccak256,
  type Log,
  toHex,
  toWordHex,
  type World,
} from '#evm'

/** The accounts of a state, each with the slots that may hold something. */
export type Keys = Map<Address, Set<bigint>>

function createTrie(): MerklePatriciaTrie {
  return new MerklePatriciaTrie({ useKeyHashing: true, useKeyHashingFunction: keccak256 })
}

export function isEmpty(world: World, address: Address): boolean {
  return (
    world.balance(address) === 0n && world.nonce(address) === 0n && world.code(address).length === 0
  )
}

/** An empty account is left out, unless it is among `keptEmpty`. */
export async function stateRoot(
  world: World,
  keys: Keys,
  keptEmpty: readonly Address[],
): Promise<Hex> {
  const accounts = createTrie()
  for (const [address, slots] of keys) {
    if (isEmpty(world, address) && !keptEmpty.includes(address)) continue
    const storage = createTrie()
    for (const slot of slots) {
      const value = world.storage(address, slot)
      if (value !== 0n) await storage.put(fromHex(toWordHex(slot)), RLP.encode(value))
    }
    const fields = [
      world.nonce(address),
      world.balance(address),
      storage.root(),
      keccak256(world.code(address)),
    ]
    await accounts.put(fromHex(address), RLP.encode(fields))
  }
  return toHex(accounts.root())
}

export function logsHash(logs: readonly Log[]): Hex {
  const fields = logs.map(({ address, topics, data }) => [fromHex(address), [...topics], data])
  return toHex(keccak256(RLP.encode(fields)))
}
