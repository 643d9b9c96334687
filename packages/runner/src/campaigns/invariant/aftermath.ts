import { type Dispatcher, stateSnapshots, takeBackDeals } from '#cheatcodes'
import type { BlockValues, Chain, Terms } from '#evm'

/**
 * Leaves of a sequence's call what forge does: the cheatcodes' state, the block values and the
 * accounts that it has touched. Forks, snapshots and block hashes it changes only in a copy.
 */
export class Aftermath {
  private readonly chain: Chain
  private readonly cheats: Dispatcher
  private readonly usualTerms: Terms
  private readonly fixed: Pick<BlockValues, 'chainId' | 'hashes'>
  private snapshots: object

  /** Make it in the state after `setUp`, once that has been marked. */
  constructor(chain: Chain, cheats: Dispatcher, onEnd: Terms['onEnd']) {
    const { chainId, hashes, coinbase } = chain.world.block
    this.chain = chain
    this.cheats = cheats
    this.usualTerms = chain.testTerms
    this.fixed = { chainId, hashes }
    this.snapshots = cheats.stateOf(stateSnapshots)
    chain.testTerms = {
      ...chain.testTerms,
      warmCoinbase: coinbase,
      keepsOnlyAccounts: true,
      onRevert: () => takeBackDeals(cheats, chain.world),
      onEnd,
    }
  }

  close(): void {
    this.chain.testTerms = this.usualTerms
  }

  startCall(): void {
    this.snapshots = this.cheats.stateOf(stateSnapshots)
  }

  endCall(): void {
    const { cheats, snapshots, fixed } = this
    const { world } = this.chain
    world.block.chainId = fixed.chainId
    world.block.hashes = fixed.hashes
    // A family's state is a new object once it has been used after a mark.
    if (cheats.stateOf(stateSnapshots) !== snapshots)
      cheats.update(stateSnapshots, (state) => Object.assign(state, snapshots))
  }
}
