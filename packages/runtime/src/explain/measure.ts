// What a runtime does under `cheatvm coverage` and `cheatvm gas-report`. All of it happens in
// replays, so tests see the same code, gas and addresses as without them.

import {
  CallRecorder,
  CoverageMeter,
  isSameResult,
  type MeasurementPlan,
  openReadings,
  planOfThisProcess,
  type Reading,
  type RecordedTransaction,
  replay,
  sampleCalls,
} from '#analysis'
import { type Build, type BuildDescriptor, type Config, openBuild } from '#compiler'
import type { LocalNode } from '../local-node.ts'
import type { Purpose } from './recorder.ts'

type Meter = (transaction: RecordedTransaction, purpose: Purpose) => Promise<Reading>

/** Read as the module loads, since a test may replace the environment. */
const plan: MeasurementPlan | undefined = planOfThisProcess()
let plannedBuild: Build | undefined

function coverageMeter(twin: BuildDescriptor): Meter {
  let current: { build: Build; meter: CoverageMeter; clear: (limit: number) => void } | undefined
  return async (transaction) => {
    if (current?.build !== transaction.build) {
      const meter = new CoverageMeter(transaction, twin)
      current = { build: transaction.build, meter, clear: meter.save() }
    }
    current.clear(Infinity)
    await current.meter.count(transaction)
    return current.meter.read()
  }
}

const gasMeter: Meter = async (transaction, purpose) => {
  const { chain, build, result } = transaction
  if (purpose === 'estimate') return {}
  const { calls, stop } = new CallRecorder(chain)
  const isFaithful = isSameResult(result, await replay(transaction, stop))
  const paid = purpose === 'transaction' ? result.gasUsed : undefined
  // Without a faithful replay, only the receipt can be trusted.
  if (!isFaithful && paid === undefined) return {}
  return { gasSamples: sampleCalls(build, isFaithful ? calls : calls.slice(0, 1), paid) }
}

/** Measures a node's runs, if the process is under such a command. */
export function measureRuns({ explainer, recorder }: LocalNode, config: Config): void {
  if (plan?.build.root !== config.root) return
  plannedBuild ??= openBuild(plan.build)
  explainer.learn({ project: plannedBuild })
  const meter = plan.coverageBuild ? coverageMeter(plan.coverageBuild) : gasMeter
  const write = openReadings(plan)
  recorder.onRun = async (result, purpose) =>
    write(await explainer.revisit(result, (transaction) => meter(transaction, purpose)))
}
