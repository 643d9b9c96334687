import { selectorOf } from '#cheatcodes'
import { andThen, type Footprint, fromHex, type MaybePromise, toBigInt } from '#evm'
import { type PlayedStep, type Sequence, WORD_SIZE } from '#fuzz'
import { findFunction } from '#project'
import type { Test } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import type { Answer, Breach, Player, Question } from './player.ts'
import { Surroundings } from './surroundings.ts'

export const AFTER_INVARIANT = 'afterInvariant()'

/** What an invariant read when it last held. */
interface Proof {
  footprint: Footprint
  timestamp: bigint
  number: bigint
}

export interface Invariant extends Question {
  /** Whether it returns an `int256` to maximise, and cannot fail. */
  readonly isMaximised: boolean
  best?: Sequence<PlayedStep> & { value: bigint }
  proof?: Proof
}

/** What an invariant that is being maximised has returned. */
export function objectiveOf({ result: { output }, breach }: Answer): bigint | undefined {
  if (breach || output.length < WORD_SIZE) return undefined
  return BigInt.asIntN(256, toBigInt(output.subarray(0, WORD_SIZE)))
}

function invariantOf({ project, contract }: TestContext, test: Test): Invariant {
  const { signature, selector } = test
  const [only, ...others] = findFunction(project.build, contract, signature).outputs
  const isMaximised = others.length === 0 && only?.type.kind === 'int' && only.type.bits === 256
  return { signature, calldata: fromHex(selector), isMaximised }
}

/** Checks a campaign's invariants, each only if something that it read when it last held has changed. */
export class Invariants {
  readonly all: readonly Invariant[]
  /** Those that have not been broken. */
  live: readonly Invariant[]
  /** The suite's `afterInvariant`. */
  readonly hook: Question | undefined
  /** The same, until it has failed. */
  afterwards: Question | undefined
  /** The one that is running, in case that throws. */
  running: Invariant | undefined
  /** How often a best value has been beaten. */
  records = 0
  /** Called with the chain as the failure has left it. */
  onBreach: (breach: Breach) => void = () => {}
  /** Called before each one runs. */
  onCheck: (context: number) => void = () => {}
  private readonly player: Player
  private readonly surroundings: Surroundings | undefined
  private readonly hasMaximised: boolean
  private isProving = false

  constructor(context: TestContext, player: Player, tests: readonly Test[]) {
    const { executor, project, contract } = context
    const selector = contract.selectors[AFTER_INVARIANT]
    this.player = player
    this.all = this.live = tests.map((test) => invariantOf(context, test))
    this.hasMaximised = this.all.some(({ isMaximised }) => isMaximised)
    this.hook = selector && { signature: AFTER_INVARIANT, calldata: fromHex(selector) }
    this.afterwards = this.hook
    // ds-test's flag is read in a second transaction, and a user's precompile may read anything.
    const seesAllReads =
      !executor.config.legacyAssertions &&
      !executor.meter &&
      project.extensions.precompiles.length === 0
    this.surroundings = seesAllReads ? new Surroundings(executor) : undefined
  }

  /** Stops checking an invariant, or `afterInvariant`. */
  retire(signature: string): void {
    this.live = this.live.filter((invariant) => invariant.signature !== signature)
    if (signature === AFTER_INVARIANT) this.afterwards = undefined
  }

  /** Call it after a call that has succeeded. Those that are maximised are always due. */
  check(isDue: boolean): MaybePromise<void> {
    if (!isDue && !this.hasMaximised) return
    const surroundings = this.surroundings?.compare() ?? 'unknown'
    this.isProving = surroundings !== 'unknown'
    if (surroundings !== 'same') for (const invariant of this.live) invariant.proof = undefined
    return this.checkFrom(this.live, 0, isDue)
  }

  /** Call it at the end of a whole sequence. */
  async finish(): Promise<void> {
    const answer = this.afterwards && (await this.player.ask(this.afterwards))
    if (answer?.breach) this.fail(answer.breach)
  }

  private checkFrom(list: readonly Invariant[], first: number, isDue: boolean): MaybePromise<void> {
    for (let index = first; index < list.length; index++) {
      const invariant = list[index] as Invariant
      if ((!isDue && !invariant.isMaximised) || this.isProven(invariant)) continue
      const pending = this.checkOne(invariant)
      if (pending) return pending.then(() => this.checkFrom(list, index + 1, isDue))
    }
  }

  private isProven({ proof }: Invariant): boolean {
    if (!proof) return false
    const { footprint, timestamp, number } = proof
    const { block } = this.player.executor.chain.world
    if (footprint.readsClock && (timestamp !== block.timestamp || number !== block.number))
      return false
    return footprint.isUnchanged()
  }

  private checkOne(invariant: Invariant): MaybePromise<void> {
    const { player } = this
    const { chain, cheats } = player.executor
    const { impureCalls } = cheats
    this.running = invariant
    this.onCheck(selectorOf(invariant.calldata) as number)
    return andThen(player.ask(invariant, this.isProving), (answer) => {
      const { breach, footprint } = answer
      this.running = undefined
      // One that is being maximised merely has no value when it reverts.
      if (breach && (!invariant.isMaximised || player.executor.fault)) this.fail(breach)
      player.tidy()
      if (invariant.isMaximised) this.noteValue(invariant, objectiveOf(answer))
      const isProof = footprint && cheats.impureCalls === impureCalls
      const { timestamp, number } = chain.world.block
      if (isProof) footprint.remember()
      invariant.proof = isProof ? { footprint, timestamp, number } : undefined
    })
  }

  private fail(breach: Breach): void {
    this.retire(breach.failedIn as string)
    this.onBreach(breach)
  }

  private noteValue(invariant: Invariant, value: bigint | undefined): void {
    if (value === undefined || (invariant.best && value <= invariant.best.value)) return
    invariant.best = { value, ...this.player.sequence }
    this.records++
  }
}
