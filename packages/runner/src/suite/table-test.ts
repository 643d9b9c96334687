import { GasTally } from '#analysis'
import { type AbiField, type AbiValue, encodeAbi } from '#cheatcodes'
import type { TransactionResult } from '#evm'
import type { Fixtures } from '#fuzz'
import { findFunction } from '#project'
import { describeCounterexample } from '../results/counterexample.ts'
import { LogOfRuns, recordsOf } from '../results/records.ts'
import { unmeasured, type Verdict } from '../results/results.ts'
import type { TestContext } from './context.ts'
import { testGas } from './executor.ts'
import { explain } from './explain.ts'

/** One column for each parameter, or forge's reason why there is no table. */
function readColumns(
  parameters: readonly AbiField[],
  fixtures: Fixtures,
): (readonly AbiValue[])[] | string {
  const [first, ...others] = parameters
  if (!first) return 'Table test should have at least one parameter'
  const firstColumn = fixtures.forParameter(first.name)?.values
  if (!firstColumn) return 'Table test should have fixtures defined'
  if (firstColumn.length === 0) return 'Table test should have at least one fixture'
  const columns = [firstColumn]
  for (const { name } of others) {
    const column = fixtures.forParameter(name)?.values
    if (!column) return `No fixture defined for param ${name}`
    if (column.length !== firstColumn.length) {
      return `${column.length} fixtures defined for ${name} (expected ${firstColumn.length})`
    }
    columns.push(column)
  }
  return columns
}

/** Calls the test once for each row of the fixtures that are named after its parameters. */
export async function runTableTest(context: TestContext): Promise<Verdict> {
  const { executor, project, contract, test, fixtures } = context
  const { selector, inputs } = findFunction(project.build, contract, test.signature)
  const columns = readColumns(inputs, fixtures)
  if (typeof columns === 'string') return unmeasured('Failure', columns)

  const start = executor.chain.mark()
  const tally = new GasTally()
  const log = new LogOfRuns(executor.cheats)
  let result: TransactionResult | undefined
  const conclude = async (verdict: Omit<Verdict, 'measurement'>): Promise<Verdict> => ({
    ...verdict,
    ...recordsOf(executor.cheats),
    logs: log.logs,
    measurement: { kind: 'table', ...tally.summarize() },
    ...(result && (await explain(executor, start, result))),
  })
  for (const row of columns[0]?.keys() ?? []) {
    await executor.pacer.beat()
    start.rollBack()
    const args = columns.map((column) => column[row])
    const calldata = encodeAbi(inputs, args, selector)
    result = await executor.call(calldata)
    executor.witness?.countRun()
    const skip = executor.skipOf(result)
    if (skip) return unmeasured('Skipped', skip.reason)
    tally.add(testGas(result))
    log.keepRun()
    if (!(await executor.hasPassed(result))) {
      const counterexample = describeCounterexample(inputs, calldata)
      return conclude({ status: 'Failure', reason: executor.reasonFor(result), counterexample })
    }
  }
  return conclude({ status: 'Success' })
}
