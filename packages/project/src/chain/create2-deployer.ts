import { DEFAULT_CREATE2_DEPLOYER } from '#cheatcodes'
import { type Address, fromHex, type Machine } from '#evm'

const CREATE2_DEPLOYER_CREATOR: Address = '0x3fab184622dc19b6109349b94811493bf2a45362'
const CREATE2_DEPLOYER_CODE = fromHex(
  `0x7f${'ff'.repeat(31)}e03601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3`,
)

export function installCreate2Deployer({ world, forks }: Pick<Machine, 'world' | 'forks'>): void {
  if (world.code(DEFAULT_CREATE2_DEPLOYER).length > 0) return
  if (forks) forks.ownFactory = DEFAULT_CREATE2_DEPLOYER
  // This comes first, as a fork may have to fetch it.
  world.setNonce(CREATE2_DEPLOYER_CREATOR, world.nonce(CREATE2_DEPLOYER_CREATOR) + 1n)
  world.setCode(DEFAULT_CREATE2_DEPLOYER, CREATE2_DEPLOYER_CODE)
  world.setNonce(DEFAULT_CREATE2_DEPLOYER, 1n)
}
