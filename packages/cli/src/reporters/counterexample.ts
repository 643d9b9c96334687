import { printable } from '#project'
import {
  type CallSequence,
  type Counterexample,
  type SequenceCall,
  splitSuiteId,
  type TestResult,
} from '#runner'

const DEFAULT_FUZZ_RUNS = 256

/** Single quotes keep a path or a name from meaning anything to a shell. */
function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** A failing or best sequence, as statements to paste into a test of the same suite. */
export function sequenceLines({ status, sequence }: TestResult): string[] {
  if (!sequence) return []
  const { originalLength, calls, failedIn } = sequence
  const title = status === 'Success' ? 'Best sequence' : 'Sequence'
  const statements = [
    ...calls.flatMap(({ solidity }) => solidity),
    ...(failedIn ? [`this.${failedIn};`] : []),
  ]
  return [
    `\t[${title}] (original: ${originalLength}, shrunk: ${calls.length})`,
    ...statements.map((statement) => `\t\t${printable(statement)}`),
  ]
}

/** Where a failure is saved, and the command that finds it again. */
export function replayLines(suiteId: string, { signature, replay }: TestResult): string[] {
  if (!replay) return []
  const { source, name } = splitSuiteId(suiteId)
  const { seed, fuzzRuns = DEFAULT_FUZZ_RUNS, isGuided, file, isFromFile } = replay
  const escaped = (text: string): string => text.replace(/[$(]/g, '\\$&')
  const command = [
    ...['cheatvm', 'test', source.replace(/[*?[\]{}()!]/g, '\\$&')],
    ...[
      '--mc',
      `^${escaped(name.replace(/\..*/, ''))}$`,
      '--mt',
      `^${escaped(signature.replace(/\(.*/, '('))}`,
    ],
    ...['--fuzz-seed', `0x${seed.toString(16)}`],
    ...(fuzzRuns === DEFAULT_FUZZ_RUNS ? [] : ['--fuzz-runs', String(fuzzRuns)]),
    ...(isGuided ? [] : ['--no-guidance']),
  ]
  return [
    `Replay: ${command.map(shellWord).join(' ')}`,
    ...(file ? [isFromFile ? `Replayed from ${file}` : `Saved to ${file}`] : []),
  ].map((line) => `  ${printable(line)}`)
}

function callJson({ calldata, args, rawArgs }: Counterexample, call?: SequenceCall): object {
  const delay = (amount = 0n): string | null => (amount > 0n ? `0x${amount.toString(16)}` : null)
  return {
    warp: delay(call?.warp),
    roll: delay(call?.roll),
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
export function counterexampleJson({ counterexample, sequence }: TestResult): object | null {
  if (sequence) return sequenceJson(sequence)
  return counterexample ? { Single: callJson(counterexample) } : null
}
