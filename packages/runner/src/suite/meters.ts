import {
  type ContractGas,
  CoverageMeter,
  GasMeter,
  type GasSample,
  type Reading,
  tabulateGas,
} from '#analysis'
import type { Config } from '#compiler'
import { toHex } from '#evm'
import { functionName } from '#project'
import type { SuiteResult } from '../results/results.ts'
import type { Test } from '../selection/discovery.ts'
import { isCalledByRunner } from '../selection/discovery.ts'
import type { Executor, Meter } from './executor.ts'
import { sceneOf, senderOf } from './explain.ts'

/** After so many runs, a fuzz or invariant test is replayed only when it takes a new path. */
const RUNS_ALWAYS_REPLAYED = 8

/** How many of a test's transactions are measured. */
function limitOf({ settings, config: { fuzz, invariant } }: Executor, { kind }: Test): number {
  if (kind !== 'fuzz' && kind !== 'invariant') return Infinity
  if (settings.coverageBuild) return RUNS_ALWAYS_REPLAYED
  return kind === 'fuzz' ? fuzz.gasReportSamples : invariant.gasReportSamples * invariant.depth
}

/** What measures coverage or gas, if the settings ask for either. As in forge, `setUp` counts in each test. */
export function meterFor(executor: Executor): Meter | undefined {
  const { coverageBuild, reportsGas } = executor.settings
  if (!coverageBuild && !reportsGas) return undefined
  const scene = sceneOf(executor)
  const meter = coverageBuild ? new CoverageMeter(scene, coverageBuild) : new GasMeter(scene)
  const clear = meter.save()
  let backToSetUp: typeof clear | undefined
  /** The checks of invariants are no part of a gas report. */
  let sparesChecks = false
  const tests = executor.project.suites.flatMap((suite) => suite.tests)
  const invariants = new Set(
    tests.flatMap((test) => (test.kind === 'invariant' ? test.selector : [])),
  )
  return {
    startSuite() {
      clear(Infinity)
      backToSetUp = undefined
      sparesChecks = false
    },
    startTest(test) {
      backToSetUp ??= meter.save()
      backToSetUp(limitOf(executor, test))
      sparesChecks = test.kind === 'invariant' && !coverageBuild
    },
    transact(request) {
      const send = senderOf(executor, request)
      const isCheck =
        sparesChecks && request.target === executor.target && invariants.has(toHex(request.data))
      return isCheck ? send() : meter.measure(send)
    },
    read: () => meter.read(),
  }
}

export function readingsOf(results: readonly SuiteResult[]): Reading[] {
  return results.flatMap(({ tests }) => tests.flatMap(({ readings = [] }) => readings as Reading[]))
}

/** The gas of each contract's functions over a run that was made with `reportsGas`, and in `more` samples. */
export function gasReport(
  config: Config,
  results: readonly SuiteResult[],
  more: readonly GasSample[] = [],
): ContractGas[] {
  const samples = readingsOf(results)
    .flatMap(({ gasSamples = [] }) => gasSamples)
    .filter(
      (sample) =>
        config.gasReportsIncludeTests ||
        'size' in sample ||
        !isCalledByRunner(functionName(sample.signature)),
    )
  return tabulateGas(config, [...samples, ...more])
}
