import { EVM } from '@ethereumjs/evm'
import type { Backend } from '../backends/service.ts'
import type { EngineContext } from '../engine/engine.ts'
import { GasHold } from '../engine/gas-hold.ts'
import { ReferenceEngine } from '../engine/reference/engine.ts'
import { Host } from '../host.ts'
import { InspectorList } from '../inspector-list.ts'
import { AttachedLedger } from './ledger.ts'

const MEMORY_LIMIT = 1 << 30
const EVM_INTERNALS = [
  '_opcodeMap',
  '_precompiles',
  '_emit',
  '_executeCall',
  '_executeCreate',
  '_generateAddress',
  'runInterpreter',
]
const JOURNAL_INTERNALS = ['journal', 'alwaysWarmJournal', 'journalHeight']

const attachedEvms = new WeakSet<EVM>()

/** A user's own EVM, with its own state manager. */
export class AttachedHost extends Host {
  /** Runs before a transaction's hooks, and unlike those only once. */
  onTransaction: (() => void) | undefined = undefined

  constructor(evm: EVM, backend: Backend) {
    const ledger = new AttachedLedger(evm)
    const context: EngineContext = {
      ledger,
      inspectors: new InspectorList(),
      // The EVM keeps its own limits on code.
      limits: { memory: MEMORY_LIMIT, codeSize: Infinity, initCodeSize: Infinity },
      heartbeat: undefined,
      keepsLogs: true,
      gasHold: new GasHold(),
    }
    const engine = new ReferenceEngine(evm, context, ledger)
    const announce = ({ depth }: { depth: number }): void => {
      if (depth === 0) this.onTransaction?.()
    }
    evm.events.on('beforeMessage', announce)
    super(engine, context, backend)
    attachedEvms.add(evm)
    this.removers.unshift(() => {
      evm.events.off('beforeMessage', announce)
      engine.release()
      ledger.release()
      attachedEvms.delete(evm)
    })
  }

  /** Leaves the EVM as it was, but for what its transactions and their cheatcodes wrote. */
  async detach(): Promise<void> {
    for (const remove of this.removers.splice(0).reverse()) await remove()
  }
}

/** An EVM does not say its version, so this goes by its class: 10.1.0 to 10.1.3 differ only by additions. */
function hasKnownInternals(evm: EVM): boolean {
  let stock = Object.getPrototypeOf(evm)
  while (Object.getPrototypeOf(stock) !== Object.prototype) stock = Object.getPrototypeOf(stock)
  const hardforks: string[] = stock.constructor.supportedHardforks ?? []
  const knownHardforks: string[] = Reflect.get(EVM, 'supportedHardforks')
  return (
    hardforks.includes('bpo1') &&
    hardforks.every((name) => knownHardforks.includes(name)) &&
    Object.getOwnPropertyNames(stock).every((name) => name in EVM.prototype) &&
    EVM_INTERNALS.every((name) => name in evm) &&
    JOURNAL_INTERNALS.every((name) => name in evm.journal)
  )
}

/** Takes an `@ethereumjs/evm` instance, or an `@ethereumjs/vm` one that holds it. */
export function attachHost(
  target: object,
  { backend = 'interceptor' }: { backend?: Backend } = {},
): AttachedHost {
  const evm = (Object(target).evm ?? target) as EVM
  if (!evm?.journal || !evm.events || !evm.runCall)
    throw new TypeError('attach needs a VM from createVM() or an EVM from createEVM()')
  if (!hasKnownInternals(evm)) {
    throw new TypeError(
      'attach does not know the internals of this version of ethereumjs. Install @ethereumjs/vm and @ethereumjs/evm 10.1.3.',
    )
  }
  if (attachedEvms.has(evm))
    throw new Error('cheatvm is already attached to this EVM: detach it first')
  return new AttachedHost(evm, backend)
}
