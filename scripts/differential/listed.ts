// The differences from forge that "EVM cheatcodes" in docs/foundry.md lists, as far as programs can meet them.

import { handlerStageOf, isChecked } from './campaigns.ts'
import { ALL_GAS, SELECTORS } from './encode.ts'
import {
  type Difference,
  describeValue,
  FIRST_HANDLER_CALL,
  type Observations,
} from './observations.ts'
import {
  ACCOUNTS,
  type AccountName,
  isInvariant,
  type Program,
  type Step,
  stepsOf,
} from './program.ts'
import { CRASH } from './rig.ts'

interface Case {
  readonly program: Program
  readonly difference: Difference
  readonly forge: Observations
  readonly cheatvm: Observations
}

export interface Excuse {
  readonly name: string
  /** The program, each time with a part of the listed cause taken out. The excuse holds only if they agree. */
  readonly controls: readonly Program[]
}

/** Runs its body one level deeper, as the same account. */
const DEEPER = {
  op: 'delegatecall',
  to: 'test',
  value: 0,
  gas: ALL_GAS,
  selector: SELECTORS[0],
} as const

function isCheat(step: Step, name: RegExp): step is Step & { op: 'cheat' } {
  return step.op === 'cheat' && name.test(step.signature)
}

function isCreation({ op }: Step): boolean {
  return op === 'create' || op === 'create2'
}

/** Replaces each step, given the depth that forge counts for it. A signed transaction or a broadcast's factory adds a call. */
function rewrite(program: Program, replace: (step: Step, depth: number) => Step[]): Program {
  let broadcastDepth: number | undefined
  const visit = (steps: readonly Step[], depth: number): Step[] =>
    steps.flatMap((step) => {
      const replacement = replace(step, depth)
      if (isCheat(step, /^(broadcast|startBroadcast)\(/)) broadcastDepth = depth
      if (!('body' in step)) return replacement
      const usesFactory = step.op === 'create2' && depth === broadcastDepth
      const added = step.op === 'broadcastRawTransaction' || usesFactory ? 2 : 1
      const body = visit(step.body, step.op === 'executeTransaction' ? 2 : depth + added)
      return [{ ...step, body }]
    })
  return { ...program, stages: program.stages.map((steps) => visit(steps, 1)) }
}

/** In the order of their numbers. */
function withDepths(program: Program): [Step, number][] {
  const found: [Step, number][] = []
  rewrite(program, (step, depth) => {
    found.push([step, depth])
    return []
  })
  return found
}

/** Whether the difference comes after a snapshot may have been restored at another depth than its own. */
function followsChangeOfDepth({ program, difference, forge }: Case): boolean {
  const steps = withDepths(program)
  const names = [...forge.keys()]
  const outputsOf = (step: number): string[] =>
    names.filter((name) => name.startsWith(`${step} output`))
  // What a frame saw is lost when it halts, or when an expectation replaces its output.
  const mayHaveGiven = (step: number, value: unknown): boolean =>
    outputsOf(step).length === 0 ||
    outputsOf(step).some((name) => Number(`0x${forge.get(name)}`) === value)
  return steps.some(
    ([step, depth], number) =>
      isCheat(step, /^revertToState/) &&
      mayHaveGiven(number, 1) &&
      !(
        difference.cheatvm !== undefined &&
        names.includes(difference.name) &&
        names.indexOf(difference.name) < names.indexOf(outputsOf(number)[0] ?? '')
      ) &&
      steps.some(
        ([other, otherDepth], at) =>
          isCheat(other, /^snapshotState/) &&
          otherDepth !== depth &&
          mayHaveGiven(at, step.args[0]),
      ),
  )
}

/** Takes and restores the same snapshots, but all at one depth, through delegatecalls. */
function atOneDepth(program: Program): Program {
  const usesSnapshot = (step: Step): boolean => isCheat(step, /^(snapshot|revertTo)State/)
  const depths = withDepths(program).map(([step, depth]) => (usesSnapshot(step) ? depth : 0))
  const deepen = (step: Step, depth: number): Step =>
    depth < Math.max(...depths) ? { ...DEEPER, body: [deepen(step, depth + 1)] } : step
  return rewrite(program, (step, depth) => [usesSnapshot(step) ? deepen(step, depth) : step])
}

/** The cheatcodes whose effect forge ties to a depth. It takes deals back when depth 0 reverts. */
const READS_DEPTH =
  /^(expect|deal|prank|(start|stop)(Prank|Broadcast)|broadcast|readCallers|startSnapshotGas)|StateDiff/

/** Keeps the snapshots at their depths, and takes out all that forge's wrong depth can affect. */
function withoutReadersOfDepth(program: Program): Program | undefined {
  const isOnFork =
    program.startsOnFork ||
    stepsOf(program.stages.flat()).some((step) => isCheat(step, /electFork\(/))
  const readsDepth = (step: Step): boolean =>
    isCheat(step, READS_DEPTH) ||
    step.op === 'executeTransaction' ||
    // On a fork, the depth of a creation decides whether it may use cheatcodes.
    (isOnFork && isCreation(step) && stepsOf([step]).some(({ op }) => op === 'cheat')) ||
    // forge lowers the sender's nonce with each call that it takes for the transaction's first.
    (isCheat(step, /^(getNonce|cloneAccount)/) && step.args[0] === 'origin')
  if (!program.isolate && !stepsOf(program.stages.flat()).some(readsDepth)) return undefined
  const visit = (steps: readonly Step[]): Step[] =>
    steps
      .filter((step) => !readsDepth(step))
      .map((step) => ('body' in step ? { ...step, body: visit(step.body) } : step))
  return { ...program, isolate: false, stages: program.stages.map(visit) }
}

/** Keeps the `expectCall`s that forge's message is about, if there are others. */
function withOneExpectedCall({ program, difference }: Case): Program | undefined {
  const isOther = (step: Step): boolean => {
    if (!isCheat(step, /^expectCall/)) return false
    const address = ACCOUNTS[step.args[0] as AccountName]
    const data = step.args.find((argument) => String(argument).startsWith('0x'))
    return !new RegExp(`${address} with data ${data}\\b`, 'i').test(difference.forge ?? '')
  }
  if (!withDepths(program).some(([step]) => isOther(step))) return undefined
  return rewrite(program, (step) => (isOther(step) ? [] : [step]))
}

/** How forge's messages begin for an expectation that a call has not met, and for one that is left at its end. */
const UNMET =
  /^"(next call did not revert|log (!= expected|mismatch at|emitter mismatch|emitted)|expected an emit)/
const LEFT_UNMET = /^expected (call to 0x|an emit)/

/** Whether the difference comes after a handler call in which forge too has found an expectation unmet. */
function followsUnmetExpectation({ program, difference, forge, cheatvm }: Case): boolean {
  const reason = cheatvm.get('reason') ?? ''
  let hasMessage = false
  let next = FIRST_HANDLER_CALL
  for (const [name, value] of forge) {
    if (name === difference.name) return false
    hasMessage ||= name.endsWith(' output') && UNMET.test(describeValue(value))
    const stage = handlerStageOf(name)
    if (stage !== undefined && !isChecked(forge, stage)) {
      const wasFailed = program.stages[stage]?.at(-1)?.op !== 'revert'
      if (hasMessage || (wasFailed && LEFT_UNMET.test(reason))) return true
    }
    if (stage !== undefined) next = stage + 1
    if (!name.startsWith('stage ')) continue
    hasMessage = false
    // Such a log ends the call before it has reported anything.
    const isCut = next < program.stages.length && !forge.has(`stage ${next}`)
    if (isCut && reason === 'log emitted but expected 0 times') return true
  }
  return false
}

/**
 * What a constructor, a signed transaction, or a frame that halts, self-destructs or is expected to
 * revert has seen is lost. If it expects something, this makes it a plain call or a plain revert.
 */
function withExpectationsInSight(program: Program): Program | undefined {
  const isApart = (step: Step): boolean => isCreation(step) || step.op.endsWith('Transaction')
  const expects = (step: Step | undefined): boolean =>
    !!step && 'body' in step && stepsOf(step.body).some((inner) => isCheat(inner, /^expect/))
  let isChanged = false
  const visit = (steps: readonly Step[]): Step[] =>
    steps.flatMap((step, index) => {
      const hidesNext = isCheat(step, /^expect(Partial)?Revert/) && expects(steps[index + 1])
      isChanged ||= hidesNext
      if (hidesNext) return []
      if (!('body' in step)) return step
      const body = visit(step.body)
      const endsSilently = ['invalid', 'selfdestruct'].includes(step.body.at(-1)?.op ?? '')
      if (!(isApart(step) || endsSilently) || !expects(step)) return { ...step, body }
      isChanged = true
      const shown = body
        .filter(({ op }) => op !== 'selfdestruct')
        .map((inner): Step => (inner.op === 'invalid' ? { op: 'revert' } : inner))
      return { ...(isApart(step) ? DEEPER : step), body: shown }
    })
  const stages = program.stages.map((steps, at) => (at < FIRST_HANDLER_CALL ? steps : visit(steps)))
  return isChanged ? { ...program, stages } : undefined
}

/** Takes out each `expectRevert` that a cheatcode which runs code follows in the same frame. */
function withoutRevertsInCheats(program: Program): Program | undefined {
  const runsCode = (step: Step): boolean =>
    step.op.endsWith('Transaction') || isCheat(step, /^(deployCode|transact\()/)
  let isChanged = false
  const visit = (steps: readonly Step[]): Step[] =>
    steps.flatMap((step, index) => {
      if ('body' in step) return { ...step, body: visit(step.body) }
      if (!isCheat(step, /^expect(Partial)?Revert/) || !steps.slice(index).some(runsCode))
        return step
      isChanged = true
      return []
    })
  const stages = program.stages.map(visit)
  return isChanged ? { ...program, stages } : undefined
}

/** Expects one revert in place of several, if cheatvm has refused to count that of the expecting frame. */
function withSingleReverts({ program, difference, cheatvm }: Case): Program | undefined {
  const values = [difference.cheatvm, ...cheatvm.values()]
  if (!values.some((value) => /revert at a lower depth/.test(describeValue(value))))
    return undefined
  const isCounted = (step: Step): step is Step & { op: 'cheat' } =>
    isCheat(step, /^expectRevert\(uint64/) && Number(step.args[0]) > 1
  if (!stepsOf(program.stages.flat()).some(isCounted)) return undefined
  return rewrite(program, (step) => [isCounted(step) ? { ...step, args: [1] } : step])
}

const FORK_IDS = /(?<=non active forks: `\[)[\d, ]+/

function withSortedForks(value: string | undefined): string {
  return describeValue(value).replace(FORK_IDS, (ids) => ids.split(', ').sort().join(', '))
}

/** Each says whether it covers a difference, or gives its controls. */
const LISTED: Record<string, (found: Case) => boolean | Program | Program[] | undefined> = {
  'forge crashes': ({ forge, cheatvm }) =>
    forge.get(CRASH)?.includes('The application panicked') && !cheatvm.has(CRASH),
  'an unmet expectation in a handler': (found) =>
    isInvariant(found.program) &&
    found.cheatvm.get('status') === 'Failure' &&
    (followsUnmetExpectation(found) ||
      (found.forge.get('status') === 'Success' && withExpectationsInSight(found.program))),
  'several unmet expectCalls': (found) =>
    found.difference.name === 'reason' &&
    [found.forge, found.cheatvm].every((seen) =>
      seen.get('reason')?.includes('expected call to'),
    ) &&
    withOneExpectedCall(found),
  'the order of forks in a message': ({ difference: { forge, cheatvm } }) =>
    FORK_IDS.test(describeValue(forge)) && withSortedForks(forge) === withSortedForks(cheatvm),
  'expectRevert before a cheatcode that runs code': ({ program }) =>
    withoutRevertsInCheats(program),
  'a counted expectRevert and a revert of its own frame': withSingleReverts,
  'revertToState at another depth': (found) => {
    const control = followsChangeOfDepth(found) && withoutReadersOfDepth(found.program)
    return control && [control, atOneDepth(found.program)]
  },
}

export function excuse(found: Case): Excuse | undefined {
  for (const [name, covers] of Object.entries(LISTED)) {
    const controls = covers(found)
    if (controls) return { name, controls: controls === true ? [] : [controls].flat() }
  }
  return undefined
}
