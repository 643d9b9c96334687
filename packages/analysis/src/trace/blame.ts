import { selectorOf, type Unmet } from '#cheatcodes'
import { andThen, equalBytes, type MaybePromise } from '#evm'
import { CallRecorder, isCall, type RecordedCall } from './call-recorder.ts'
import { type RecordedTransaction, replay } from './replay.ts'

/** The calls that led to a failure, outermost first. */
export interface Blame {
  calls: RecordedCall[]
  /** Whether the last is only a place in its caller, as a cheatcode or an unmet expectation is. */
  endsAtCaller: boolean
}

/** Where the text of an `Error(string)` begins. */
const MESSAGE_START = 68

/** Other revert data of the same shape, so that a `catch` takes it as it did the real data. */
function altered(output: Uint8Array): Uint8Array {
  if (output.length === 0) return Uint8Array.of(1)
  const place = Math.min(MESSAGE_START, output.length - 1)
  return Uint8Array.from(output, (byte, index) => (index === place ? byte ^ 1 : byte))
}

/** The failed calls whose error this one may have passed on, outermost first. */
function suspectsBelow({ steps, outcome, isCheat }: RecordedCall): RecordedCall[] {
  if (isCheat || outcome.status === 'success') return []
  const suspect = steps
    .filter(isCall)
    .findLast(
      ({ judged }) => judged.status !== 'success' && equalBytes(judged.output, outcome.output),
    )
  return suspect ? [suspect, ...suspectsBelow(suspect)] : []
}

/**
 * The call in which the root's error began. A caller may have caught an error and then failed with
 * the same data for a reason of its own, so a replay alters each error, and sees who passes that on.
 */
function findOrigin(
  transaction: RecordedTransaction,
  root: RecordedCall,
): MaybePromise<RecordedCall> {
  const chain = [root, ...suspectsBelow(root)]
  let origin = chain.at(-1) as RecordedCall
  if (origin === root) return root
  const levels = new Map(chain.map(({ index }, level) => [index, level]))
  const recorder = new CallRecorder(transaction.chain, ({ index, outcome }) => {
    const level = levels.get(index)
    if (level === undefined) return undefined
    const [call, callee] = [chain[level] as RecordedCall, chain[level + 1]]
    if (callee && !equalBytes(outcome.output, altered(callee.judged.output))) origin = call
    // The gas goes back, so that a callee which used it up leaves enough to pass the data on.
    return { status: 'revert', output: altered(call.judged.output), gasUsed: 0n }
  })
  return andThen(replay(transaction, recorder.stop), () => origin)
}

function ancestry(call: RecordedCall): RecordedCall[] {
  const calls: RecordedCall[] = []
  for (let link: RecordedCall | undefined = call; link; link = link.parent) calls.unshift(link)
  return calls
}

/** `culprit` is the cheatcode to blame if the transaction's own code did not fail. */
export function blame(
  transaction: RecordedTransaction,
  root: RecordedCall,
  culprit: RecordedCall | undefined,
): MaybePromise<Blame> {
  if (root.outcome.status === 'success') {
    return { calls: ancestry(culprit ?? root), endsAtCaller: true }
  }
  return andThen(findOrigin(transaction, root), (call) => {
    const hasNoPlace = call.isCheat || call.outcome.status === 'success' || call.code.length === 0
    return { calls: ancestry(call), endsAtCaller: hasNoPlace && call !== root }
  })
}

/** Whether two runs made the same call and saw it end the same way. */
export function isSameCall(left: RecordedCall, right: RecordedCall | undefined): boolean {
  return (
    left.depth === right?.depth &&
    left.judged.status === right.judged.status &&
    (left.isCreation ? right.isCreation : selectorOf(left.data) === selectorOf(right.data)) &&
    (left.judged.status === 'success' ||
      selectorOf(left.judged.output) === selectorOf(right.judged.output))
  )
}

/** The names of the cheatcodes that set each kind of expectation. */
export const EXPECTING: Record<Unmet['kind'], RegExp> = {
  call: /^expectCall/,
  emit: /^expectEmit/,
  revert: /^expect(Partial)?Revert/,
}
