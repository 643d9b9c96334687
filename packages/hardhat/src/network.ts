import { use } from 'chai'
import chaiAsPromised from 'chai-as-promised'
import { finishUnawaited, matchers } from '#chai'
import type { Family } from '#cheatcodes'
import { connect, type NetworkConnection } from './connection.ts'
import { type NetworkParameters, refuseOthers } from './parameters.ts'

function create<Families extends Family = never>(
  given: NetworkParameters<Families> | string = {},
): Promise<NetworkConnection<Families>> {
  // chai installs each plugin once. In the other order, a matcher that is awaited but not called would pass.
  use(chaiAsPromised)
  use(matchers)
  use(finishUnawaited)
  return connect(typeof given === 'string' ? { network: given } : given)
}

const shared = new Map<string, Promise<NetworkConnection>>()

export const network = {
  /**
   * Starts a chain with Hardhat's accounts, clock and fees, and installs the chai matchers.
   *
   * @example
   * const { ethers, networkHelpers, cheats } = await network.create()
   */
  create,
  /** The older name of `create`. */
  connect: create,
  /** One connection for all who ask for the same network. */
  getOrCreate(
    given: Pick<NetworkParameters, 'network' | 'chainType'> | string = {},
  ): Promise<NetworkConnection> {
    const {
      network = 'default',
      chainType = 'generic',
      ...others
    } = typeof given === 'string' ? { network: given } : given
    refuseOthers('getOrCreate', others)
    const key = `${network} ${chainType}`
    const connection = shared.get(key) ?? create({ network, chainType })
    shared.set(key, connection)
    return connection
  },
}
