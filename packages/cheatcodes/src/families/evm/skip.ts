import { Buffer } from 'node:buffer'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { decodeSkipReason, SKIP_PREFIX } from '../../format/revert.ts'

interface State {
  /** What `skip` has been given, where forge honours it. */
  reasons: string[]
}

function skipTest({ state, call, evm, settings }: CheatContext<State>, reason: string): never {
  if (call.depth > 1) throw new CheatError('`skip` can only be used at test level')
  const isFirstRevert = (evm.firstReverter ?? VM_ADDRESS) === VM_ADDRESS
  if (isFirstRevert || settings.rules.skipsAfterRevert) state.reasons.push(reason)
  throw new CheatError('skipped', { data: Buffer.concat([SKIP_PREFIX, Buffer.from(reason)]) })
}

export const skip = defineCheatcodes({
  name: 'skip',
  address: VM_ADDRESS,
  state: (): State => ({ reasons: [] }),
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
  return dispatcher.stateOf(skip).reasons.find((reason) => reason === decodeSkipReason(output))
}
