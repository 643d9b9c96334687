import { isDeepStrictEqual } from 'node:util'
import { type BuildDescriptor, openBuild } from '#compiler'
import { andThen, type MaybePromise, NO_BYTES, type Paths, type TransactionResult } from '#evm'
import { Catalog } from '../trace/catalog.ts'
import {
  isSameResult,
  type RecordedTransaction,
  replay,
  type Scene,
  type Send,
  unwatched,
} from '../trace/replay.ts'
import { cheatSignature } from '../trace/signatures.ts'
import { Twins } from '../trace/twins.ts'
import { Course } from './course.ts'
import { findEntered } from './entered.ts'
import { GasReadings } from './gas-readings.ts'
import { addCount, addDoubt, addHits, groupOf, type Hits, noHits } from './hits.ts'

/**
 * Transactions run on the project's real code, which decides their results. Each is then replayed
 * on a twin whose sources have markers: optimised code cannot tell which lines ran.
 */
export class CoverageMeter {
  private readonly scene: Scene
  private readonly twins: Twins
  private readonly paths: Paths
  private hits = noHits()
  /** Set during a replay on the twin. */
  private passed: Hits | undefined
  private replaysLeft = Infinity

  constructor(scene: Scene, twinBuild: BuildDescriptor) {
    this.scene = scene
    this.twins = new Twins(scene.build, openBuild(twinBuild))
    this.paths = scene.chain.watchMarkers((group, index): undefined => {
      if (this.passed) addCount(this.passed, group, index, 1)
    })
  }

  /** Its result goes back to the present counts. Past `limit` more transactions, only those on a new path count. */
  save(): (limit: number) => void {
    const saved = addHits(noHits(), this.hits)
    return (limit) => {
      this.hits = addHits(noHits(), saved)
      this.replaysLeft = limit
      // Otherwise the counts would depend on what the chain had run before.
      if (limit < Infinity) this.paths.forget()
    }
  }

  /** The dispatcher's tape must just have started recording. */
  measure(send: Send): MaybePromise<TransactionResult> {
    const { scene, paths } = this
    const start = scene.chain.mark()
    const { discoveries } = paths
    return andThen(send(), (result) => {
      if (this.replaysLeft-- <= 0 && paths.discoveries === discoveries) return result
      return andThen(this.count({ ...scene, start, send, result }), (isRepeatable) => {
        if (isRepeatable) return result
        throw new Error(
          'coverage needs to replay the test, but it ended differently the second time',
        )
      })
    })
  }

  read(): { hits: Hits } {
    return { hits: this.hits }
  }

  /** Counts a transaction that has run. If it ends the same way again, the chain is as it left it. */
  count(transaction: RecordedTransaction): MaybePromise<boolean> {
    return unwatched(transaction.chain, () => this.replayAndCount(transaction))
  }

  private async replayAndCount(transaction: RecordedTransaction): Promise<boolean> {
    const { twins } = this
    const { cheats, build, result } = transaction
    const restoreUsersState = cheats.saveTapedState()
    let twin = await this.followTwin(transaction)
    const readings = new GasReadings(transaction)
    // The real code runs once more, to leave the chain as the transaction did.
    const real = await this.follow(() => replay(transaction, readings.record()))
    const isRepeatable = isSameResult(result, real.result)
    let isFaithful = isRepeatable
    if (readings.areUseful) {
      const { passed } = twin
      const stop = readings.show()
      twin = await this.followTwin(transaction).finally(stop)
      isFaithful &&= readings.wereInTurn || isDeepStrictEqual(passed, twin.passed)
      await replay(transaction)
    }
    isFaithful &&= twin.course.fingerprint === real.course.fingerprint
    if (isFaithful) addHits(this.hits, twin.passed)
    const { codes, exhaustedCodes } = real.course
    const inDoubt = [...codes]
      .filter((code) => !isFaithful || exhaustedCodes.has(code) || !twins.of(code))
      .flatMap((code) => Catalog.of(build).identify(code) ?? [])
    if (inDoubt.length > 0) {
      await findEntered(transaction, new Set(inDoubt), ({ file, declaration }) =>
        addDoubt(this.hits, groupOf(file.name), declaration.firstToken),
      )
    }
    restoreUsersState()
    return isRepeatable
  }

  private async followTwin(
    transaction: RecordedTransaction,
  ): Promise<{ passed: Hits; course: Course }> {
    const passed = noHits()
    this.passed = passed
    const hasPassed = transaction.result.status === 'success'
    const { course } = await this.follow(() => this.twins.replay(transaction), hasPassed)
    this.passed = undefined
    return { passed, course }
  }

  private async follow(
    run: () => MaybePromise<TransactionResult>,
    waivesAssertions = false,
  ): Promise<{ result: TransactionResult; course: Course }> {
    const { chain, cheats } = this.scene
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
}
