import { printableLines, type Test, type TestResult } from '../../runner/src/index.ts'
import type { MochaContext } from './globals.ts'

function describeFailure(test: Test, { signature, reason, counterexample }: TestResult): string {
  const step = signature === test.signature ? '' : `${signature} failed: `
  const lines = [step + (reason ?? 'an assertion failed')]
  if (counterexample) lines.push(`counterexample: ${counterexample.args}`)
  if (counterexample?.seed !== undefined) lines.push(`fuzzSeed: ${counterexample.seed}n`)
  return lines.join('\n')
}

/** Passes, skips or fails the running mocha test. */
export function reportToMocha(test: Test, result: TestResult, context: MochaContext): void {
  for (const { text } of result.logs ?? []) {
    if (text !== undefined) console.log(printableLines(text))
  }
  if (result.status === 'Skipped') context.skip()
  if (result.status === 'Success') return
  // The error carries only text: a bigint on it makes mocha's JSON reporter exit with 0.
  const error = new Error(printableLines(describeFailure(test, result)))
  error.stack = result.stack ? printableLines(result.stack) : `Error: ${error.message}`
  throw error
}
