import { type AbiValue, parseAbiFields } from '#cheatcodes'
import { applyInlineConfig } from '#compiler'
import { fromHex, type Hex } from '#evm'
import { containUsersCode, hardforkOf } from '#project'
import { runFuzzTest } from '../campaigns/fuzz.ts'
import { runInvariantTests, type Verdicts } from '../campaigns/invariant/campaign.ts'
import { recordsOf } from '../results/records.ts'
import { crashed, type TestResult, unmeasured, type Verdict } from '../results/results.ts'
import type { Job } from '../schedule/jobs.ts'
import type { Test, TestKind } from '../selection/discovery.ts'
import type { Listener, ReadySuite, TestContext } from './context.ts'
import { explain, withSetUpTrace } from './explain.ts'
import { runTableTest } from './table-test.ts'
import { runUnitTest } from './unit-test.ts'

const BEFORE_TEST_SETUP = {
  selector: fromHex('0x49b07678'),
  inputs: parseAbiFields([{ type: 'bytes4' }]),
  outputs: parseAbiFields([{ type: 'bytes[]' }]),
}

const RUNNERS: Record<
  Exclude<TestKind, 'invariant'>,
  (context: TestContext) => Promise<Verdict>
> = {
  unit: runUnitTest,
  fuzz: runFuzzTest,
  table: runTableTest,
}

/** Makes the calls that `beforeTestSetup` lists for the test. Gives a verdict if one fails. */
async function prepare({ executor, contract, test }: TestContext): Promise<Verdict | undefined> {
  if (!contract.selectors['beforeTestSetup(bytes4)']) return undefined
  const [calls = []] = (await executor.query(BEFORE_TEST_SETUP, [test.selector])) ?? []
  for (const calldata of calls as readonly AbiValue[]) {
    const start = executor.chain.mark()
    const result = await executor.call(fromHex(calldata as Hex))
    if (result.status === 'success') continue
    const records = recordsOf(executor.cheats)
    // forge gives no reason, but it has no hooks.
    if (!executor.fault) return { ...unmeasured('Failure'), ...records }
    const failure = unmeasured('Failure', executor.reasonFor(result))
    return {
      ...failure,
      ...records,
      ...(await explain(executor, start, result, { hasFailed: true })),
    }
  }
  return undefined
}

async function judge(context: TestContext): Promise<Verdicts> {
  const { executor, project, contract, test, tests, afterSetUp } = context
  const forAll = (verdict: Verdict): Verdicts =>
    new Map(tests.map(({ signature }) => [signature, verdict]))
  try {
    afterSetUp.rollBack()
    const config = applyInlineConfig(project.config, contract, test.name)
    executor.configure(config)
    executor.nonContractCalls?.startTest(contract, test.name)
    executor.meter?.startTest(test)
    const isChosen = executor.chain.hardforkSource === 'chosen'
    if (!isChosen && hardforkOf(config) !== hardforkOf(context.config))
      executor.chain.hardfork = hardforkOf(config)
    return await containUsersCode(project.extensions, executor.pacer, async () => {
      executor.witness?.startTest(test)
      if (test.kind === 'invariant') return runInvariantTests(context)
      return forAll((await prepare(context)) ?? (await RUNNERS[test.kind](context)))
    })
  } catch (cause) {
    return forAll(crashed(cause))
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

/**
 * Runs a job from the state after `setUp`. Whatever is thrown fails its tests alone. Invariants
 * have no result if their campaign was cut short for the sake of another.
 */
export async function runJob(
  suite: ReadySuite,
  { tests, part }: Job,
  listener: Listener,
): Promise<TestResult[]> {
  const { executor } = suite
  const start = performance.now()
  const verdicts = await judge({ ...suite, test: tests[0] as Test, tests, part, listener })
  const results: TestResult[] = []
  for (const [signature, judged] of verdicts) {
    const verdict = await conclude(suite, judged)
    results.push({
      ...withSetUpTrace(executor, verdict, suite.setUpTrace),
      readings: executor.meter && [executor.meter.read()],
      signature,
      readsArtifacts: executor.readsArtifacts,
      milliseconds: (performance.now() - start) / verdicts.size,
    })
  }
  return results
}
