import type { Findings, GasSummary, TraceCall } from '#analysis'
import { inRevmsWords } from '#cheatcodes'
import { type Address, type Hex, InvalidTransaction } from '#evm'
import { type InspectorFindings, usersStack } from '#project'

export type TestStatus = 'Success' | 'Failure' | 'Skipped'

/** What was measured, without intrinsic gas. As in forge, a test that is skipped or cannot start counts as a unit test with 0 gas. */
export type Measurement =
  /** It was cut off in the middle of a call, as by a timeout. */
  | { kind: 'none' }
  | { kind: 'unit'; gas: bigint }
  | ({ kind: 'table' } & GasSummary)
  | ({
      kind: 'fuzz'
      firstCase: { gasUsed: bigint; intrinsicGas: bigint }
      /** In one part of a campaign, how many runs used each amount of gas. */
      gasCounts?: ReadonlyMap<number, number>
    } & GasSummary)
  | {
      kind: 'invariant'
      runs: number
      calls: number
      reverts: number
      functions?: FunctionCounts[]
      /** The highest value of an invariant that returns an `int256`. */
      bestValue?: bigint
      search?: SearchReport
    }

/** Where an invariant campaign has been. Each value is the ways that a jump has gone, as two bits. */
export interface SearchReport {
  /** The signatures of the tests that shared it. */
  tests: string[]
  corpusSize: number
  branches: Map<string, number>
  /** The project's own, by `path:line start end`. */
  conditions: Map<string, number>
}

/** How a running campaign is doing. */
export interface SearchStatus {
  /** Those that guidance takes back included. */
  calls: number
  branches?: number
  corpusSize?: number
  failures: number
}

/** A row of an invariant campaign's table of calls. */
export interface FunctionCounts {
  /** `source:name` */
  contract: string
  name: string
  calls: number
  reverts: number
  discards: number
  /** Of the reverts before its first success. */
  commonestReason?: string
}

/** The input that made a fuzz or table test fail. */
export interface Counterexample {
  calldata: Hex
  /** The arguments, as people read them. */
  args: string
  /** The arguments, as tools parse them. */
  rawArgs: string
}

export interface SequenceCall extends Counterexample {
  sender: Address
  target: Address
  /** `source:name` */
  contract: string
  signature: string
  /** What is added to the block's time and number first. */
  warp: bigint
  roll: bigint
  value: bigint
  hasReverted: boolean
  /** The statements that make the call. */
  solidity: string[]
}

/** The calls that break an invariant, or that bring it to its best value. */
export interface CallSequence {
  /** The number of calls before shrinking. */
  originalLength: number
  calls: SequenceCall[]
  /** The function of the test that then fails. Undefined if the last call fails itself. */
  failedIn?: string
}

/** How to come by a fuzzer's failure again. */
export interface Replay {
  seed: bigint
  fuzzRuns?: number
  isGuided: boolean
  /** Selects the invariants that shared its campaign, since each has a say in the inputs. */
  matchTest?: string
  /** Where it is saved, from the project's root. */
  file?: string
  /** Whether this run took it from that file. */
  isFromFile?: boolean
}

export interface TestLog {
  address: Address
  topics: Hex[]
  data: Hex
  /** What the log prints, if it comes from `console` or is one of ds-test's events. */
  text: string | undefined
}

/** Values recorded by the snapshot cheatcodes, by group and name. */
export type GasSnapshots = ReadonlyMap<string, ReadonlyMap<string, bigint>>

export interface Trace {
  phase: 'setUp' | 'test'
  root: TraceCall
}

/** What replays have found out about a test. */
export interface Explanation extends Omit<Findings, 'tree'> {
  traces?: Trace[]
  /** The JavaScript stack of what a user's hook, handler or precompile threw. */
  hookStack?: string
}

/** One of the things that an invariant campaign has found. */
export interface Failure
  extends Explanation,
    Pick<Verdict, 'sequence' | 'replay' | 'logs' | 'labels' | 'stack'> {
  /** The same for the same invariant, or for the same place in the same function. */
  id: string
  /** The signature of the one test that it fails. Without it, it fails all of its campaign. */
  invariant?: string
  reason: string
}

/** A failure in a campaign that is still running. */
export interface Notice {
  failure: Failure
  /** The signatures of the campaign's tests. */
  tests: string[]
  measurement: Measurement
}

/** How a test ended, as plain data that a worker can send. */
export interface Verdict extends Explanation {
  status: TestStatus
  /** In forge's words. */
  reason?: string
  measurement: Measurement
  counterexample?: Counterexample
  sequence?: CallSequence
  replay?: Replay
  /** All those of an invariant test. The fields above are those of the first. */
  failures?: Failure[]
  warnings?: string[]
  /** Those of `setUp` come first. They are kept from verbosity 2 on. */
  logs?: TestLog[]
  labels?: ReadonlyMap<Address, string>
  gasSnapshots?: GasSnapshots
  /** The JavaScript stack, when the test failed because something was thrown. */
  stack?: string
  /** Whether a cheatcode looked at other contracts' artifacts, which the test then depends on. */
  readsArtifacts?: boolean
  findings?: InspectorFindings
}

export interface TestResult extends Verdict {
  /** What the executor's meter found: one for each part of its runs. */
  readings?: unknown[]
  signature: string
  milliseconds: number
}

/** How a suite's deployment and `setUp` went. */
export interface SetUpReport {
  warnings: string[]
  /** The results that forge reports in place of all the suite's tests. */
  obstacles?: [TestResult, ...TestResult[]]
  /** Whether they left the world outside the EVM alone, so that another thread may repeat them. */
  isRepeatable?: boolean
  findings?: InspectorFindings
}

export interface SuiteResult {
  /** `source:name` */
  id: string
  tests: TestResult[]
  warnings: string[]
  setUp?: SetUpReport
  milliseconds: number
}

/** The verdict on a test that ended before anything could be measured. */
export function unmeasured(status: TestStatus, reason?: string): Verdict {
  return { status, reason, measurement: { kind: 'unit', gas: 0n } }
}

/** Whether it comes from an inspector's `fail`, whose JavaScript stack would tell nothing. */
export function isInspectorFailure(thrown: unknown): thrown is Error {
  return thrown instanceof Error && thrown.name === 'InspectorFailure'
}

/** The verdict on a test out of which something was thrown, such as a timeout or an invalid call. */
export function crashed(cause: unknown): Verdict {
  if (cause instanceof InvalidTransaction && cause.fault) {
    const fault = inRevmsWords(cause.fault)
    return unmeasured('Failure', `EVM error; transaction validation error: ${fault}`)
  }
  const cutOff = { status: 'Failure', measurement: { kind: 'none' } } as const
  if (isInspectorFailure(cause)) return { ...cutOff, reason: cause.message }
  const stack = usersStack(cause)
  const reason = cause instanceof Error ? `${cause.name}: ${cause.message}` : stack
  return { ...cutOff, reason, stack }
}

/** The one figure that stands for a test: the median of many runs, and 0 for an invariant. */
export function gasOf(measurement: Measurement): bigint | undefined {
  if (measurement.kind === 'none') return undefined
  if (measurement.kind === 'invariant') return 0n
  return measurement.kind === 'unit' ? measurement.gas : measurement.medianGas
}

export function splitSuiteId(id: string): { source: string; name: string } {
  const colon = id.lastIndexOf(':')
  return { source: id.slice(0, colon), name: id.slice(colon + 1) }
}

/** Those of `setUp`, then those of each test. */
export function findingsOf({ setUp, tests }: SuiteResult): (InspectorFindings | undefined)[] {
  return [setUp?.findings, ...tests.map(({ findings }) => findings)]
}

export function hasFailure({ tests }: SuiteResult): boolean {
  return tests.some(({ status }) => status === 'Failure')
}
