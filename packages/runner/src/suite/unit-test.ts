import { recordedSnapshots } from '../../../cheatcodes/src/index.ts'
import { fromHex } from '../../../evm/src/index.ts'
import { testGas } from '../executor.ts'
import { recordsOf } from '../records.ts'
import { unmeasured, type Verdict } from '../results.ts'
import type { TestContext } from './context.ts'

export async function runUnitTest({ executor, test }: TestContext): Promise<Verdict> {
  const result = await executor.call(fromHex(test.selector))
  const skip = executor.skipOf(result)
  if (skip) return unmeasured('Skipped', skip.reason)
  return {
    status: (await executor.hasPassed(result)) ? 'Success' : 'Failure',
    reason: executor.reasonFor(result),
    measurement: { kind: 'unit', gas: testGas(result) },
    gasSnapshots: recordedSnapshots(executor.cheats),
    ...recordsOf(executor.cheats),
  }
}
