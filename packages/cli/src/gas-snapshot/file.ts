import { existsSync } from 'node:fs'
import { ProjectError, readText, writeAtomically } from '#compiler'
import { gasOf, type SuiteResult, splitSuiteId } from '#runner'
import { describeMeasurement } from '../reporters/text.ts'

/** One line of forge's .gas-snapshot. */
export interface Entry {
  contract: string
  signature: string
  /** Such as `(gas: 21000)`. */
  report: string
  /** A fuzz test's median, and 0 for an invariant. */
  gas: bigint
}

const LINE = /^(?<contract>[^:\s]+):(?<signature>[\w$]+\(\S*\))\s*(?<report>\([^()]*\))$/
const GAS = /^\((?:gas:\s*|runs:.*~:\s*)?(\d+)(?:, failed corpus replays: \d+)?\)$/
const INVARIANT = /^\((?:best: -?\d+, )?runs:\s*\d+,\s*calls:/

/** A test that was cut off has no figure, and so no entry. */
export function entriesOf(results: readonly SuiteResult[]): Entry[] {
  return results.flatMap(({ id, tests }) =>
    tests.flatMap(({ signature, measurement }) => {
      const gas = gasOf(measurement)
      const report = describeMeasurement(measurement)
      return gas === undefined ? [] : { contract: splitSuiteId(id).name, signature, report, gas }
    }),
  )
}

/** A line for each such test. */
export function describeUnmeasured(results: readonly SuiteResult[]): string[] {
  return results.flatMap(({ id, tests }) =>
    tests
      .filter(({ measurement }) => measurement.kind === 'none')
      .map(
        ({ signature }) =>
          `No gas figure for "${splitSuiteId(id).name}::${signature}", which was cut off`,
      ),
  )
}

export function readEntries(file: string): Entry[] {
  const remedy = 'Run `cheatvm snapshot` on all tests to write it.'
  if (!existsSync(file)) throw new ProjectError(`there is no ${file}. ${remedy}`)
  return readText(file)
    .split('\n')
    .flatMap((line, index) => {
      if (line.trim() === '') return []
      const { contract, signature, report = '' } = LINE.exec(line.trim())?.groups ?? {}
      const gas = INVARIANT.test(report) ? '0' : GAS.exec(report)?.[1]
      if (contract && signature && gas) return { contract, signature, report, gas: BigInt(gas) }
      throw new ProjectError(`${file}:${index + 1}: "${line}" is not a snapshot entry. ${remedy}`)
    })
}

/** Byte for byte as forge writes it, with no line break at the end. */
export function writeEntries(file: string, entries: readonly Entry[]): void {
  const lines = entries.map(
    ({ contract, signature, report }) => `${contract}:${signature} ${report}`,
  )
  writeAtomically(file, lines.sort().join('\n'))
}
