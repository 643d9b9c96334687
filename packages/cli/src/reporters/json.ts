import { resolve } from 'node:path'
import type { GasSummary } from '#analysis'
import { writeAtomically } from '#compiler'
import type { Inspector } from '#project'
import {
  type Failure,
  findingsOf,
  hasFailure,
  type Measurement,
  type SuiteResult,
  type TestResult,
} from '#runner'
import { printJson } from '../output.ts'
import { callTableJson } from './call-table.ts'
import { counterexampleJson, statementsOf } from './counterexample.ts'
import { findingsField } from './findings.ts'
import type { Reporter } from './reporter.ts'
import { searchJson } from './search.ts'
import { explanationFields } from './trace-json.ts'

/** As in `1s 20ms 300µs`. */
function duration(milliseconds: number): string {
  const microseconds = Math.round(milliseconds * 1000)
  const parts = [
    [Math.floor(microseconds / 1e6), 's'],
    [Math.floor(microseconds / 1e3) % 1000, 'ms'],
    [microseconds % 1000, 'µs'],
  ] as const
  const shown = parts.filter(([amount]) => amount > 0).map((part) => part.join(''))
  return shown.join(' ') || '0s'
}

function gasSummary({ runs, meanGas, medianGas }: GasSummary): object {
  return { runs, mean_gas: Number(meanGas), median_gas: Number(medianGas) }
}

function kind(measurement: Measurement): object {
  switch (measurement.kind) {
    case 'none':
      return { Unit: { gas: null } }
    case 'unit':
      return { Unit: { gas: Number(measurement.gas) } }
    case 'table':
      return { Table: gasSummary(measurement) }
    case 'fuzz': {
      const { gasUsed, intrinsicGas } = measurement.firstCase
      const first_case = { gas: Number(gasUsed), stipend: Number(intrinsicGas) }
      return { Fuzz: { first_case, ...gasSummary(measurement), failed_corpus_replays: 0 } }
    }
    case 'invariant': {
      const { runs, calls, reverts, functions, bestValue } = measurement
      const rest = {
        metrics: callTableJson(functions),
        failed_corpus_replays: 0,
        optimization_best_value: bestValue?.toString() ?? null,
      }
      return { Invariant: { runs, calls, reverts, ...rest } }
    }
  }
}

function failureJson(failure: Failure): object {
  const { reason, sequence, replay } = failure
  return {
    reason,
    counterexample: counterexampleJson(failure),
    solidity: sequence ? statementsOf(sequence) : [],
    file: replay?.file ?? null,
    ...explanationFields(failure),
  }
}

function testResult(test: TestResult, inspectors: readonly Inspector[]): object {
  const { logs = [], labels = [], gasSnapshots = [] } = test
  return {
    status: test.status,
    reason: test.reason ?? null,
    counterexample: counterexampleJson(test),
    failures: test.failures?.map(failureJson),
    search: searchJson(test.measurement),
    logs: logs.map(({ address, topics, data }) => ({ address, topics, data })),
    decoded_logs: logs.flatMap(({ text }) => text ?? []),
    kind: kind(test.measurement),
    ...explanationFields(test),
    labeled_addresses: Object.fromEntries(labels),
    duration: duration(test.milliseconds),
    breakpoints: {},
    gas_snapshots: Object.fromEntries(
      [...gasSnapshots].map(([group, values]) => [
        group,
        Object.fromEntries([...values].map(([name, value]) => [name, String(value)])),
      ]),
    ),
    ...findingsField(inspectors, [test.findings]),
  }
}

function suiteResult(suite: SuiteResult, inspectors: readonly Inspector[]): object {
  const { tests, warnings, milliseconds } = suite
  return {
    duration: duration(milliseconds),
    test_results: Object.fromEntries(
      tests.map((test) => [test.signature, testResult(test, inspectors)]),
    ),
    warnings: [
      ...warnings,
      ...tests.flatMap(({ signature, warnings = [] }) =>
        warnings.map((warning) => `${signature}: ${warning}`),
      ),
    ],
    ...findingsField(inspectors, findingsOf(suite)),
  }
}

/** Prints one document at the end, or writes it to `file`, in the format of `forge test --json`. */
export function jsonReporter(inspectors: readonly Inspector[], file?: string): Reporter {
  return {
    onEnd(results) {
      const report: Record<string, object> = {}
      for (const suite of results) {
        // A suite that several compilers built has one entry, which must not hide a failure.
        if (!(suite.id in report) || hasFailure(suite))
          report[suite.id] = suiteResult(suite, inspectors)
      }
      if (file === undefined) printJson(report)
      else writeAtomically(resolve(file), JSON.stringify(report))
    },
  }
}
