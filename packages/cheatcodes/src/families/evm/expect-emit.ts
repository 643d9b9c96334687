import type { Address, Answer, Log, Outcome } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { encodeCheatcodeError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes, type HookContext } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import { encodeBareText, isEndOfTest, isJudged, revertWith } from './calls.ts'
import { describeLogMismatch, type LogChecks, logsMatch } from './log-matching.ts'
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
  /** How many logs with the right topics and data each contract has emitted. */
  readonly seen: Map<Address, number>
}

interface Queue {
  /** In the order in which they are awaited. */
  open: ExpectedEmit[]
  found: ExpectedEmit[]
  /** The rest only spares each log and call a search of `open`. */
  missingTemplates: number
  /** Those with a template and a count of zero. */
  forbidden: ExpectedEmit[]
  countByDepth: number[]
}

const EVERYTHING: LogChecks = Object.freeze([true, true, true, true, true] as const)
const REVERTED_INSTEAD =
  'expected an emit, but the call reverted instead. ' +
  "ensure you're testing the happy path when using `expectEmit`"

function emptyQueue(): Queue {
  return { open: [], found: [], missingTemplates: 0, forbidden: [], countByDepth: [] }
}

function clear(queue: Queue): void {
  queue.open = []
  queue.found = []
  queue.missingTemplates = 0
  queue.forbidden = []
  queue.countByDepth = []
}

function expect({ state, call }: CheatContext<Queue>, checks: LogChecks, options: Options): void {
  state.missingTemplates++
  state.countByDepth[call.depth] = (state.countByDepth[call.depth] ?? 0) + 1
  state.open.push({
    depth: call.depth,
    checks,
    emitter: options.emitter,
    count: Number(options.count ?? 1),
    isAnonymous: options.isAnonymous ?? false,
    template: undefined,
    rejected: undefined,
    seen: new Map(),
  })
}

function isAwaited({ count }: ExpectedEmit): boolean {
  return count > 0
}

function forbids({ template, checks, emitter }: ExpectedEmit, log: Log): boolean {
  return (emitter ?? log.address) === log.address && logsMatch(checks, template as Log, log)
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
  const { open } = queue
  if (queue.forbidden.some((expected) => forbids(expected, log))) {
    return 'log emitted but expected 0 times'
  }
  const index = queue.missingTemplates > 0 ? open.length - 1 : open.findIndex(isAwaited)
  const expected = open[index]
  if (!expected) return undefined
  if (!expected.template) {
    queue.missingTemplates--
    if (!expected.isAnonymous && log.topics.length === 0) {
      open.pop()
      ;(queue.countByDepth[expected.depth] as number)--
      return 'use vm.expectEmitAnonymous to match anonymous events'
    }
    expected.template = log
    if (!isAwaited(expected)) queue.forbidden.push(expected)
    return undefined
  }
  // Forge moves the one that it has compared to the front.
  if (index > 0) open.unshift(...open.splice(index, 1))
  if (compare(expected, expected.template, log)) queue.found.push(open.shift() as ExpectedEmit)
  return undefined
}

function describeMissing(expected: ExpectedEmit, settings: CheatSettings): string {
  const { checks, template, rejected, emitter, isAnonymous } = expected
  if (!template || !rejected) return 'log != expected log'
  if (logsMatch(checks, template, rejected)) {
    return `log emitter mismatch: expected=${emitter}, got=${rejected.address}`
  }
  return describeLogMismatch(checks, template, rejected, isAnonymous, settings)
}

function timesSeen({ emitter, seen }: ExpectedEmit): number {
  if (emitter) return seen.get(emitter) ?? 0
  let total = 0
  for (const count of seen.values()) total += count
  return total
}

function isMiscounted(expected: ExpectedEmit): boolean {
  return timesSeen(expected) !== expected.count
}

function judgeCall(context: HookContext<Queue>, outcome: Outcome): Answer | undefined {
  const queue = context.state
  const missing = queue.open.find(isAwaited)
  if (missing) {
    noteUnmet(context, { kind: 'emit', ...missing })
    return { status: 'revert', output: encodeBareText(describeMissing(missing, context.settings)) }
  }
  const miscounted = queue.open.find(isMiscounted) ?? queue.found.find(isMiscounted)
  if (miscounted) {
    noteUnmet(context, { kind: 'emit', ...miscounted })
    if (outcome.status === 'halt') return revertWith(REVERTED_INSTEAD)
    return revertWith(`log emitted ${timesSeen(miscounted)} times, expected ${miscounted.count}`)
  }
  clear(queue)
  return undefined
}

function judgeTest(context: HookContext<Queue>, outcome: Outcome): Answer | undefined {
  // In an invariant test, those that are missing fail the calls after this one too.
  const queue = context.state
  const open = queue.open.filter(isAwaited)
  clear(queue)
  queue.open = open
  for (const { depth, template } of open) {
    queue.countByDepth[depth] = (queue.countByDepth[depth] ?? 0) + 1
    if (!template) queue.missingTemplates++
  }
  const [missing] = open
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
  state: emptyQueue,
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
  isActive: ({ open, found }) => open.length + found.length > 0,
  watchedDepth: ({ countByDepth }) => countByDepth.length - 1,
  log({ state }, log) {
    const fault = observe(state, log)
    return fault === undefined ? undefined : encodeCheatcodeError(fault)
  },
  ignoresCheatCalls: true,
  exit(context, call, outcome) {
    if (call.isCreation) return undefined
    if (isEndOfTest(call, outcome)) return judgeTest(context, outcome)
    if (call.isStatic || outcome.status === 'revert' || isJudged(outcome)) return undefined
    return context.state.countByDepth[call.depth] ? judgeCall(context, outcome) : undefined
  },
})
