import { Buffer } from 'node:buffer'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { decodeSkipReason, SKIP_PREFIX } from '../../format/revert.ts'

interface State {
  isSkipped: boolean
}

function skipTest({ state, call, evm }: CheatContext<State>, reason: string): never {
  if (call.depth > 1) throw new CheatError('`skip` can only be used at test level')
  // Forge honours a skip only when the first call to revert went to the cheat address.
  state.isSkipped = (evm.firstReverter ?? VM_ADDRESS) === VM_ADDRESS
  throw new CheatError('skipped', { data: Buffer.concat([SKIP_PREFIX, Buffer.from(reason)]) })
}

export const skip = defineCheatcodes({
  name: 'skip',
  address: VM_ADDRESS,
  state: (): State => ({ isSkipped: false }),
  cheats: (cheat) => [
    cheat('skip(bool skipTest)', 'Ends the test as skipped, if asked to.', (context, [skips]) => {
      if (skips) skipTest(context, '')
    }),
    cheat(
      'skip(bool skipTest, string reason)',
      'Ends the test as skipped with a reason, if asked to.',
      (context, [skips, reason]) => {
        if (skips) skipTest(context, reason)
      },
    ),
  ],
})

/**
 * The reason, possibly empty, for which the transaction that reverted with `output` was skipped.
 * Undefined when it was not, even if a contract imitated the revert data. Ask before rolling back.
 */
export function skipReason(dispatcher: Dispatcher, output: Uint8Array): string | undefined {
  return dispatcher.stateOf(skip).isSkipped ? decodeSkipReason(output) : undefined
}
