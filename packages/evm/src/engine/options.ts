import { hash } from 'node:crypto'
import { Common, Mainnet } from '@ethereumjs/common'
import { EVMMockBlockchain, type EVMOpts, NobleBN254, paramsEVM } from '@ethereumjs/evm'
import { HARDFORKS, type Hardfork } from '../hardfork.ts'
import { keccak256 } from '../scan.ts'
import { StoreStateManager } from '../state/state-manager.ts'
import type { Store } from '../state/store.ts'
import type { Limits } from './engine.ts'

/** Constantinople's SSTORE prices never went live, and forge leaves them out too. */
export function stockHardfork(hardfork: Hardfork): string {
  return hardfork === 'constantinople' ? 'petersburg' : hardfork
}

/** The latest of our hardforks whose rules `common` includes. */
export function hardforkOf(common: Common): Hardfork {
  return HARDFORKS.findLast((hardfork) => common.gteHardfork(hardfork)) ?? 'homestead'
}

function sha256(data: Uint8Array): Uint8Array {
  return hash('sha256', data, 'buffer')
}

/** What makes an ethereumjs EVM, of either engine, run on cheatvm's Store. */
export function evmOptions(store: Store, hardfork: Hardfork, limits: Limits): EVMOpts {
  const common = new Common({
    chain: Mainnet,
    hardfork: stockHardfork(hardfork),
    customCrypto: { keccak256, sha256 },
  })
  return {
    common,
    stateManager: new StoreStateManager(store, common),
    blockchain: new EVMMockBlockchain(),
    bn254: new NobleBN254(),
    params: {
      ...paramsEVM,
      607: { ...paramsEVM[607], maxCodeSize: limits.codeSize },
      3860: { ...paramsEVM[3860], maxInitCodeSize: limits.initCodeSize },
    },
  }
}
