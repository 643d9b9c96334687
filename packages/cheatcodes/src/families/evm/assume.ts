import { Buffer } from 'node:buffer'
import { type Address, equalBytes, fromHex, ZERO_ADDRESS } from '#evm'
import { startsWithTrue } from '../../abi/decode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { findRevertMismatch, type RevertPattern } from './revert-matching.ts'

const REJECTION: Uint8Array = Buffer.from('FOUNDRY::ASSUME')

// Fuzz tests reject inputs by the thousand, and a new error would capture a stack for each.
const REJECTION_ERROR = new CheatError('the input was rejected', { data: REJECTION })

const POTENTIAL_REVERT =
  'struct PotentialRevert { address reverter; bool partialMatch; bytes revertData; }'

/** Whether a transaction ended with this output because `assume` rejected its input. */
export function isAssumeRejection(output: Uint8Array): boolean {
  return equalBytes(output, REJECTION)
}

export const assume = defineCheatcodes({
  name: 'assume',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'assume(bool condition) pure',
      'Discards this fuzz input unless the condition holds.',
      (_, [condition]) => {
        if (!condition) throw REJECTION_ERROR
      },
      { isIdle: startsWithTrue },
    ),
  ],
})

interface Assumption {
  readonly depth: number
  /** The reverts that reject the input. With none listed, every revert does. */
  readonly patterns: readonly RevertPattern[]
  revertedBy: Address | undefined
}

interface State {
  assumed: Assumption | undefined
}

function assumeNextCallSucceeds(
  { state, call }: CheatContext<State>,
  reverts: readonly SolidityValue<'PotentialRevert', typeof POTENTIAL_REVERT>[],
): void {
  if (state.assumed) {
    throw new CheatError(
      'you must make another external call prior to calling assumeNoRevert again',
    )
  }
  const patterns = reverts.map(({ reverter, partialMatch, revertData }) => ({
    data: fromHex(revertData),
    reverter: reverter === ZERO_ADDRESS ? undefined : reverter,
    isPartial: partialMatch,
  }))
  state.assumed = { depth: call.depth, patterns, revertedBy: undefined }
}

export const assumeNoRevert = defineCheatcodes({
  name: 'assumeNoRevert',
  address: VM_ADDRESS,
  types: [POTENTIAL_REVERT],
  state: (): State => ({ assumed: undefined }),
  cheats: (cheat) => [
    cheat(
      'assumeNoRevert() pure',
      'Discards this fuzz input if the next call reverts.',
      (context) => assumeNextCallSucceeds(context, []),
    ),
    cheat(
      'assumeNoRevert(PotentialRevert potentialRevert) pure',
      'Discards this fuzz input if the next call reverts in the given way.',
      (context, [revert]) => assumeNextCallSucceeds(context, [revert]),
    ),
    cheat(
      'assumeNoRevert(PotentialRevert[] potentialReverts) pure',
      'Discards this fuzz input if the next call reverts in one of the given ways.',
      (context, [reverts]) => assumeNextCallSucceeds(context, reverts),
    ),
  ],
  isActive: (state) => state.assumed !== undefined,
  watchedDepth: (state) => state.assumed?.depth ?? 0,
  exit({ state, settings }, call, outcome) {
    const { assumed } = state
    if (!assumed || call.isCreation) return undefined
    if (outcome.status === 'revert') assumed.revertedBy ??= call.target
    if (call.isCheat || call.depth > assumed.depth) return undefined
    state.assumed = undefined
    if (outcome.status !== 'revert') return undefined
    const { patterns, revertedBy } = assumed
    const isAnticipated =
      patterns.length === 0 ||
      patterns.some((pattern) => !findRevertMismatch(pattern, outcome, revertedBy, settings))
    return { status: 'revert', output: isAnticipated ? REJECTION : outcome.output, isFinal: true }
  },
})
