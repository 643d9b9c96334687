import {
  encodeAbi,
  isAssumeRejection,
  random as randomCheatcodes,
} from '../../../cheatcodes/src/index.ts'
import type { FuzzConfig } from '../../../compiler/src/index.ts'
import { describeCounterexample } from '../counterexample.ts'
import { testGas } from '../executor.ts'
import { GasTally } from '../gas-tally.ts'
import { LogOfRuns, recordsOf } from '../records.ts'
import type { Verdict } from '../results.ts'
import type { TestContext } from '../suite/context.ts'
import { findFunction } from '../suite/functions.ts'
import { randomInputs } from './inputs.ts'
import { Random } from './random.ts'
import { RevertOrigin } from './revert-origin.ts'

/** As in forge, a timeout takes the place of the number of runs. */
function endCondition({ runs, timeout }: FuzzConfig): (done: number) => boolean {
  if (timeout === undefined) return (done) => done >= runs
  const deadline = performance.now() + timeout * 1000
  return () => performance.now() >= deadline
}

async function runCampaign(context: TestContext, origin?: RevertOrigin): Promise<Verdict> {
  const { executor, project, contract, test, fixtures } = context
  const { fuzz } = executor.config
  const seed = executor.seed
  const { selector, inputs } = findFunction(project.build, contract, test.signature)
  const random = new Random(seed, `${contract.id} ${test.signature}`)
  const source = randomInputs(inputs, fixtures, random)
  const isOver = endCondition(fuzz)

  // Each run seeds the random cheatcodes anew, even if `setUp` has drawn from them.
  executor.cheats.update(randomCheatcodes, (state) => {
    state.stream = undefined
  })
  const start = executor.chain.mark()
  const tally = new GasTally()
  const log = fuzz.showLogs ? new LogOfRuns(executor.cheats) : undefined
  let firstCase = { gasUsed: 0n, intrinsicGas: 0n }
  const conclude = (verdict: Omit<Verdict, 'measurement'>): Verdict => ({
    ...verdict,
    ...recordsOf(executor.cheats),
    ...(log && { logs: log.logs }),
    measurement: { kind: 'fuzz', firstCase, ...tally.summarize() },
  })

  // The loop awaits only what is pending: an await costs as much as a small run.
  for (let rejections = 0; !isOver(tally.runs); ) {
    const pause = executor.pacer.beat()
    if (pause) await pause
    start.rollBack()
    origin?.forget()
    executor.cheats.settings.seed = BigInt.asUintN(256, seed + BigInt(tally.runs + rejections))
    const calldata = encodeAbi(inputs, source.next(), selector)
    const call = executor.call(calldata)
    const result = call instanceof Promise ? await call : call

    if (isAssumeRejection(result.output)) {
      if (++rejections <= fuzz.maxTestRejects || fuzz.maxTestRejects === 0) continue
      const reason = `\`vm.assume\` rejected too many inputs (${fuzz.maxTestRejects} allowed)`
      return conclude({ status: 'Failure', reason })
    }
    log?.keepRun()
    const check = origin?.isOutsideTest || executor.hasPassed(result)
    if (!(check instanceof Promise ? await check : check)) {
      const skip = executor.skipOf(result)
      if (skip) return conclude({ status: 'Skipped', reason: skip.reason })
      const counterexample = { ...describeCounterexample(inputs, calldata), seed }
      return conclude({ status: 'Failure', reason: executor.reasonFor(result), counterexample })
    }
    if (tally.runs === 0) firstCase = { gasUsed: result.gasUsed, intrinsicGas: result.intrinsicGas }
    tally.add(testGas(result))
  }
  return conclude({ status: 'Success' })
}

/** Calls the test with one input after another, each from the same state, until one fails. */
export async function runFuzzTest(context: TestContext): Promise<Verdict> {
  const { chain, config, target } = context.executor
  if (config.fuzz.failOnRevert) return runCampaign(context)
  const origin = new RevertOrigin(target)
  const remove = chain.inspectors.add(origin)
  return runCampaign(context, origin).finally(remove)
}
