// The `cheatvm/hardhat` entry: what Hardhat 3's tests import, on a cheatvm runtime.

/// <reference types="chai-as-promised" preserve="true" />

import { provideEntry } from '#project'
import { hookIntoTests } from '#runtime'
import { artifacts } from './artifacts.ts'
import { network } from './network.ts'

export { anyUint, anyValue, PANIC_CODES } from '#chai'
export type { Artifact } from '#runtime'
export type { NetworkConnection } from './connection.ts'
export type { HardhatEthers, HardhatEthersProvider, HardhatEthersSigner } from './ethers.ts'
export type { NetworkHelpers, SnapshotRestorer, Time } from './network-helpers.ts'
export type { NetworkOverride, NetworkParameters } from './parameters.ts'
export type { EthereumProvider } from './provider.ts'
export { artifacts, network }

export default { artifacts, network }

provideEntry(() => import('#api'))
hookIntoTests()
