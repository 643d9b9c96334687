import { type BuildDescriptor, openBuild } from '../../../compiler/src/index.ts'
import {
  andThen,
  type Mark,
  type MaybePromise,
  markerAt,
  NO_BYTES,
  type Paths,
  type TransactionResult,
  type UnsignedRequest,
} from '../../../evm/src/index.ts'
import type { Test } from '../discovery.ts'
import type { Executor } from '../executor.ts'
import type { Meter, Readings } from '../meter.ts'
import { isSameResult, replay, unwatched } from '../trace/replay.ts'
import { cheatSignature } from '../trace/signatures.ts'
import { Twins } from '../trace/twins.ts'
import { Course } from './course.ts'
import { addCount, addDoubt, addHits, type Hits, noHits } from './hits.ts'

/** After so many runs, a fuzz or invariant test is replayed only when it takes a new path. */
const RUNS_ALWAYS_REPLAYED = 8

/**
 * Tests run on the project's real code, which decides their verdicts. Each transaction is then
 * replayed on a twin whose sources have markers: optimised code cannot tell which lines ran.
 */
export class CoverageMeter implements Meter {
  private readonly executor: Executor
  private readonly twins: Twins
  private readonly paths: Paths
  private hits = noHits()
  private setUp: Hits | undefined
  /** Set during a replay on the twin. */
  private passed: Hits | undefined
  private replaysLeft = Infinity

  constructor(executor: Executor, twinBuild: BuildDescriptor) {
    this.executor = executor
    this.twins = new Twins(executor.project.build, openBuild(twinBuild))
    this.paths = executor.chain.watchMarkers((group, index) => {
      if (this.passed) addCount(this.passed, group, index, 1)
    })
  }

  startSuite(): void {
    this.hits = noHits()
    this.setUp = undefined
    this.replaysLeft = Infinity
  }

  startTest({ kind }: Test): void {
    this.setUp ??= this.hits
    this.hits = addHits(noHits(), this.setUp)
    const isCampaign = kind === 'fuzz' || kind === 'invariant'
    this.replaysLeft = isCampaign ? RUNS_ALWAYS_REPLAYED : Infinity
    // Otherwise the counts would depend on which tests the thread had run before.
    if (isCampaign) this.paths.forget()
  }

  transact(request: UnsignedRequest): MaybePromise<TransactionResult> {
    const { executor, paths } = this
    const start = executor.chain.mark()
    const { discoveries } = paths
    return andThen(executor.chain.transact(request), (result) => {
      if (this.replaysLeft-- <= 0 && paths.discoveries === discoveries) return result
      return unwatched(executor, () => this.count(start, result)).then(() => result)
    })
  }

  read(): Readings {
    return { hits: this.hits }
  }

  private async count(start: Mark, result: TransactionResult): Promise<void> {
    const { executor, twins } = this
    const restoreUsersState = executor.cheats.saveTapedState()
    const passed = noHits()
    this.passed = passed
    const twin = await this.follow(() => twins.replay(executor, start), result.status === 'success')
    this.passed = undefined
    // The real code runs once more, to leave the chain as the transaction did.
    const real = await this.follow(() => replay(executor, start))
    restoreUsersState()
    if (!isSameResult(result, real.result)) {
      throw new Error('coverage needs to replay the test, but it ended differently the second time')
    }
    const isFaithful = twin.course.fingerprint === real.course.fingerprint
    if (isFaithful) addHits(this.hits, passed)
    const { codes, exhaustedCodes } = real.course
    for (const code of codes) {
      if (!isFaithful || exhaustedCodes.has(code) || !twins.of(code)) this.doubt(code)
    }
  }

  private async follow(
    run: () => Promise<TransactionResult>,
    waivesAssertions = false,
  ): Promise<{ result: TransactionResult; course: Course }> {
    const { chain, cheats } = this.executor
    const course = new Course(chain.world)
    const watching = chain.inspectors.watch(course)
    // What the real code passed, a twin may fail: its gas and its CREATE2 addresses are others.
    const waiver = chain.inspectors.append('coverage', {
      exit({ isCheat, codeAddress, data }, { status }) {
        if (!waivesAssertions || !isCheat || status === 'success') return undefined
        const isAssertion = cheatSignature(cheats, codeAddress, data)?.text.startsWith('assert')
        return isAssertion ? { status: 'success', output: NO_BYTES } : undefined
      },
    })
    try {
      return { result: await run(), course }
    } finally {
      watching.remove()
      waiver.remove()
    }
  }

  private doubt(code: Uint8Array): void {
    const twin = this.twins.templateOf(code)?.bytes ?? NO_BYTES
    for (let position = 0; position < twin.length; position++) {
      const marker = markerAt(twin, position)
      if (marker) addDoubt(this.hits, ...marker)
    }
  }
}
