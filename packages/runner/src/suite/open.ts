import { DEFAULT_SENDER } from '#cheatcodes'
import { applyInlineConfig, type Contract } from '#compiler'
import { fromHex, type Mark, type TransactionResult } from '#evm'
import { artifactOf, containUsersCode, functionName, signaturesNamed } from '#project'
import { watchSetUp } from '../campaigns/set-up.ts'
import type { Project } from '../open.ts'
import { recordsOf } from '../results/records.ts'
import {
  crashed,
  type SetUpReport,
  type TestResult,
  type Trace,
  unmeasured,
  type Verdict,
} from '../results/results.ts'
import type { Job } from '../schedule/jobs.ts'
import type { Suite } from '../selection/discovery.ts'
import type { Listener } from './context.ts'
import { deploy } from './deploy.ts'
import type { Executor } from './executor.ts'
import { explain, traceAlong } from './explain.ts'
import { NO_FIXTURES, readFixtures } from './fixtures.ts'
import { runJob } from './run-test.ts'

/** The functions that forge calls around tests, and warns about when their case is wrong. */
const HOOKS = ['setUp', 'afterInvariant']
const SET_UP = fromHex('0x0a9254e4')
const TEST_FAIL_REMOVED =
  '`testFail*` has been removed. Consider changing to test_Revert[If|When]_Condition and expecting a revert'

export interface OpenSuite {
  report: SetUpReport
  /** If the report has obstacles, the results are among them. */
  run(job: Job, listener: Listener): Promise<TestResult[]>
}

function obstacle(signature: string, verdict: Verdict): TestResult {
  return { ...verdict, signature, milliseconds: 0 }
}

function misspeltHooks(contract: Contract): string[] {
  return HOOKS.flatMap((hook) =>
    signaturesNamed(contract, hook)
      .filter((signature) => functionName(signature) !== hook)
      .map((signature) => {
        const kind = hook === 'setUp' ? 'setup' : hook
        return `Found invalid ${kind} function "${signature}" did you mean "${hook}()"?`
      }),
  )
}

async function failedStep(
  executor: Executor,
  signature: string,
  { result, start }: { result: TransactionResult; start: Mark },
): Promise<TestResult> {
  const skip = executor.skipOf(result)
  if (skip) {
    const reason = skip.reason ? `skipped: ${skip.reason}` : 'skipped'
    return obstacle('setUp()', unmeasured('Skipped', reason))
  }
  const reason = executor.reasonFor(result) ?? 'execution error'
  const verdict = {
    ...unmeasured('Failure', reason),
    ...recordsOf(executor.cheats),
    ...(await explain(executor, start, result, { phase: 'setUp', hasFailed: true })),
  }
  return { ...obstacle(signature, verdict), readings: executor.meter && [executor.meter.read()] }
}

/** `failure` is the result of the step that failed, if one did. */
async function setUp(
  executor: Executor,
  { build }: Project,
  contract: Contract,
): Promise<{ failure?: TestResult; setUpTrace?: Trace }> {
  const deployment = await deploy(executor, build, contract)
  if (deployment.result.status !== 'success') {
    const step = deployment.isLibrary ? 'setUp()' : 'constructor()'
    return { failure: await failedStep(executor, step, deployment) }
  }
  if (!signaturesNamed(contract, 'setUp').some((name) => name.startsWith('setUp('))) return {}
  const start = executor.chain.mark()
  const { result, trace } = await traceAlong(
    executor,
    () => executor.call(SET_UP, DEFAULT_SENDER),
    'setUp',
  )
  if (await executor.hasPassed(result)) return { setUpTrace: trace }
  return { failure: await failedStep(executor, 'setUp()', { result, start }) }
}

/** Brings the chain to the state that every test of the suite starts from. */
export async function openSuite(
  executor: Executor,
  project: Project,
  { contract, tests }: Suite,
): Promise<OpenSuite> {
  const warnings = misspeltHooks(contract)
  const blockedBy = (first: TestResult, ...others: TestResult[]): OpenSuite => ({
    report: { warnings, obstacles: [first, ...others] },
    run: async ({ tests }) =>
      tests.map((test) => others.find(({ signature }) => signature === test.signature) ?? first),
  })
  const overloaded = HOOKS.find((hook) => signaturesNamed(contract, hook).length > 1)
  if (overloaded) {
    const reason = `multiple ${overloaded} functions`
    return blockedBy(obstacle(`${overloaded}()`, unmeasured('Failure', reason)))
  }

  try {
    const config = applyInlineConfig(project.config, contract)
    executor.reset(config, artifactOf(project.build, contract))
    executor.nonContractCalls?.startSuite(contract)
    const { externalCalls } = executor.cheats
    const [{ failure, setUpTrace }, findings] = await watchSetUp(executor, tests, () =>
      containUsersCode(project.extensions, executor.pacer, () =>
        setUp(executor, project, contract),
      ),
    )
    if (failure) return blockedBy(failure)

    const [removed, ...others] = tests
      .filter(({ name }) => name.startsWith('testFail'))
      .map(({ signature }) => obstacle(signature, unmeasured('Failure', TEST_FAIL_REMOVED)))
    if (removed) return blockedBy(removed, ...others)

    executor.chain.forks.lend()
    const hasInputs = tests.some(({ kind }) => kind !== 'unit')
    const fixtures = hasInputs ? await readFixtures(executor, project.build, contract) : NO_FIXTURES
    const ready = {
      executor,
      project,
      contract,
      config,
      fixtures,
      findings,
      setUpTrace,
      afterSetUp: executor.chain.mark(),
    }
    const isRepeatable = executor.cheats.externalCalls === externalCalls
    return {
      report: { warnings, isRepeatable },
      run: (job, listener) => runJob(ready, job, listener),
    }
  } catch (cause) {
    return blockedBy(obstacle('setUp()', crashed(cause)))
  }
}
