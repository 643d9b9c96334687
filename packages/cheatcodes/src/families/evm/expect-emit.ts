import type { Address, Answer, Log, Outcome } from '../../../../evm/src/index.ts'
import { encodeAbi } from '../../abi/encode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { encodeCheatcodeError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import { isEndOfTest, isJudged, revertWith } from './calls.ts'
import { describeLogMismatch, GENERIC_MISMATCH, type LogChecks, logsMatch } from './log-matching.ts'
import { noteUnmet } from './unmet.ts'

interface Options {
  emitter?: Address
  count?: bigint
  isAnonymous?: boolean
}

interface ExpectedEmit {
  readonly depth: number
  readonly checks: LogChecks
  readonly emitter: Address | undefined
  readonly count: number
  readonly isAnonymous: boolean
  /** The log that the test emits after the cheatcode, to show what it expects. */
  template: Log | undefined
  /** The last log that was compared in vain. */
  rejected: Log | undefined
  isFound: boolean
  /** How many logs with the right topics and data each contract has emitted. */
  readonly seen: Map<Address, number>
}

/** Expectations still open come first, in order. Found ones move to the back. */
type Queue = ExpectedEmit[]

const EVERYTHING: LogChecks = Object.freeze([true, true, true, true, true] as const)
const REVERTED_INSTEAD =
  'expected an emit, but the call reverted instead. ' +
  "ensure you're testing the happy path when using `expectEmit`"

function endOfOpen(queue: Queue): number {
  const firstFound = queue.findIndex(({ isFound }) => isFound)
  return firstFound < 0 ? queue.length : firstFound
}

function expect({ state, call }: CheatContext<Queue>, checks: LogChecks, options: Options): void {
  state.splice(endOfOpen(state), 0, {
    depth: call.depth,
    checks,
    emitter: options.emitter,
    count: Number(options.count ?? 1),
    isAnonymous: options.isAnonymous ?? false,
    template: undefined,
    rejected: undefined,
    isFound: false,
    seen: new Map(),
  })
}

function isAwaited({ isFound, count }: ExpectedEmit): boolean {
  return !isFound && count > 0
}

function forbids({ count, isFound, template, checks, emitter }: ExpectedEmit, log: Log): boolean {
  if (count > 0 || isFound || !template) return false
  return (emitter ?? log.address) === log.address && logsMatch(checks, template, log)
}

function compare(expected: ExpectedEmit, template: Log, log: Log): boolean {
  const hasContent = logsMatch(expected.checks, template, log)
  const seen = (expected.seen.get(log.address) ?? 0) + 1
  if (hasContent) expected.seen.set(log.address, seen)
  if (hasContent && (expected.emitter ?? log.address) === log.address) return seen >= expected.count
  expected.rejected = log
  return false
}

/** Takes a log as the template of the newest expectation, or compares it with the oldest. */
function observe(queue: Queue, log: Log): string | undefined {
  if (queue.every(({ isFound }) => isFound)) return undefined
  if (queue.some((expected) => forbids(expected, log))) return 'log emitted but expected 0 times'
  const lacksTemplate = queue.some(({ template }) => !template)
  const index = lacksTemplate ? Math.max(endOfOpen(queue) - 1, 0) : queue.findIndex(isAwaited)
  const expected = queue[index]
  if (!expected) return undefined
  if (!expected.template) {
    if (!expected.isAnonymous && log.topics.length === 0) {
      queue.splice(index, 1)
      return 'use vm.expectEmitAnonymous to match anonymous events'
    }
    expected.template = log
    return undefined
  }
  expected.isFound = compare(expected, expected.template, log)
  queue.splice(index, 1)
  if (expected.isFound) queue.push(expected)
  else queue.unshift(expected)
  return undefined
}

function describeMissing(expected: ExpectedEmit): string {
  const { checks, template, rejected, emitter, isAnonymous } = expected
  if (!template || !rejected) return GENERIC_MISMATCH
  if (logsMatch(checks, template, rejected)) {
    return `log emitter mismatch: expected=${emitter}, got=${rejected.address}`
  }
  return describeLogMismatch(checks, template, rejected, isAnonymous)
}

function timesSeen({ emitter, seen }: ExpectedEmit): number {
  if (emitter) return seen.get(emitter) ?? 0
  let total = 0
  for (const count of seen.values()) total += count
  return total
}

function judgeCall(context: HookContext<Queue>, outcome: Outcome): Answer | undefined {
  const queue = context.state
  const missing = queue.find(isAwaited)
  if (missing) {
    noteUnmet(context, { kind: 'emit', ...missing })
    // Forge gives this one message as a bare string, with no selector.
    const output = encodeAbi([{ name: '', type: { kind: 'string' } }], [describeMissing(missing)])
    return { status: 'revert', output }
  }
  const miscounted = queue.find((expected) => timesSeen(expected) !== expected.count)
  if (miscounted) {
    noteUnmet(context, { kind: 'emit', ...miscounted })
    if (outcome.status === 'halt') return revertWith(REVERTED_INSTEAD)
    return revertWith(`log emitted ${timesSeen(miscounted)} times, expected ${miscounted.count}`)
  }
  queue.length = 0
  return undefined
}

function judgeTest(context: HookContext<Queue>, outcome: Outcome): Answer | undefined {
  const missing = context.state.splice(0).find(isAwaited)
  if (!missing) return undefined
  noteUnmet(context, { kind: 'emit', ...missing })
  if (outcome.status === 'halt') return revertWith(REVERTED_INSTEAD)
  return revertWith(
    'expected an emit, but no logs were emitted afterwards. ' +
      'you might have mismatched events or not enough events were emitted',
  )
}

const FLAGS = 'bool checkTopic1, bool checkTopic2, bool checkTopic3, bool checkData'

export const expectEmit = defineCheatcodes({
  name: 'expectEmit',
  address: VM_ADDRESS,
  state: (): Queue => [],
  cheats: (cheat) => [
    cheat(
      'expectEmit()',
      'Expects the next call to emit the log that the test emits next.',
      (context) => expect(context, EVERYTHING, {}),
    ),
    cheat(
      'expectEmit(address emitter)',
      'Expects the log that the test emits next, from `emitter`.',
      (context, [emitter]) => expect(context, EVERYTHING, { emitter }),
    ),
    cheat(
      'expectEmit(uint64 count)',
      'Expects the log that the test emits next, `count` times.',
      (context, [count]) => expect(context, EVERYTHING, { count }),
    ),
    cheat(
      'expectEmit(address emitter, uint64 count)',
      'Expects the log that the test emits next, `count` times from `emitter`.',
      (context, [emitter, count]) => expect(context, EVERYTHING, { emitter, count }),
    ),
    cheat(
      `expectEmit(${FLAGS})`,
      'Expects a log, comparing only the chosen parts.',
      (context, flags) => expect(context, [true, ...flags], {}),
    ),
    cheat(
      `expectEmit(${FLAGS}, address emitter)`,
      'Expects a log from `emitter`, comparing only the chosen parts.',
      (context, [first, second, third, data, emitter]) =>
        expect(context, [true, first, second, third, data], { emitter }),
    ),
    cheat(
      `expectEmit(${FLAGS}, uint64 count)`,
      'Expects a log `count` times, comparing only the chosen parts.',
      (context, [first, second, third, data, count]) =>
        expect(context, [true, first, second, third, data], { count }),
    ),
    cheat(
      `expectEmit(${FLAGS}, address emitter, uint64 count)`,
      'Expects a log `count` times from `emitter`, comparing only the chosen parts.',
      (context, [first, second, third, data, emitter, count]) =>
        expect(context, [true, first, second, third, data], { emitter, count }),
    ),
    cheat(
      'expectEmitAnonymous()',
      'Expects the anonymous log that the test emits next.',
      (context) => expect(context, EVERYTHING, { isAnonymous: true }),
    ),
    cheat(
      'expectEmitAnonymous(address emitter)',
      'Expects the anonymous log that the test emits next, from `emitter`.',
      (context, [emitter]) => expect(context, EVERYTHING, { emitter, isAnonymous: true }),
    ),
    cheat(
      `expectEmitAnonymous(bool checkTopic0, ${FLAGS})`,
      'Expects an anonymous log, comparing only the chosen parts.',
      (context, flags) => expect(context, flags, { isAnonymous: true }),
    ),
    cheat(
      `expectEmitAnonymous(bool checkTopic0, ${FLAGS}, address emitter)`,
      'Expects an anonymous log from `emitter`, comparing only the chosen parts.',
      (context, [zeroth, first, second, third, data, emitter]) =>
        expect(context, [zeroth, first, second, third, data], { emitter, isAnonymous: true }),
    ),
  ],
  isActive: (queue) => queue.length > 0,
  log({ state }, log) {
    const fault = observe(state, log)
    return fault === undefined ? undefined : encodeCheatcodeError(fault)
  },
  exit(context, call, outcome) {
    const { state } = context
    if (state.length === 0 || call.isCheat || call.isCreation) return undefined
    if (isEndOfTest(call, outcome)) return judgeTest(context, outcome)
    if (call.isStatic || outcome.status === 'revert' || isJudged(outcome)) return undefined
    return state.some(({ depth }) => depth === call.depth) ? judgeCall(context, outcome) : undefined
  },
})
