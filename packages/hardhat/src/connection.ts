import type { Family } from '#cheatcodes'
import { type Runtime, startInDialect } from '#runtime'
import { createEthers, type HardhatEthers } from './ethers.ts'
import { createNetworkHelpers, type NetworkHelpers } from './network-helpers.ts'
import { type NetworkParameters, readParameters } from './parameters.ts'
import { type EthereumProvider, extendProvider } from './provider.ts'
import { describeFailure, describeFault } from './wording.ts'

/** A chain of its own, with the clients that Hardhat's plugins add. */
export interface NetworkConnection<Families = never> {
  readonly id: number
  readonly networkName: string
  readonly networkConfig: { readonly type: 'edr-simulated'; readonly chainId: number }
  readonly chainType: 'generic' | 'l1'
  readonly ethers: HardhatEthers
  readonly networkHelpers: NetworkHelpers<NetworkConnection<Families>>
  readonly provider: EthereumProvider
  /** The cheatcodes. Pranks, expectations and mocks apply to the calls that follow. */
  readonly cheats: Runtime<Families>['cheats']
  /** The runtime beneath, for inspectors and call trees. */
  readonly runtime: Runtime<Families>
  close(): Promise<void>
}

const LIMITS_REMEDY =
  'To change the limits, set code_size_limit or block_gas_limit in foundry.toml, or give network.create the option chainLimits: false.'

let nextId = 0

export async function connect<Families extends Family>(
  parameters: NetworkParameters<Families>,
): Promise<NetworkConnection<Families>> {
  const { options, adjust, minesAutomatically } = readParameters(parameters)
  const { runtime, findArtifact, restore } = await startInDialect(options, {
    adjust,
    describeFailure,
    describeFault,
    limitsRemedy: LIMITS_REMEDY,
    refusesFailures: true,
    hidesBaseFee: true,
    countsMilliseconds: true,
    hasBeaconRoots: true,
  })
  const provider = extendProvider(runtime.provider)
  if (!minesAutomatically) await provider.send('evm_setAutomine', [false])

  const networkName = parameters.network ?? 'default'
  const connection: NetworkConnection<Families> = {
    id: nextId++,
    networkName,
    networkConfig: { type: 'edr-simulated', chainId: Number(await provider.send('eth_chainId')) },
    chainType: parameters.chainType ?? 'generic',
    ethers: await createEthers(provider, networkName, findArtifact),
    networkHelpers: createNetworkHelpers(provider, restore, () => connection),
    provider,
    cheats: runtime.cheats,
    runtime,
    close: provider.close,
  }
  return connection
}
