import { callTreeLines, stackLine } from '#analysis'
import { printableLines } from '#project'
import type { Test, TestResult } from '#runner'
import type { MochaContext } from './globals.ts'

function describeFailure(test: Test, result: TestResult): string {
  const { signature, reason, counterexample, sequence, replay, mismatch, stackTrace } = result
  const step = signature === test.signature ? '' : `${signature} failed: `
  const lines = [step + (reason ?? 'an assertion failed')]
  if (mismatch) lines.push(`expected: ${mismatch.expected}`, `nearest:  ${mismatch.actual}`)
  if (counterexample) lines.push(`counterexample: ${counterexample.args}`)
  if (sequence) lines.push('sequence:', ...sequence.calls.flatMap(({ solidity }) => solidity))
  for (const other of result.failures?.slice(1) ?? []) {
    lines.push(
      `also: ${other.reason}`,
      ...(other.sequence?.calls.flatMap(({ solidity }) => solidity) ?? []),
    )
  }
  if (replay) lines.push(`fuzzSeed: ${replay.seed}n`)
  if (stackTrace?.note) lines.push(stackTrace.note)
  return lines.join('\n')
}

/** Passes, skips or fails the running mocha test. */
export function reportToMocha(test: Test, result: TestResult, context: MochaContext): void {
  for (const { text } of result.logs ?? []) {
    if (text !== undefined) console.log(printableLines(text))
  }
  for (const warning of result.warnings ?? []) console.warn(`Warning: ${printableLines(warning)}`)
  if (result.status === 'Skipped') context.skip()
  if (result.status === 'Success') return
  // The error carries only text: a bigint on it makes mocha's JSON reporter exit with 0.
  const error = new Error(printableLines(describeFailure(test, result)))
  const frames = result.stackTrace?.frames.map(stackLine) ?? []
  const hookFrames = printableLines(result.hookStack ?? '').match(/^ +at .*/gm) ?? []
  const trees = result.traces?.flatMap(({ root }) => ['', ...callTreeLines(root)]) ?? []
  // The reason for what a user's code has thrown begins with the name of its error.
  const heading = result.hookStack ? error.message : String(error)
  error.stack = result.stack
    ? printableLines(result.stack)
    : [heading, ...hookFrames, ...frames, ...trees].join('\n')
  throw error
}
