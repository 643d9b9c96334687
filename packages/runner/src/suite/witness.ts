import { Inspection } from '#analysis'
import type { Family } from '#cheatcodes'
import type { Inspector, TestEnding } from '#project'
import type { TestStatus } from '../results/results.ts'
import type { Suite } from '../selection/discovery.ts'
import type { Executor, Witness } from './executor.ts'
import { sceneOf } from './explain.ts'
import type { OpenSuite } from './open.ts'

const ENDINGS: Record<TestStatus, TestEnding> = {
  Success: 'passed',
  Failure: 'failed',
  Skipped: 'skipped',
}

/** Makes an executor, with the user's inspectors on it if there are any. */
export async function withInspectors(
  inspectors: readonly Inspector[],
  create: (families: readonly Family[]) => Promise<Executor>,
): Promise<Executor> {
  if (inspectors.length === 0) return create([])
  const inspection = new Inspection(inspectors)
  const executor = await create(inspection.families)
  inspection.open({ ...sceneOf(executor), build: () => executor.project.build })
  executor.witness = witnessOf(executor, inspection)
  return executor
}

/** Opens a suite, with the findings of its deployment and `setUp` in its report. */
export async function witnessed(
  { witness }: Executor,
  { contract }: Suite,
  open: () => Promise<OpenSuite>,
): Promise<OpenSuite> {
  witness?.startSuite(contract.id)
  const opened = await open()
  if (!witness) return opened
  if (!opened.report.obstacles) witness.countRun()
  return { ...opened, report: { ...opened.report, findings: witness.take() } }
}

function witnessOf(executor: Executor, inspection: Inspection): Witness {
  let suite = ''
  /** Replays and later runs move the chain on, and `endTest` is to see what the last counted run left. */
  let backToCounted: (() => void) | undefined
  const named = (name: string) => ({
    suite,
    name,
    get address() {
      return executor.target
    },
  })
  const countRun = (): void => {
    inspection.count()
    backToCounted = executor.cheats.saveTapedState()
  }
  return {
    countRun,
    startSuite(id) {
      suite = id
      inspection.test = named('setUp()')
    },
    startTest({ signature }) {
      backToCounted = undefined
      inspection.startTest(named(signature))
      countRun()
    },
    endTest(status) {
      backToCounted?.()
      inspection.endTest(ENDINGS[status])
    },
    take: () => inspection.take(),
  }
}
