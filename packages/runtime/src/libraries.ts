import {
  type Build,
  type Code,
  type Contract,
  type ContractDetails,
  digest,
  LIBRARY_DEPLOYER,
  qualifiedName,
} from '#compiler'
import { type Address, createAddress, type Hex, whenLoaded } from '#evm'
import { relink } from '#project'
import type { LocalNode } from './local-node.ts'

/**
 * Links contracts, and deploys their libraries. Each file is a build of its own, so a library's
 * address comes from its code, and not from its place in a build.
 */
export class Libraries {
  private readonly node: LocalNode
  private readonly clearCheatState: (isLastUse: boolean) => void

  constructor(node: LocalNode) {
    this.node = node
    this.clearCheatState = node.dispatcher.saveState()
  }

  async link(build: Build, contract: Contract): Promise<ContractDetails> {
    const needed = new Map<Contract, bigint>()
    const addressOf = (name: string): Address => {
      const { contract: library } = build.libraries.find(
        (one) => qualifiedName(one.contract) === name,
      ) as Build['libraries'][number]
      const code = unlinkedCode(build.details(library), 'bytecode')
      const nonce = BigInt(`0x${digest([name, code]).slice(0, 12)}`)
      needed.set(library, nonce)
      return createAddress(LIBRARY_DEPLOYER, nonce)
    }
    const details = build.details(contract)
    const creation = relink(details.creation, addressOf)
    // The iterator also visits the libraries of libraries.
    for (const [library, nonce] of needed) {
      await this.deploy(library, nonce, relink(build.details(library).creation, addressOf))
    }
    return { ...details, creation, deployed: relink(details.deployed, addressOf) }
  }

  private async deploy({ id }: Contract, nonce: bigint, { bytes: data }: Code): Promise<void> {
    const { chain, dispatcher } = this.node
    const { world } = chain
    const address = createAddress(LIBRARY_DEPLOYER, nonce)
    if ((await whenLoaded(() => world.code(address))).length > 0) return
    // A pending prank or expectation is meant for the contract, and not for its libraries.
    const restoreCheatState = dispatcher.saveState()
    this.clearCheatState(false)
    try {
      await whenLoaded(() => world.setNonce(LIBRARY_DEPLOYER, nonce))
      const { gasLimit } = world.block
      const result = await chain.transact({ caller: LIBRARY_DEPLOYER, data, gasLimit })
      if (result.status === 'success') return
      throw new Error(`cannot deploy the library ${id}: ${this.node.describe(result)}`)
    } finally {
      restoreCheatState(false)
    }
  }
}

/** As solc gave it, with placeholders for the addresses of libraries. */
export function unlinkedCode(
  { output }: ContractDetails,
  kind: 'bytecode' | 'deployedBytecode',
): Hex {
  const evm = output.evm as Record<string, { object?: string } | undefined> | undefined
  return `0x${evm?.[kind]?.object ?? ''}`
}
