import { printable } from '#project'
import {
  type CallSequence,
  type Counterexample,
  type SequenceCall,
  splitSuiteId,
  type TestResult,
} from '#runner'
import { replayFlags } from '../replay-flags.ts'

const DEFAULT_FUZZ_RUNS = 256

/** Single quotes keep a path or a name from meaning anything to a shell. */
function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** What to paste into a test of the same suite. */
export function statementsOf({ calls, failedIn }: CallSequence): string[] {
  return [...calls.flatMap(({ solidity }) => solidity), ...(failedIn ? [`this.${failedIn};`] : [])]
}

export function sequenceLines(sequence: CallSequence | undefined, title = 'Sequence'): string[] {
  if (!sequence) return []
  return [
    `\t[${title}] (original: ${sequence.originalLength}, shrunk: ${sequence.calls.length})`,
    ...statementsOf(sequence).map((statement) => `\t\t${printable(statement)}`),
  ]
}

/** Where a failure is saved, and the command that finds it again. */
export function replayLines(
  suiteId: string,
  { signature, replay }: Pick<TestResult, 'signature' | 'replay'>,
): string[] {
  if (!replay) return []
  const { source, name } = splitSuiteId(suiteId)
  const { seed, fuzzRuns = DEFAULT_FUZZ_RUNS, isGuided, matchTest, file, isFromFile } = replay
  const escaped = (text: string): string => text.replace(/[$(]/g, '\\$&')
  const command = [
    ...['cheatvm', 'test', source.replace(/[*?[\]{}()!]/g, '\\$&')],
    ...[
      '--mc',
      `^${escaped(name.replace(/\..*/, ''))}$`,
      '--mt',
      matchTest ?? `^${escaped(signature.replace(/\(.*/, '('))}`,
    ],
    ...['--fuzz-seed', `0x${seed.toString(16)}`],
    ...(fuzzRuns === DEFAULT_FUZZ_RUNS ? [] : ['--fuzz-runs', String(fuzzRuns)]),
    ...(isGuided ? [] : ['--no-guidance']),
    ...replayFlags(),
  ]
  return [
    `Replay: ${command.map(shellWord).join(' ')}`,
    ...(file ? [isFromFile ? `Replayed from ${file}` : `Saved to ${file}`] : []),
  ].map((line) => `  ${printable(line)}`)
}

function callJson({ calldata, args, rawArgs }: Counterexample, call?: SequenceCall): object {
  const quantity = (amount = 0n): string | null => (amount > 0n ? `0x${amount.toString(16)}` : null)
  return {
    warp: quantity(call?.warp),
    roll: quantity(call?.roll),
    ...(call?.value ? { value: quantity(call.value) } : {}),
    sender: call?.sender ?? null,
    addr: call?.target ?? null,
    calldata,
    contract_name: call?.contract ?? null,
    func_name: call?.signature.replace(/\(.*/, '') ?? null,
    signature: call?.signature ?? null,
    args,
    raw_args: rawArgs,
  }
}

function sequenceJson({ originalLength, calls }: CallSequence): object {
  return { Sequence: [originalLength, calls.map((call) => callJson(call, call))] }
}

/** The `counterexample` of `forge test --json`. */
export function counterexampleJson({
  counterexample,
  sequence,
}: Pick<TestResult, 'counterexample' | 'sequence'>): object | null {
  if (sequence) return sequenceJson(sequence)
  return counterexample ? { Single: callJson(counterexample) } : null
}
