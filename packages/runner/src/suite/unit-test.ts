import { recordedSnapshots } from '#cheatcodes'
import { fromHex } from '#evm'
import { recordsOf } from '../results/records.ts'
import { unmeasured, type Verdict } from '../results/results.ts'
import type { TestContext } from './context.ts'
import { testGas } from './executor.ts'
import { explain } from './explain.ts'

export async function runUnitTest({ executor, test }: TestContext): Promise<Verdict> {
  const start = executor.chain.mark()
  const result = await executor.call(fromHex(test.selector))
  executor.witness?.countRun()
  const skip = executor.skipOf(result)
  if (skip) return unmeasured('Skipped', skip.reason)
  const hasFailed = !(await executor.hasPassed(result))
  return {
    status: hasFailed ? 'Failure' : 'Success',
    reason: executor.reasonFor(result),
    measurement: { kind: 'unit', gas: testGas(result) },
    gasSnapshots: recordedSnapshots(executor.cheats),
    ...recordsOf(executor.cheats),
    ...(await explain(executor, start, result, { hasFailed })),
  }
}
