// The methods of Hardhat and anvil that write state, save it and bring it back.

import { type Address, fromHex, readAddress, readData, readQuantity, whenLoaded } from '#evm'
import type { LocalNode } from '../local-node.ts'
import { forBothNodes, type Methods } from './method.ts'
import { readNonce } from './overrides.ts'

export function stateMethods(node: LocalNode): Methods {
  const { world } = node.chain
  const snapshots: { id: bigint; restore: () => void }[] = []
  const impersonated = new Set<Address>()
  let lastId = 0n

  async function write(account: unknown, change: (address: Address) => void): Promise<true> {
    const address = readAddress(account, 'the account')
    await whenLoaded(() => change(address))
    return true
  }

  function snapshot(): bigint {
    snapshots.push({ id: ++lastId, restore: node.save() })
    return lastId
  }

  /** It uses up the snapshot, and all later ones. */
  function revert(value: unknown): boolean {
    const id = readQuantity(value, 'the snapshot')
    const index = snapshots.findLastIndex((saved) => saved.id <= id)
    if (snapshots[index]?.id !== id) return false
    snapshots[index].restore()
    snapshots.length = index
    return true
  }

  return {
    evm_snapshot: snapshot,
    evm_revert: revert,
    ...forBothNodes({
      snapshot,
      revert,
      setBalance: (account, balance) =>
        write(account, (address) =>
          world.setBalance(address, readQuantity(balance, 'the balance')),
        ),
      setNonce: (account, nonce) =>
        write(account, (address) => world.setNonce(address, readNonce(nonce, 'the nonce'))),
      setCode: (account, code) =>
        write(account, (address) => world.setCode(address, fromHex(readData(code, 'the code')))),
      setStorageAt: (account, slot, value) =>
        write(account, (address) =>
          world.setStorage(
            address,
            readQuantity(slot, 'the slot'),
            readQuantity(value, 'the value'),
          ),
        ),
      // Any address may send anyway.
      impersonateAccount: (account) => write(account, (address) => impersonated.add(address)),
      stopImpersonatingAccount: (account) =>
        impersonated.delete(readAddress(account, 'the account')),
    }),
  }
}
