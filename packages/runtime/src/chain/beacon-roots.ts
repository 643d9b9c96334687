import { type Chain, fromHex, isAtLeast } from '#evm'

const ADDRESS = '0x000f3df6d732807ef1319fb7b8bb8522d0beac02'
const CODE =
  '0x3373fffffffffffffffffffffffffffffffffffffffe14604d57602036146024575f5ffd5b5f35801560495762001fff810690815414603c575f5ffd5b62001fff01545f5260205ff35b5f5ffd5b62001fff42064281555f359062001fff015500'

/** The contract of EIP-4788. As on Hardhat, mining gives it no roots, so it reverts when asked for one. */
export function installBeaconRoots({ world, forks, hardfork }: Chain): void {
  if (forks.activeId === undefined && isAtLeast(hardfork, 'cancun'))
    world.setCode(ADDRESS, fromHex(CODE))
}
