import { selectorOf, type Unmet } from '../../../cheatcodes/src/index.ts'
import { equalBytes } from '../../../evm/src/index.ts'
import { isCall, type RecordedCall } from './call-recorder.ts'

/** The calls that led to a failure, outermost first. */
export interface Blame {
  calls: RecordedCall[]
  /** Whether the last is only a place in its caller, as a cheatcode or an unmet expectation is. */
  endsAtCaller: boolean
}

/** The failed call whose error this one passed on. */
function bubbledFrom({ steps, outcome }: RecordedCall): RecordedCall | undefined {
  const last = steps.at(-1)
  if (!last || !isCall(last) || last.judged.status === 'success') return undefined
  return equalBytes(last.judged.output, outcome.output) ? last : undefined
}

function ancestry(call: RecordedCall): RecordedCall[] {
  const calls: RecordedCall[] = []
  for (let link: RecordedCall | undefined = call; link; link = link.parent) calls.unshift(link)
  return calls
}

/** `culprit` is the cheatcode to blame if the transaction's own code did not fail. */
export function blame(root: RecordedCall, culprit: RecordedCall | undefined): Blame {
  if (root.outcome.status === 'success') {
    return { calls: ancestry(culprit ?? root), endsAtCaller: true }
  }
  let call = root
  for (let cause = bubbledFrom(call); cause; cause = bubbledFrom(call)) {
    call = cause
    if (call.isCheat || call.outcome.status === 'success') {
      return { calls: ancestry(call), endsAtCaller: true }
    }
  }
  return { calls: ancestry(call), endsAtCaller: call.code.length === 0 && call !== root }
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
