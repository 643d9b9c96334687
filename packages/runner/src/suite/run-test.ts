import { type AbiValue, parseAbiFields } from '#cheatcodes'
import { applyInlineConfig } from '#compiler'
import { fromHex, type Hex } from '#evm'
import { containUsersCode, hardforkOf } from '#project'
import { runFuzzTest } from '../campaigns/fuzz.ts'
import { runInvariantTest } from '../campaigns/invariant/campaign.ts'
import { recordsOf } from '../results/records.ts'
import { crashed, type TestResult, unmeasured, type Verdict } from '../results/results.ts'
import type { Job } from '../schedule/jobs.ts'
import type { TestKind } from '../selection/discovery.ts'
import type { ReadySuite, TestContext } from './context.ts'
import { withSetUpTrace } from './explain.ts'
import { runTableTest } from './table-test.ts'
import { runUnitTest } from './unit-test.ts'

const BEFORE_TEST_SETUP = {
  selector: fromHex('0x49b07678'),
  inputs: parseAbiFields([{ type: 'bytes4' }]),
  outputs: parseAbiFields([{ type: 'bytes[]' }]),
}

const RUNNERS: Record<TestKind, (context: TestContext) => Promise<Verdict>> = {
  unit: runUnitTest,
  fuzz: runFuzzTest,
  table: runTableTest,
  invariant: runInvariantTest,
}

/** Makes the calls that `beforeTestSetup` lists for the test. Returns whether all went through. */
async function prepare({ executor, contract, test }: TestContext): Promise<boolean> {
  if (test.kind === 'invariant' || !contract.selectors['beforeTestSetup(bytes4)']) {
    return true
  }
  const [calls = []] = (await executor.query(BEFORE_TEST_SETUP, [test.selector])) ?? []
  for (const calldata of calls as readonly AbiValue[]) {
    const { status } = await executor.call(fromHex(calldata as Hex))
    if (executor.fault) throw executor.fault.error
    if (status !== 'success') return false
  }
  return true
}

async function judge(context: TestContext): Promise<Verdict> {
  const { executor, project, contract, test, afterSetUp } = context
  try {
    afterSetUp.rollBack()
    const config = applyInlineConfig(project.config, contract, test.name)
    executor.configure(config)
    executor.meter?.startTest(test)
    if (hardforkOf(config) !== hardforkOf(context.config))
      executor.chain.hardfork = hardforkOf(config)
    return await containUsersCode(project.extensions, executor.pacer, async () => {
      executor.witness?.startTest(test)
      return (await prepare(context))
        ? RUNNERS[test.kind](context)
        : { ...unmeasured('Failure'), ...recordsOf(executor.cheats) }
    })
  } catch (cause) {
    return crashed(cause)
  }
}

/** Lets the witness hear the end of a test. The first failure is the one that is reported. */
async function conclude({ executor, project }: ReadySuite, verdict: Verdict): Promise<Verdict> {
  const { witness, pacer } = executor
  if (!witness) return verdict
  let concluded = verdict
  const attempt = (step: () => void): Promise<void> =>
    containUsersCode(project.extensions, pacer, async () => step()).catch((cause) => {
      if (concluded.status === 'Failure') return
      concluded = { ...verdict, ...crashed(cause), measurement: verdict.measurement }
    })
  let findings: Verdict['findings']
  await attempt(() => witness.endTest(verdict.status))
  await attempt(() => {
    findings = witness.take()
  })
  return { ...concluded, findings }
}

/** Runs one test from the state after `setUp`. Whatever is thrown fails that test alone. */
export async function runTest(suite: ReadySuite, { test, part }: Job): Promise<TestResult> {
  const start = performance.now()
  const verdict = await conclude(suite, await judge({ ...suite, test, part }))
  const { readsArtifacts, meter } = suite.executor
  const milliseconds = performance.now() - start
  const readings = meter && [meter.read()]
  return {
    ...withSetUpTrace(suite.executor, verdict, suite.setUpTrace),
    readings,
    signature: test.signature,
    readsArtifacts,
    milliseconds,
  }
}
