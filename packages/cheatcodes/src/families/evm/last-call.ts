import { Buffer } from 'node:buffer'
import type { CallGas, Machine } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { SolidityValue } from '../../signature-types.ts'

const GAS =
  'struct Gas { uint64 gasLimit; uint64 gasTotalUsed; uint64 gasMemoryUsed; int64 gasRefunded; uint64 gasRemaining; }'

const FIVE_FIELDS_SIZE = 5 * 32
/** No hardfork before Amsterdam has state gas (EIP-8037). */
const NO_STATE_GAS = new Uint8Array(32)

interface State {
  /** Whether the answer on its way lacks `gasStateUsed`, the sixth field of forge-std 1.17. */
  lacksStateGas: boolean
}

export function requireLastCall({ lastCall }: Machine): CallGas {
  if (!lastCall) throw new CheatError('no external call was made yet')
  return lastCall
}

export function requireLastFrame({ lastFrame }: Machine): CallGas {
  if (!lastFrame) throw new CheatError('no external call or create was made yet')
  return lastFrame
}

function report(
  { state, settings, evm }: CheatContext<State>,
  { gasLimit, gasUsed, gasRefund }: CallGas,
): SolidityValue<'Gas', typeof GAS> {
  // The old interface would decode six fields too, but its tests would pay for the memory. The room
  // that a call leaves for its output tells which interface it goes through, if any.
  const room = evm.frame?.outputSize ?? 0
  state.lacksStateGas = room === 0 ? settings.rules.reportsStateGas : room > FIVE_FIELDS_SIZE
  return {
    gasLimit,
    gasTotalUsed: gasUsed,
    gasMemoryUsed: 0n,
    gasRefunded: gasRefund,
    gasRemaining: gasLimit - gasUsed,
  }
}

export const lastCall = defineCheatcodes({
  name: 'lastCall',
  address: VM_ADDRESS,
  types: [GAS],
  state: (): State => ({ lacksStateGas: false }),
  cheats: (cheat) => [
    cheat(
      'lastCallGas() view returns (Gas gas)',
      'Reads the gas figures of the last call, as its callee saw them.',
      (context) => report(context, requireLastCall(context.evm)),
    ),
    cheat(
      'lastFrameGas() view returns (Gas gas)',
      'Reads the gas figures of the last call or creation. An expected revert leaves none.',
      (context) => report(context, requireLastFrame(context.evm)),
    ),
  ],
  isActive: (state) => state.lacksStateGas,
  exit({ state }, _call, { output }) {
    if (!state.lacksStateGas) return undefined
    state.lacksStateGas = false
    return { status: 'success', output: Buffer.concat([output, NO_STATE_GAS]) }
  },
})
