import { type Dispatcher, stateSnapshots } from '#cheatcodes'
import type { BlockValues, Chain, Mark } from '#evm'

/**
 * Leaves of a sequence's call what forge does. It keeps the cheatcodes' state and the block values
 * of every call, and the accounts of one that succeeded. The rest it changes only in a copy.
 */
export class Aftermath {
  private readonly chain: Chain
  private readonly cheats: Dispatcher
  private readonly restoreForks: () => void
  private readonly fixed: Pick<BlockValues, 'chainId' | 'hashes'>
  private snapshots: object

  /** Make it in the state after `setUp`, once that has been marked. */
  constructor(chain: Chain, cheats: Dispatcher) {
    const { chainId, hashes } = chain.world.block
    this.chain = chain
    this.cheats = cheats
    this.restoreForks = chain.forks.save()
    this.fixed = { chainId, hashes }
    this.snapshots = cheats.stateOf(stateSnapshots)
  }

  startCall(): void {
    this.snapshots = this.cheats.stateOf(stateSnapshots)
  }

  /** `before` is a mark made just before the call. */
  endCall(before: Mark, hasSucceeded: boolean): void {
    const { chain, cheats, snapshots, fixed } = this
    if (!hasSucceeded) this.undoAccounts(before)
    this.restoreForks()
    chain.world.block.chainId = fixed.chainId
    chain.world.block.hashes = fixed.hashes
    // A family's state is a new object once it has been used after a mark.
    if (cheats.stateOf(stateSnapshots) !== snapshots)
      cheats.update(stateSnapshots, (state) => Object.assign(state, snapshots))
  }

  /** The revert itself has not undone `deal` and `setNonce`, which write past the journal. */
  private undoAccounts(before: Mark): void {
    const { chain } = this
    const { world, hardfork, isGasPaused } = chain
    const block = { ...world.block }
    const transaction = { ...world.transaction }
    const restoreCheats = this.cheats.saveState()
    before.rollBack()
    restoreCheats(true)
    Object.assign(world.block, block)
    Object.assign(world.transaction, transaction)
    chain.hardfork = hardfork
    chain.isGasPaused = isGasPaused
  }
}
