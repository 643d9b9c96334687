import type { Unmet } from '#cheatcodes'
import { equalBytes, fromHex, type Log, toHex } from '#evm'
import { isCall, type RecordedCall } from './call-recorder.ts'
import type { TraceDecoder } from './decoder.ts'
import type { Mismatch } from './types.ts'

type UnmetOf<Kind> = Extract<Unmet, { kind: Kind }>

const WORD_SIZE = 32
/** A match in these counts for more than any number of equal arguments. */
const SAME_SIGNATURE = 1e6
const SAME_ACCOUNT = 1e3

function times(count: bigint | number): string {
  return Number(count) === 1 ? 'once' : `${count} times`
}

function equalWords(left: Uint8Array, right: Uint8Array): number {
  let count = 0
  for (let at = 0; at < left.length; at += WORD_SIZE) {
    if (equalBytes(left.subarray(at, at + WORD_SIZE), right.subarray(at, at + WORD_SIZE))) count++
  }
  return count
}

/** The first of those with the best score, if it is above zero. */
function nearest<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  let best: { item?: Item; points: number } = { points: 0 }
  for (const item of items) {
    const points = score(item)
    if (points > best.points) best = { item, points }
  }
  return best.item
}

function compareCall(
  { callee, data: hex, value, gas, minGas, isDelegated, count, isExact, seen }: UnmetOf<'call'>,
  calls: readonly RecordedCall[],
  decoder: TraceDecoder,
  expecter: RecordedCall | undefined,
): Mismatch {
  const data = fromHex(hex)
  const describe = (
    to: typeof callee,
    calldata: Uint8Array,
    limits: [string, unknown][],
  ): string => {
    const options = limits.filter(([, limit]) => limit !== undefined).map((pair) => pair.join(' '))
    const call = decoder.describeCalldata(calldata) ?? toHex(calldata)
    return [`${decoder.nameOf(to)}::${call}`, ...options].join(', ')
  }
  const wanted = describe(callee, data, [
    ['value', value],
    ['gas', gas],
    ['gas at least', minGas],
    ['by', isDelegated ? 'delegatecall' : undefined],
  ])
  const expected = `${wanted}, ${isExact ? '' : 'at least '}${times(count)}`
  if (seen > 0n) return { expected, actual: `that call, ${times(seen)}` }
  const call = nearest(
    calls.filter(({ isCheat, isCreation, depth }) => !isCheat && !isCreation && depth > 0),
    (made) =>
      (equalBytes(made.data.subarray(0, 4), data.subarray(0, 4)) ? SAME_SIGNATURE : 0) +
      (made.address === callee ? SAME_ACCOUNT : 0) +
      equalWords(data.subarray(4), made.data.subarray(4)),
  )
  if (!call) return { expected, actual: 'no call to that account or of that function' }
  const limits: [string, unknown][] = [
    ['value', value === undefined ? undefined : call.value],
    ['gas', (gas ?? minGas) === undefined ? undefined : call.gasLimit],
    ['by', isDelegated ? call.kind : undefined],
  ]
  const when = call.index < (expecter?.index ?? 0) ? ', before the expectation was set' : ''
  return { expected, actual: describe(call.address, call.data, limits) + when }
}

function logsBelow(call: RecordedCall): Log[] {
  return call.steps.flatMap((step) => (isCall(step) ? logsBelow(step) : step))
}

function describeLog(log: Log, decoder: TraceDecoder): string {
  const { event, topics, data } = decoder.decodeLog(log)
  if (!event) return `topics [${topics.join(', ')}], data ${data}`
  return `${event.name}(${event.args.map((pair) => pair.join(': ')).join(', ')})`
}

function compareEmit(
  { template, emitter, count }: UnmetOf<'emit'>,
  calls: readonly RecordedCall[],
  decoder: TraceDecoder,
): Mismatch {
  if (!template) {
    return { expected: 'an `emit` after `expectEmit`, to show what is expected', actual: 'none' }
  }
  const from = emitter ? ` from ${decoder.nameOf(emitter)}` : ''
  const expected = `${describeLog(template, decoder)}${from}${count === 1 ? '' : `, ${times(count)}`}`
  const judged = calls.findLast(({ judged }) => judged.replacedBy === 'expectEmit')
  // The test's own logs are templates, and a failure at its end means that no call followed.
  const logs = judged?.depth === 0 ? [] : judged ? logsBelow(judged) : logsAfter(template, calls)
  const sameTopics = ({ topics }: Log): boolean[] =>
    template.topics.map((topic, index) => equalBytes(topic, topics[index] ?? new Uint8Array()))
  const log = nearest(logs, (one) => {
    const [isSameEvent, ...others] = sameTopics(one)
    const points = 1 + others.filter(Boolean).length + equalWords(template.data, one.data)
    return (
      (isSameEvent ? SAME_SIGNATURE : 0) + (one.address === emitter ? SAME_ACCOUNT : 0) + points
    )
  })
  if (!log) return { expected, actual: 'no event' }
  const actual = describeLog(log, decoder)
  const repeats = logs.filter((one) => describeLog(one, decoder) === actual).length
  const howOften = count === 1 && repeats === 1 ? '' : `, ${times(repeats)}`
  const isRight =
    actual === describeLog(template, decoder) && (emitter ?? log.address) === log.address
  const order = isRight && count === 1 ? ', but not in the expected order' : ''
  return { expected, actual: `${actual} from ${decoder.nameOf(log.address)}${howOften}${order}` }
}

/** A log that was forbidden reverts its frame at once, so no call is judged. */
function logsAfter(template: Log, calls: readonly RecordedCall[]): Log[] {
  const logs = calls[0] ? logsBelow(calls[0]) : []
  return logs.slice(logs.indexOf(template) + 1)
}

function compareRevert(
  { data, reverter, isPartial, count, actual, revertedBy }: UnmetOf<'revert'>,
  decoder: TraceDecoder,
): Mismatch {
  const error = data && (isPartial ? toHex(data) : decoder.errors.describe(data))
  const expected = [
    count === 0n ? 'no revert' : 'a revert',
    error !== undefined && `with ${isPartial ? 'the selector ' : ''}${error}`,
    reverter && `from ${decoder.nameOf(reverter)}`,
    count > 1n && `in each of ${count} calls`,
  ]
  const source = revertedBy ? ` from ${decoder.nameOf(revertedBy)}` : ''
  const reason =
    actual.status === 'success' ? undefined : decoder.errors.describe(actual.output, actual)
  return {
    expected: expected.filter(Boolean).join(' '),
    actual: reason === undefined ? 'no revert' : `a revert with ${reason}${source}`,
  }
}

export function describeMismatch(
  unmet: Unmet,
  calls: readonly RecordedCall[],
  decoder: TraceDecoder,
  expecter: RecordedCall | undefined,
): Mismatch {
  if (unmet.kind === 'call') return compareCall(unmet, calls, decoder, expecter)
  if (unmet.kind === 'emit') return compareEmit(unmet, calls, decoder)
  return compareRevert(unmet, decoder)
}
