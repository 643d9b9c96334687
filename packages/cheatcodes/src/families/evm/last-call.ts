import type { Machine } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'

export function requireLastCall({ lastCall }: Machine): NonNullable<Machine['lastCall']> {
  if (!lastCall) throw new CheatError('no external call was made yet')
  return lastCall
}

export const lastCall = defineCheatcodes({
  name: 'lastCall',
  address: VM_ADDRESS,
  needsInterceptor: true,
  types: [
    'struct Gas { uint64 gasLimit; uint64 gasTotalUsed; uint64 gasMemoryUsed; int64 gasRefunded; uint64 gasRemaining; }',
  ],
  cheats: (cheat) => [
    cheat(
      'lastCallGas() view returns (Gas gas)',
      'Reads the gas figures of the last call, as its callee saw them.',
      ({ evm }) => {
        const { gasLimit, gasUsed, gasRefund } = requireLastCall(evm)
        return {
          gasLimit,
          gasTotalUsed: gasUsed,
          gasMemoryUsed: 0n,
          gasRefunded: gasRefund,
          gasRemaining: gasLimit - gasUsed,
        }
      },
    ),
  ],
})
