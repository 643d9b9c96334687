import type { BlockValues } from '../environment.ts'
import { P256_PRICES } from '../precompiles/signatures.ts'
import { quantity, type RpcObject } from './replies.ts'

/** When BSC and its testnet took up Haber, which brought P-256, and Osaka. */
const BSC_CHAINS = new Map([
  [56n, { haber: 1_718_863_500n, osaka: 1_777_343_400n }],
  [97n, { haber: 1_716_962_820n, osaka: 1_774_319_400n }],
])
const ARBITRUM_CHAINS = [42_161n, 42_170n, 421_611n, 421_613n, 421_614n]

export function isArbitrum(chainId: bigint): boolean {
  return ARBITRUM_CHAINS.includes(chainId)
}

/** Null before BSC had that precompile, and undefined on any other chain. */
export function bscP256Price({ chainId, timestamp }: BlockValues): number | null | undefined {
  const upgrades = BSC_CHAINS.get(chainId)
  if (!upgrades) return undefined
  if (timestamp < upgrades.haber) return null
  return timestamp < upgrades.osaka ? P256_PRICES.rollups : P256_PRICES.osaka
}

/** What contracts read on a fork at a block, where forge knows that it is not what the header says. */
export function withChainRules(block: BlockValues, header: RpcObject): BlockValues {
  const { chainId, difficulty, prevRandao } = block
  if (BSC_CHAINS.has(chainId)) return { ...block, prevRandao: difficulty }
  const given = isArbitrum(chainId) ? header.l1BlockNumber : undefined
  // anvil gives it as a JSON number.
  const l1Number = typeof given === 'number' ? `0x${given.toString(16)}` : given
  return {
    ...block,
    number: l1Number ? quantity('eth_getBlockByNumber', l1Number) : block.number,
    // EIP-4399: a block with no difficulty is past the merge, whichever hardfork reads it.
    difficulty: difficulty || prevRandao,
  }
}
