import type { BlockValues } from '../environment.ts'
import { quantity, type RpcObject } from './replies.ts'

const BSC_CHAINS = [56n, 97n]
const ARBITRUM_CHAINS = [42_161n, 42_170n, 421_611n, 421_613n, 421_614n]

export function isArbitrum(chainId: bigint): boolean {
  return ARBITRUM_CHAINS.includes(chainId)
}

/** What contracts read on a fork at a block, where forge knows that it is not what the header says. */
export function withChainRules(block: BlockValues, header: RpcObject): BlockValues {
  const { chainId, difficulty, prevRandao } = block
  if (BSC_CHAINS.includes(chainId)) return { ...block, prevRandao: difficulty }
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
