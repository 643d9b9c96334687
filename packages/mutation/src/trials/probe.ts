import { andThen, type MaybePromise, type TransactionResult, type UnsignedRequest } from '#evm'
import { type Executor, isInspectorFailure, type Meter } from '#runner'
import { GAS_READERS } from '../builds/gas-readers.ts'
import type { Switch } from '../builds/switches.ts'

/** What forge gives a test by default. */
export const DEFAULT_GAS_LIMIT = 2 ** 30
/** A test may expect a call to run out of gas. One that goes on doing so would take hours. */
const MAX_RUNAWAYS = 3

/** How transactions are to run. */
export interface Conditions {
  on?: Switch
  gasLimit: number
  /** Ends the test when a transaction uses up most of that gas. */
  isBounded?: boolean
  /** Looks at how each call ends, which is slow. */
  isWatched?: boolean
  /** Notes the sites that are reached. */
  isSurveyed?: boolean
  /** A campaign tries the failure that the last one saved, and then makes a single run. */
  repeatsFailure?: boolean
  /** By `Date.now()`. */
  deadline?: number
}

/** What transactions have done. */
export class Observations {
  /** By `siteKey`. */
  readonly sites = new Set<number>()
  /** Of the transaction that used most, and of all. */
  mostGas = 0
  totalGas = 0
  /** Whether code has read gas, or has run out of a limited amount. */
  dependsOnGas = false
  /** The calls that have run out of plenty. */
  runaways = 0
  /** Whether a cheatcode has changed a file, or may have run a program. */
  isExclusive = false
  /** Why the probe has ended the test, if it has. */
  cutShortBy: 'bound' | 'runaways' | 'deadline' | undefined
}

export function siteKey(group: number, site: number): number {
  return group * 2 ** 21 + site
}

/** Stands between an executor and its chain: it switches a mutant on, limits gas, and observes. */
export class Probe implements Meter {
  seen = new Observations()
  private conditions: Conditions = { gasLimit: DEFAULT_GAS_LIMIT }
  private readonly executor: Executor
  private readonly folder: string
  private readonly watching: { setActive(isActive: boolean): void }

  /** Campaigns save their failures in `folder`. */
  constructor(executor: Executor, folder: string, plentyOfGas: number) {
    const { chain } = executor
    this.executor = executor
    this.folder = folder
    chain.watchMarkers((group, index) => {
      const { on, isSurveyed } = this.conditions
      if (isSurveyed) this.seen.sites.add(siteKey(group, index))
      if (group === on?.group) return index === on.site || index === on.mutant
      if (group === GAS_READERS) this.seen.dependsOnGas = true
      return false
    })
    this.watching = chain.inspectors.watch({
      exit: ({ gasLimit }, { reason = '' }): undefined => {
        if (reason !== 'OutOfGas' && !reason.endsWith('OOG')) return
        // With plenty, the switches are not to blame, and only a loop runs out of it slowly.
        if (gasLimit < plentyOfGas / 4) this.seen.dependsOnGas = true
        else if (reason === 'OutOfGas') this.seen.runaways++
      },
    })
  }

  start(conditions: Conditions, seen: Observations): void {
    this.conditions = conditions
    this.seen = seen
    this.watching.setActive(conditions.isWatched === true)
  }

  startSuite(): void {}

  /** These beat even a test's `forge-config:` comments. */
  startTest(): void {
    const { config } = this.executor
    const overrides = {
      failurePersistDir: this.folder,
      corpusDir: undefined,
      ...(this.conditions.repeatsFailure && { runs: 1, timeout: undefined }),
    }
    this.executor.config = {
      ...config,
      fuzz: { ...config.fuzz, ...overrides },
      invariant: { ...config.invariant, ...overrides, shrinkRunLimit: 0 },
    }
  }

  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const { gasLimit, isBounded, deadline } = this.conditions
    const { seen } = this
    return andThen(
      this.executor.chain.transact({ ...request, gasLimit: BigInt(gasLimit) }),
      (result) => {
        const gas = Number(result.gasUsed + result.gasRefund)
        seen.mostGas = Math.max(seen.mostGas, gas)
        seen.totalGas += gas
        if (isBounded && gas > gasLimit / 2) seen.cutShortBy = 'bound'
        if (seen.runaways >= MAX_RUNAWAYS) seen.cutShortBy = 'runaways'
        if (deadline !== undefined && Date.now() > deadline) seen.cutShortBy = 'deadline'
        if (seen.cutShortBy) throw new Error(`the test was cut short by its ${seen.cutShortBy}`)
        // A bug in a handler or hook is no verdict on the mutant.
        const { fault } = this.executor
        if (fault && !isInspectorFailure(fault.error)) throw fault.error
        return result
      },
    )
  }

  read(): undefined {}
}
