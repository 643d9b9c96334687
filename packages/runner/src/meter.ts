import type { MaybePromise, TransactionResult, UnsignedRequest } from '../../evm/src/index.ts'
import type { Hits } from './coverage/hits.ts'
import type { Test } from './discovery.ts'
import type { Executor } from './executor.ts'
import type { GasSample } from './gas-report/gas-meter.ts'

/** What a meter found in one test, or in one part of its runs. As in forge, `setUp` counts in each. */
export interface Readings {
  gasSamples?: GasSample[]
  hits?: Hits
}

/** Measures every transaction of a suite, for a gas report or for coverage. */
export interface Meter {
  startSuite(): void
  startTest(test: Test): void
  /** Runs the transaction on the executor's chain. */
  transact(request: UnsignedRequest): MaybePromise<TransactionResult>
  read(): Readings
}

export async function createMeter(executor: Executor): Promise<Meter | undefined> {
  const { coverageBuild, reportsGas } = executor.settings
  if (coverageBuild) {
    const { CoverageMeter } = await import('./coverage/coverage-meter.ts')
    return new CoverageMeter(executor, coverageBuild)
  }
  if (!reportsGas) return undefined
  const { GasMeter } = await import('./gas-report/gas-meter.ts')
  return new GasMeter(executor)
}
