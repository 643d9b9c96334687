import { EVM, type EVMResult, type Message } from '@ethereumjs/evm'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import { StockJournal, StockTransientStorage } from '../../state/stock-journal.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import type { EngineContext } from '../engine.ts'
import { Opcode } from '../opcodes.ts'
import { evmOptions } from '../options.ts'
import { ReferenceEngine } from './engine.ts'

/** The stock EVM over cheatvm's Store. */
export function createReferenceEngine(
  context: EngineContext<StoreLedger>,
  hardfork: Hardfork,
): ReferenceEngine {
  const { ledger } = context
  const { store } = ledger
  const evm = new EVM(evmOptions(store, hardfork, context.limits))
  Object.assign(evm, {
    journal: new StockJournal(store, evm.stateManager),
    transientStorage: new StockTransientStorage(ledger),
  })

  // ethereumjs writes the sender of every call back, which would undo a `cool`.
  const debit = Reflect.get(evm, '_reduceSenderBalance').bind(evm)
  Object.assign(evm, {
    _reduceSenderBalance: async (account: unknown, message: Message): Promise<void> =>
      message.value === 0n ? undefined : debit(account, message),
  })

  const { common } = evm
  const { isActivatedEIP } = common
  const sparesOldContracts = (): boolean => {
    const ofState = store.prewarmed.hardfork ?? context.firstHardfork
    return ofState ? isAtLeast(ofState, 'cancun') : isActivatedEIP.call(common, 6780)
  }
  // As in forge, `setEvmVersion` does not change what SELFDESTRUCT removes. For EIP-7702 see
  // `followsDelegations`: EIP-2929 came with Berlin. Copies of `common` get this method too.
  common.isActivatedEIP = function (eip) {
    // A fork can turn it on in the middle of a call, so creations are always kept track of.
    if (eip === 6780) return engine.frame?.opcode !== Opcode.SelfDestruct || sparesOldContracts()
    return isActivatedEIP.call(this, eip === 7702 ? 2929 : eip)
  }

  const markDestroyed = ({ execResult }: EVMResult): void => {
    for (const address of execResult.selfdestruct?.keys() ?? []) {
      if (sparesOldContracts() && !execResult.createdAddresses?.has(address)) continue
      store.markDestroyed(store.account(address))
    }
  }
  const engine: ReferenceEngine = new ReferenceEngine(evm, context, {
    beginMessage: () => {},
    endMessage: async (result) => result && markDestroyed(result),
    endIsolatedCall: markDestroyed,
    remembersCreations: () => store.remembersCreations,
  })
  return engine
}
