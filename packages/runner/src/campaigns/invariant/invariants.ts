import { selectorOf } from '#cheatcodes'
import { andThen, type Footprint, fromHex, type MaybePromise, toBigInt } from '#evm'
import { type PlayedStep, type Sequence, WORD_SIZE } from '#fuzz'
import { findFunction } from '#project'
import type { Test } from '../../selection/discovery.ts'
import type { TestContext } from '../../suite/context.ts'
import type { Answer, Breach, Player, Question } from './player.ts'
import { Surroundings } from './surroundings.ts'

export const AFTER_INVARIANT = 'afterInvariant()'

/** A check that is saved pays for this many proofs. */
const PROOFS_PER_CHECK = 4
/** With more proofs than this that have not paid, an invariant gets one only every so many checks. */
const TOLERATED_DEBT = 8
const MAX_DEBT = 32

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
  debt: number
  checksUntilProof: number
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
  return { signature, calldata: fromHex(selector), isMaximised, debt: 0, checksUntilProof: 0 }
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
  running: Invariant | undefined = undefined
  /** How often a best value has been beaten. */
  records = 0
  /** Called with the chain as the failure has left it. */
  onBreach: (breach: Breach) => void = () => {}
  /** Called before each one runs. */
  onCheck: (context: number) => void = () => {}
  private readonly player: Player
  private readonly surroundings: Surroundings | undefined
  private readonly hasMaximised: boolean
  /** Whether proofs count in this round of checks. It is found out when it first matters. */
  private allowsProofs: boolean | undefined = undefined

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
    this.allowsProofs = undefined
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

  private mayProve(): boolean {
    if (this.allowsProofs === undefined) {
      const surroundings = this.surroundings?.compare() ?? 'unknown'
      this.allowsProofs = surroundings !== 'unknown'
      if (surroundings !== 'same') for (const invariant of this.live) invariant.proof = undefined
    }
    return this.allowsProofs
  }

  private isProven(invariant: Invariant): boolean {
    const proof = invariant.proof && this.mayProve() && invariant.proof
    if (!proof) return false
    const { footprint, timestamp, number } = proof
    const { block } = this.player.executor.chain.world
    if (footprint.readsClock && (timestamp !== block.timestamp || number !== block.number))
      return false
    if (!footprint.isUnchanged()) return false
    invariant.debt = Math.max(0, invariant.debt - PROOFS_PER_CHECK)
    invariant.checksUntilProof = 0
    return true
  }

  /** Proofs are wasted on an invariant that reads what nearly every call changes. */
  private wantsProof(invariant: Invariant): boolean {
    if (invariant.checksUntilProof-- > 0) return false
    invariant.debt = Math.min(MAX_DEBT, invariant.debt + 1)
    invariant.checksUntilProof = invariant.debt > TOLERATED_DEBT ? invariant.debt : 0
    return this.mayProve()
  }

  private checkOne(invariant: Invariant): MaybePromise<void> {
    const { player } = this
    const { chain, cheats } = player.executor
    const { impureCalls } = cheats
    this.running = invariant
    this.onCheck(selectorOf(invariant.calldata) as number)
    return andThen(player.ask(invariant, this.wantsProof(invariant)), (answer) => {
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
