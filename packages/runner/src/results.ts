import type { Address, Hex } from '../../evm/src/index.ts'

export type TestStatus = 'Success' | 'Failure' | 'Skipped'

/** The gas of a test's passing runs, without intrinsic gas. */
export interface GasSummary {
  runs: number
  meanGas: bigint
  medianGas: bigint
}

/** What was measured. A test that ended before it could run counts as a unit test with no gas. */
export type Measurement =
  | { kind: 'unit'; gas: bigint }
  | ({ kind: 'table' } & GasSummary)
  | ({ kind: 'fuzz'; firstCase: { gasUsed: bigint; intrinsicGas: bigint } } & GasSummary)
  | { kind: 'invariant'; runs: number; calls: number; reverts: number }

/** The input that made a fuzz or table test fail. */
export interface Counterexample {
  calldata: Hex
  /** The arguments, as people read them. */
  args: string
  /** The arguments, as tools parse them. */
  rawArgs: string
  /** The `--fuzz-seed` that finds it again. */
  seed?: bigint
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

/** How a test ended, as plain data that a worker can send. */
export interface Verdict {
  status: TestStatus
  /** In forge's words. */
  reason?: string
  measurement: Measurement
  counterexample?: Counterexample
  /** Those of `setUp` come first. They are kept from verbosity 2 on. */
  logs?: TestLog[]
  labels?: ReadonlyMap<Address, string>
  gasSnapshots?: GasSnapshots
  /** The JavaScript stack, when the test failed because something was thrown. */
  stack?: string
}

export interface TestResult extends Verdict {
  signature: string
  milliseconds: number
}

export interface SuiteResult {
  /** `source:name` */
  id: string
  tests: TestResult[]
  warnings: string[]
  milliseconds: number
}

/** The verdict on a test that ended before anything could be measured. */
export function unmeasured(status: TestStatus, reason?: string): Verdict {
  return { status, reason, measurement: { kind: 'unit', gas: 0n } }
}

/** The verdict on a test out of which something was thrown: a handler's bug, or a timeout. */
export function crashed(cause: unknown): Verdict {
  if (!(cause instanceof Error)) return unmeasured('Failure', String(cause))
  return { ...unmeasured('Failure', `${cause.name}: ${cause.message}`), stack: cause.stack }
}

export function hasFailure({ tests }: SuiteResult): boolean {
  return tests.some(({ status }) => status === 'Failure')
}
