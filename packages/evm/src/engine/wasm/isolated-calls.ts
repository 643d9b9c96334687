// Isolated calls that nothing watches stay in the core, which calls back as each begins and ends.

import type { StoreLedger } from '../../state/store-ledger.ts'
import type { EngineContext } from '../engine.ts'
import { Opcode } from '../opcodes.ts'
import type { CoreFrame } from './frame.ts'
import { ISOLATED_CALL } from './protocol.ts'

export function isolateCall(
  { isolation, ledger }: EngineContext<StoreLedger>,
  parent: CoreFrame,
  opcode: number,
): number {
  if (!isolation?.appliesAt(parent.depth + 1)) return opcode
  if (opcode === Opcode.StaticCall) isolation.cool()
  if (opcode !== Opcode.Call) return opcode
  // A callback cannot wait for a fork.
  if (ledger.loadsLazily) return 0
  const gas = isolation.beginCall({
    caller: parent.address,
    target: parent.callee.hex,
    data: parent.takeData(),
    value: parent.childValue,
    gasLimit: parent.childGas,
  })
  if (gas === undefined) return 0
  parent.childGas = gas
  return ISOLATED_CALL
}

export function settleCall({ isolation }: EngineContext<StoreLedger>, frame: CoreFrame): void {
  const { gasLimit, gasUsed, gasRefund } = isolation!.endCall({
    status: 'success',
    gasUsed: frame.gasLimit - frame.gasLeft,
    gasRefund: frame.gasRefund,
  })
  frame.gasLimit = gasLimit
  frame.gasLeft = gasLimit - gasUsed
  frame.gasRefund = gasRefund
}
