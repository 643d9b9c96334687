import type { EVM } from '@ethereumjs/evm'
import type { Backend } from '../backends/service.ts'
import type { EngineContext } from '../engine/engine.ts'
import { GasHold } from '../engine/gas-hold.ts'
import { ReferenceEngine } from '../engine/reference/engine.ts'
import { Host } from '../host.ts'
import { InspectorList } from '../inspector-list.ts'
import { AttachedLedger } from './ledger.ts'

const MEMORY_LIMIT = 1 << 30

const attachedEvms = new WeakSet<EVM>()

/** A user's own EVM, with its own state manager. */
export class AttachedHost extends Host {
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
    super(engine, context, backend)
    attachedEvms.add(evm)
    this.removers.unshift(() => {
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

/** Takes an `@ethereumjs/evm` instance, or an `@ethereumjs/vm` one that holds it. */
export function attachHost(
  target: object,
  { backend = 'interceptor' }: { backend?: Backend } = {},
): AttachedHost {
  const evm = (Object(target).evm ?? target) as EVM
  if (!evm?.journal || !('_opcodeMap' in evm) || !evm.events) {
    throw new TypeError(
      'attach needs a VM from createVM() or an EVM from createEVM(), of ethereumjs 10.1',
    )
  }
  if (attachedEvms.has(evm))
    throw new Error('cheatvm is already attached to this EVM: detach it first')
  return new AttachedHost(evm, backend)
}
