import type { Config, Contract } from '#compiler'
import type { Mark } from '#evm'
import type { Fixtures, SetUpFindings } from '#fuzz'
import type { Part } from '../campaigns/parts.ts'
import type { Project } from '../open.ts'
import type { Notice, SearchStatus, Trace } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import type { Executor } from './executor.ts'

/** A suite whose `setUp` has run. */
export interface ReadySuite {
  executor: Executor
  project: Project
  contract: Contract
  /** With the contract's `forge-config:` comments. */
  config: Config
  fixtures: Fixtures
  findings: SetUpFindings
  afterSetUp: Mark
  /** Made only at a verbosity that may show it. */
  setUpTrace?: Trace
}

/** A test that is about to run. The executor holds its config and is at its starting state. */
export interface TestContext extends ReadySuite {
  /** The first of `tests`. Only invariants come in groups, which share their config. */
  test: Test
  tests: readonly Test[]
  /** The share of its runs to make. */
  part: Part
  listener: Listener
}

/** Hears of a campaign while it runs. */
export interface Listener {
  /** The fraction is from 0 to 1. It is throttled, so call it freely. */
  onProgress(fraction: number, status: SearchStatus): void
  onNotice(notice: Notice): void
}
