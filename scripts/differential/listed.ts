// The differences from forge that "EVM cheatcodes" in docs/foundry.md lists, as far as programs can meet them.

import { type Difference, describeValue, type Observations } from './observations.ts'

import { isInvariant, type Program, type Step, stepsOf } from './program.ts'
import { CRASH } from './rig.ts'

interface Case {
  readonly program: Program
  readonly difference: Difference
  readonly forge: Observations
  readonly cheatvm: Observations
}

function isCheat(step: Step, name: RegExp): step is Step & { op: 'cheat' } {
  return step.op === 'cheat' && name.test(step.signature)
}

/** The steps with the depth that forge counts for them. A signed transaction's call adds its own. */
function withDepths(steps: readonly Step[], depth = 1): [Step, number][] {
  const depthOfBody = ({ op }: Step): number =>
    op === 'executeTransaction' ? 2 : depth + (op === 'broadcastRawTransaction' ? 2 : 1)
  return steps.flatMap((step): [Step, number][] => [
    [step, depth],
    ...('body' in step ? withDepths(step.body, depthOfBody(step)) : []),
  ])
}

/** Whether the difference comes after a snapshot may have been restored at another depth than its own. */
function followsChangeOfDepth({ program, difference, forge }: Case): boolean {
  const steps = withDepths(program.stages.flat())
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

/** All that forge decides by depth. At depth 0 it also lowers the origin's nonce and takes back deals. */
function dependsOnDepth({ isolate, stages }: Program): boolean {
  return (
    isolate ||
    /[pP]rank|roadcast|expect|StateDiff|SnapshotGas|Fork|deal|origin/.test(JSON.stringify(stages))
  )
}

const UNMET =
  /^next call did not revert as expected$|^expected call to|^expected an emit|^log (!=|emit)| mismatch/

const LISTED: Record<string, (found: Case) => boolean> = {
  'forge crashes': ({ forge, cheatvm }) => forge.has(CRASH) && !cheatvm.has(CRASH),
  'an unmet expectation in a handler': ({ program, forge, cheatvm }) =>
    isInvariant(program) &&
    UNMET.test(cheatvm.get('reason') ?? '') &&
    forge.get('reason') !== cheatvm.get('reason'),
  'several unmet expectCalls': ({ program, difference: { name, forge, cheatvm } }) =>
    name === 'reason' &&
    [forge, cheatvm].every((reason) => reason?.includes('expected call to')) &&
    stepsOf(program.stages.flat()).filter((step) => isCheat(step, /^expectCall/)).length > 1,
  'the order of forks in a message': ({ difference: { forge, cheatvm } }) => {
    const [theirs, ours] = [forge, cheatvm].map((value) =>
      describeValue(value).split('non active forks:'),
    )
    const sorted = (text = ''): string => [...text].sort().join('')
    return (
      theirs?.length === 2 && theirs[0] === ours?.[0] && sorted(theirs[1]) === sorted(ours?.[1])
    )
  },
  // Only `bubble` reverts with no data. forge's text for it shows in the gas of those who copy it.
  'an empty revert after a call to no code': ({ program, difference }) =>
    isInvariant(program) &&
    /gas|output|reason/.test(difference.name) &&
    stepsOf(program.stages.flat()).some(({ op }) => op === 'bubble'),
  'revertToState at another depth': (found) =>
    dependsOnDepth(found.program) && followsChangeOfDepth(found),
}

export function excuse(found: Case): string | undefined {
  return Object.keys(LISTED).find((name) => LISTED[name]?.(found))
}
