import type { Mutant } from './mutants/mutant.ts'

/** Those of the mutation-testing-elements schema. A `RuntimeError` is a mutant that is undecided. */
export type MutantStatus =
  | 'Killed'
  | 'Timeout'
  | 'Survived'
  | 'NoCoverage'
  | 'RuntimeError'
  | 'CompileError'
  | 'Ignored'
  | 'Pending'

export interface TestName {
  /** `source:name` */
  suite: string
  signature: string
}

export interface MutantVerdict {
  status: MutantStatus
  reason?: string
  /** The tests that run its code, cheapest first. */
  coveredBy: TestName[]
  killedBy?: TestName
}

export type MutantResult = Pick<Mutant, 'kind' | 'start' | 'end' | 'text' | 'index'> & MutantVerdict

export interface MutatedFile {
  source: string
  text: string
  mutants: MutantResult[]
}

export interface MutationResults {
  files: MutatedFile[]
  /** The tests that have failed with no mutant on, which is no kill. */
  unsound: (TestName & { reason: string })[]
}

export type Tally = Record<MutantStatus, number>

export function tallyOf(files: readonly MutatedFile[]): Tally {
  const tally: Tally = {
    Killed: 0,
    Timeout: 0,
    Survived: 0,
    NoCoverage: 0,
    RuntimeError: 0,
    CompileError: 0,
    Ignored: 0,
    Pending: 0,
  }
  for (const { mutants } of files) for (const { status } of mutants) tally[status]++
  return tally
}

/** The percentage of the decided mutants that the tests detect. Undefined if there are none. */
export function scoreOf({ Killed, Timeout, Survived, NoCoverage }: Tally): number | undefined {
  const decided = Killed + Timeout + Survived + NoCoverage
  return decided === 0 ? undefined : (100 * (Killed + Timeout)) / decided
}
