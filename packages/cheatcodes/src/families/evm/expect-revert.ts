import {
  type Address,
  type Answer,
  type Call,
  checksumAddress,
  equalBytes,
  fromHex,
  type Hex,
  NO_BYTES,
  type Outcome,
  remember,
  toAddress,
  ZERO_ADDRESS,
} from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import type { ForgeRules } from '../../forge-rules.ts'
import type { CheatSettings } from '../../settings.ts'
import { isJudged, revertWith } from './calls.ts'
import { noteEnding } from './forge-endings.ts'
import { usePrank } from './prank.ts'
import {
  findRevertMismatch,
  type RevertPattern,
  showRevertData,
  unwrapMessage,
} from './revert-matching.ts'
import { noteUnmet } from './unmet.ts'

interface Expectation extends RevertPattern {
  readonly depth: number
  /** How many calls in a row must revert. Zero means that the next one must not. */
  readonly count: bigint
  readonly isForCheatcode: boolean
  seen: bigint
  /** False until the call that set the expectation has itself ended. */
  isArmed: boolean
  hasGoneDeeper: boolean
  /** Whether code has run further down since the last call at the expectation's own depth ended. */
  hasRunCode: boolean
  /** Whether a cheatcode has run code that did not revert as expected. */
  hasPassedOverCheat: boolean
  revertedBy: Address | undefined
}

interface State {
  expected: Expectation | undefined
  /** The size of the data that the last judged call failed with. Undefined if it succeeded. */
  lastRevertSize: number | undefined
}

interface Request {
  data?: Hex
  reverter?: Address
  count?: bigint
  isPartial?: boolean
  isForCheatcode?: boolean
}

const NOT_DEEPER = "call didn't revert at a lower depth than cheatcode call depth"

// The caller goes on as after a success, so it must find enough zeroes to decode any result.
const CALL_STAND_IN: Answer = { status: 'success', output: new Uint8Array(8192), isFinal: true }
const CREATION_STAND_IN: Answer = {
  status: 'success',
  output: NO_BYTES,
  createdAddress: toAddress(1n),
  isFinal: true,
}

const SELECTOR_LENGTH = '0x12345678'.length
const selectors = new Map<Hex, Uint8Array>()

/** Most expectations name one of a few errors. Each is kept apart from the buffer that `fromHex` shares. */
function bytesOf(data: Hex): Uint8Array {
  if (data.length !== SELECTOR_LENGTH) return fromHex(data)
  return selectors.get(data) ?? remember(selectors, data, fromHex(data).slice())
}

function expect({ state, call }: CheatContext<State>, request: Request): void {
  if (state.expected) {
    throw new CheatError('you must call another function prior to expecting a second revert')
  }
  const { data, reverter, count = 1n, isPartial = false, isForCheatcode = false } = request
  state.expected = {
    data: data === undefined ? undefined : bytesOf(data),
    reverter,
    isPartial,
    isSubstring: isForCheatcode,
    depth: call.depth,
    count,
    isForCheatcode,
    seen: 0n,
    isArmed: false,
    hasGoneDeeper: false,
    hasRunCode: false,
    hasPassedOverCheat: false,
    revertedBy: undefined,
  }
}

/** Returns whether it was the last one to be expected. */
function countRevert(expected: Expectation): boolean {
  expected.seen += 1n
  return expected.seen >= expected.count
}

function describeForbiddenRevert(expected: Expectation, output: Uint8Array): string {
  const { data, reverter, revertedBy } = expected
  if (!data && !reverter) return 'call reverted when it was expected not to revert'
  const message = unwrapMessage(output)
  const reason = data && showRevertData(data)
  const source = reverter && checksumAddress(reverter)
  if ((!data || equalBytes(message, data)) && (!reverter || reverter === revertedBy)) {
    const parts = [data && `with reason: ${reason}`, source && `from address: ${source}`]
    return `expected 0 reverts ${parts.filter(Boolean).join(', ')}, but got one`
  }
  const actual = `call reverted with '${showRevertData(message)}'`
  if (!source) return `${actual} when it was expected not to revert`
  const actualSource = checksumAddress(revertedBy ?? ZERO_ADDRESS)
  const withReason = data ? `with reason '${reason}' ` : ''
  return `${actual} from ${actualSource}, but expected 0 reverts ${withReason}from ${source}`
}

function findFault(
  expected: Expectation,
  outcome: Outcome,
  settings: CheatSettings,
): string | undefined {
  if (!expected.hasGoneDeeper && !expected.isForCheatcode && !settings.allowsInternalExpectRevert) {
    return NOT_DEEPER
  }
  const hasSucceeded = outcome.status === 'success'
  if (expected.count === 0n) {
    return hasSucceeded ? undefined : describeForbiddenRevert(expected, outcome.output)
  }
  if (hasSucceeded) return 'next call did not revert as expected'
  return findRevertMismatch(expected, outcome, expected.revertedBy, settings)
}

/** The innermost call that reverts is the reverter, unless several reverts are expected. */
function noteReverter(
  expected: Expectation,
  call: Call,
  { status, createdAddress }: Outcome,
  { blamesInnermostFailure }: ForgeRules,
): void {
  if (status === 'success' || (expected.revertedBy && expected.count <= 1n)) return
  if (status === 'halt' && (call.isCreation || !blamesInnermostFailure)) return
  if (!call.isCreation) expected.revertedBy = call.target
  else if (blamesInnermostFailure) expected.revertedBy ??= createdAddress
  else if (call.depth <= expected.depth) expected.revertedBy = createdAddress ?? expected.revertedBy
}

/** Whether the revert may still come from the frame that expects it. */
function goesOnWaiting(call: Call, outcome: Outcome, settings: CheatSettings): boolean {
  const isAllowed = settings.allowsInternalExpectRevert && settings.rules.awaitsInternalRevert
  return isAllowed && outcome.status === 'success' && !call.isCreation && call.depth > 0
}

/**
 * `deployCode` and its kin pass on the revert of the code that they run. forge lets that end the
 * test, and then takes the test's own revert for the expected one.
 */
function judgeCheat(
  context: HookContext<State>,
  expected: Expectation,
  call: Call,
  outcome: Outcome,
): Answer | undefined {
  const { state, settings } = context
  if (outcome.status === 'success' || findFault(expected, outcome, settings) !== undefined) {
    expected.hasPassedOverCheat = true
    return undefined
  }
  if (countRevert(expected)) state.expected = undefined
  expected.revertedBy = undefined
  usePrank(context, call.depth)
  noteEnding(context, call, outcome.output.length)
  return CALL_STAND_IN
}

/** Whether the expecting frame has failed by itself. forge accepts that once anything has gone deeper. */
function isOwnFailure(
  expected: Expectation,
  call: Call,
  outcome: Outcome,
  settings: CheatSettings,
): boolean {
  if (settings.allowsInternalExpectRevert) return false
  if (!expected.hasPassedOverCheat && expected.seen === 0n) return false
  return call.depth < expected.depth && outcome.status !== 'success'
}

const DATA_TYPES = ['bytes4', 'bytes'] as const

export const expectRevert = defineCheatcodes({
  name: 'expectRevert',
  address: VM_ADDRESS,
  state: (): State => ({ expected: undefined, lastRevertSize: undefined }),
  cheats: (cheat) => [
    cheat('expectRevert()', 'Expects the next call to revert.', (context) => expect(context, {})),
    cheat(
      'expectRevert(address reverter)',
      'Expects the next call to fail with a revert that starts in `reverter`.',
      (context, [reverter]) => expect(context, { reverter }),
    ),
    cheat(
      'expectRevert(uint64 count)',
      'Expects the next `count` calls to revert, or with zero the next call not to.',
      (context, [count]) => expect(context, { count }),
    ),
    cheat(
      'expectRevert(address reverter, uint64 count)',
      'Expects the next `count` calls to fail with a revert from `reverter`.',
      (context, [reverter, count]) => expect(context, { reverter, count }),
    ),
    ...DATA_TYPES.flatMap((type) => [
      cheat(
        `expectRevert(${type} revertData)`,
        'Expects the next call to revert with exactly this data.',
        (context, [data]) => expect(context, { data }),
      ),
      cheat(
        `expectRevert(${type} revertData, address reverter)`,
        'Expects the next call to fail with this data, in a revert that starts in `reverter`.',
        (context, [data, reverter]) => expect(context, { data, reverter }),
      ),
      cheat(
        `expectRevert(${type} revertData, uint64 count)`,
        'Expects the next `count` calls to revert with this data.',
        (context, [data, count]) => expect(context, { data, count }),
      ),
      cheat(
        `expectRevert(${type} revertData, address reverter, uint64 count)`,
        'Expects the next `count` calls to fail with this data, in a revert from `reverter`.',
        (context, [data, reverter, count]) => expect(context, { data, reverter, count }),
      ),
      cheat(
        `_expectCheatcodeRevert(${type} revertData)`,
        'Expects the next cheatcode to fail with a message that contains this data.',
        (context, [data]) => expect(context, { data, isForCheatcode: true }),
      ),
    ]),
    cheat('_expectCheatcodeRevert()', 'Expects the next cheatcode to fail.', (context) =>
      expect(context, { isForCheatcode: true }),
    ),
    cheat(
      'expectPartialRevert(bytes4 revertData)',
      'Expects the next call to revert with this selector, whatever the arguments.',
      (context, [data]) => expect(context, { data, isPartial: true }),
    ),
    cheat(
      'expectPartialRevert(bytes4 revertData, address reverter)',
      'Expects the next call to fail with this selector, in a revert that starts in `reverter`.',
      (context, [data, reverter]) => expect(context, { data, reverter, isPartial: true }),
    ),
  ],
  isActive: (state) => state.expected !== undefined,
  watchedDepth: (state) => state.expected?.depth ?? 0,
  enter({ state: { expected } }, call) {
    if (expected && !call.isCreation && call.depth >= expected.depth) expected.hasGoneDeeper = true
  },
  exit(context, call, outcome) {
    const { state, settings } = context
    const { expected } = state
    if (!expected) return undefined
    const { hasRunCode, revertedBy } = expected
    expected.hasRunCode = false
    if (isJudged(outcome)) return undefined
    // A creation counts as a deeper frame only if its init code ran.
    if (outcome.createdAddress && call.depth >= expected.depth) expected.hasGoneDeeper = true
    expected.hasRunCode = call.depth > expected.depth && expected.hasGoneDeeper
    const passesOn = call.isCheat && call.depth === expected.depth && hasRunCode
    if (!passesOn || !revertedBy) noteReverter(expected, call, outcome, settings.rules)
    if (call.depth > expected.depth) return undefined
    if (passesOn && !expected.isForCheatcode) return judgeCheat(context, expected, call, outcome)

    const isTarget = expected.isForCheatcode
      ? call.isCheat && expected.isArmed
      : !call.isCheat && !goesOnWaiting(call, outcome, settings)
    expected.isArmed = true
    if (!isTarget) return undefined

    state.lastRevertSize = outcome.status === 'success' ? undefined : outcome.output.length
    // forge takes code that could not be deployed for the data of the failure.
    const judged = outcome.refusedCode ? { ...outcome, output: outcome.refusedCode } : outcome
    const fault =
      findFault(expected, judged, settings) ??
      (isOwnFailure(expected, call, outcome, settings) ? NOT_DEEPER : undefined)
    if (fault !== undefined || countRevert(expected)) state.expected = undefined
    else if (call.isCreation && settings.rules.blamesInnermostFailure)
      expected.revertedBy = undefined
    if (fault === undefined) return call.isCreation ? CREATION_STAND_IN : CALL_STAND_IN
    noteUnmet(context, { ...expected, kind: 'revert', actual: outcome })
    return { ...revertWith(fault), isFinal: true }
  },
})
