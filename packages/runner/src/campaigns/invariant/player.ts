import {
  DEFAULT_SENDER,
  hasFailedAssertion,
  isAssumeRejection,
  isExpecting,
  testLogs,
  unmetExpectation,
} from '#cheatcodes'
import {
  type Address,
  andThen,
  type Footprint,
  type Mark,
  type MaybePromise,
  type Subscription,
  type TransactionResult,
  toAddress,
} from '#evm'
import {
  type Checkpoint,
  type Ending,
  type Payment,
  type PlayedStep,
  Reentry,
  Returned,
  type Sequence,
  type Step,
  stepsTo,
} from '#fuzz'
import type { Executor } from '../../suite/executor.ts'
import { Aftermath } from './aftermath.ts'
import { isAssertionFailure } from './assertion-failure.ts'
import type { Purse } from './purse.ts'
import type { Repertoire } from './repertoire.ts'

/** What forge says of a failure that did not revert. */
export const SILENT_FAILURE = 'assertion failed'
const MAX_KEPT_OUTPUT = 2048
const NONE: readonly never[] = []

/** A function of the test contract: an invariant, or `afterInvariant`. */
export interface Question {
  readonly signature: string
  readonly calldata: Uint8Array
}

/** A transaction that has failed. The chain is as it left it until the player's next move. */
export interface Breach {
  reason: string
  /** The test's function that failed. Undefined if a call of the sequence did. */
  failedIn: string | undefined
  result: TransactionResult
  /** The state just before it. */
  before: Mark
}

export interface Played {
  step: PlayedStep
  ending: Ending
  result: TransactionResult
  /** Set if it has `failed`. */
  breach: Breach | undefined
}

export interface Answer {
  result: TransactionResult
  breach: Breach | undefined
  footprint: Footprint | undefined
}

/** Makes the calls of sequences, and calls the test contract between them. */
export class Player {
  readonly executor: Executor
  /** The present state, but for what a call that takes no place in the sequence has left. */
  here: Checkpoint
  private readonly origin: Checkpoint
  private readonly repertoire: Repertoire
  private readonly purse: Purse
  private readonly aftermath: Aftermath
  private readonly reentry: Reentry
  private readonly reentering: Subscription
  private hasStrayed = false
  /** What to ask the chain as the next transaction ends, and then the answers. */
  private wanted: 'contracts' | 'footprint' | undefined = undefined
  private contracts: readonly Address[] = NONE
  private footprint: Footprint | undefined = undefined

  /** Make it in the state after `setUp`. */
  constructor(executor: Executor, repertoire: Repertoire, purse: Purse) {
    const { chain, cheats, target, config } = executor
    this.executor = executor
    this.repertoire = repertoire
    this.purse = purse
    this.origin = {
      mark: chain.mark(),
      actions: repertoire.initial,
      length: 0,
      step: undefined,
      previous: undefined,
      dueAt: 0,
      returned: undefined,
      minted: 0n,
    }
    this.here = this.origin
    this.aftermath = new Aftermath(chain, cheats, () => this.noteUse())
    this.reentry = new Reentry(chain, target, config.invariant)
    this.reentering = chain.inspectors.append('call_override', this.reentry)
    this.reentering.setActive(false)
  }

  /** The calls that lead here. */
  get sequence(): Sequence<PlayedStep> {
    return { steps: stepsTo(this.here), cheatSeed: this.executor.cheats.settings.seed }
  }

  close(): void {
    this.aftermath.close()
    this.reentering.remove()
  }

  /** Only back: the checkpoints after it are freed. */
  goTo(checkpoint: Checkpoint): void {
    checkpoint.mark.rollBack()
    this.here = checkpoint
    this.hasStrayed = false
  }

  /** Undoes the last call if it takes no place in the sequence. */
  tidy(): void {
    if (this.hasStrayed) this.goTo(this.here)
  }

  restart(cheatSeed: bigint): void {
    this.goTo(this.origin)
    this.executor.cheats.settings.seed = cheatSeed
  }

  /** Goes back to the last place that the present sequence has in common with another. */
  rewind({ steps, cheatSeed }: Sequence): void {
    let common = cheatSeed === this.executor.cheats.settings.seed ? this.here : this.origin
    for (let at = common; at.previous; at = at.previous) {
      const step = steps[at.length - 1]
      if (step?.input !== at.step?.input || step?.action !== at.step?.action) common = at.previous
    }
    this.goTo(common)
    this.executor.cheats.settings.seed = cheatSeed
  }

  /** `Aftermath` decides what a call leaves, unless it is discarded or fails. */
  play(step: Step): MaybePromise<Played> {
    const { input } = step
    const sender = toAddress(input[1])
    this.tidy()
    if (input[5] === 0n) return this.send(step, sender, undefined)
    const funding = this.purse.fund(sender, input[5], this.here.minted)
    return andThen(funding, (payment) => this.send(step, sender, payment))
  }

  ask({ signature, calldata }: Question, wantsFootprint = false): MaybePromise<Answer> {
    const { executor } = this
    this.tidy()
    this.hasStrayed = true
    this.reentering.setActive(false)
    this.footprint = undefined
    this.wanted = wantsFootprint ? 'footprint' : undefined
    return andThen(executor.call(calldata, DEFAULT_SENDER), (result) =>
      andThen(executor.hasPassed(result), (hasPassed) => ({
        result,
        breach: hasPassed ? undefined : this.breach(signature, result, this.here.mark),
        footprint: this.footprint,
      })),
    )
  }

  private send(
    { action, input }: Step,
    sender: Address,
    payment: Payment | undefined,
  ): MaybePromise<Played> {
    const { executor, here } = this
    const { chain, cheats } = executor
    const { 0: args, 2: warp, 3: roll, 4: reentrySeed } = input
    let before = here.mark
    if (warp > 0n || roll > 0n || payment) {
      chain.world.block.timestamp += warp
      chain.world.block.number += roll
      before = chain.mark()
    }
    this.hasStrayed = true
    this.contracts = NONE
    this.wanted = this.repertoire.isOpen ? 'contracts' : undefined
    this.reentry.prepare(reentrySeed, here.actions)
    this.reentering.setActive(reentrySeed > 0n)
    this.aftermath.startCall()
    const { failedAssertion } = cheats.stateOf(testLogs)
    // What a reverted call has left waiting says nothing about this one.
    const isExcused = isExpecting(cheats)
    const earlierUnmet = unmetExpectation(cheats)
    const sent = executor.send(sender, action.target.address, action.calldata(args), payment?.value)
    return andThen(sent, (result): Played => {
      const hasReverted = result.status !== 'success'
      const reentries = reentrySeed > 0n ? this.reentry.made : NONE
      const step = { action, input, hasReverted, reentries, payment }
      if (isAssumeRejection(result.output))
        return { step, ending: 'discarded', result, breach: undefined }
      const unmet = unmetExpectation(cheats)
      const hasMissed = !isExcused && unmet !== earlierUnmet && unmet?.kind !== 'revert'
      if ((hasMissed && hasReverted) || this.breaks(result, failedAssertion))
        return { step, ending: 'failed', result, breach: this.breach(undefined, result, before) }
      if (payment && hasReverted) this.purse.takeBack(sender, payment)
      this.advance(step, result.output)
      return { step, ending: hasReverted ? 'reverted' : 'succeeded', result, breach: undefined }
    })
  }

  /** A check that falls on a call that reverts is due after the next one that succeeds. */
  private advance(step: PlayedStep, output: Uint8Array): void {
    const { here, executor } = this
    const { depth, checkInterval } = executor.config.invariant
    const length = here.length + 1
    let { actions, dueAt, returned, minted } = here
    if (!step.hasReverted) {
      if (step.payment?.isMinted) minted += step.payment.value
      const isPastCheck = checkInterval > 0 && length - (length % checkInterval) > dueAt
      if (isPastCheck || length === depth) dueAt = length
      actions = this.repertoire.extend(actions, this.contracts)
      if (output.length > 0 && output.length <= MAX_KEPT_OUTPUT)
        returned = new Returned(step.action, output, returned)
    }
    this.aftermath.endCall()
    const mark = executor.chain.mark()
    this.here = { mark, actions, length, step, previous: here, dueAt, returned, minted }
    this.hasStrayed = false
  }

  /** A meter's replay may follow the transaction, and is not asked. */
  private noteUse(): void {
    const { chain } = this.executor
    if (this.wanted === 'contracts') this.contracts = chain.touchedContracts()
    if (this.wanted === 'footprint') this.footprint = chain.footprint()
    this.wanted = undefined
  }

  /** A failed assertion in a target is a failure whatever `fail_on_revert` says. */
  private breaks(result: TransactionResult, earlier: object | undefined): boolean {
    const { cheats, chain, config } = this.executor
    if (hasFailedAssertion(cheats, chain.world)) return true
    if (result.status === 'success') return false
    const { failedAssertion } = cheats.stateOf(testLogs)
    const message = failedAssertion === earlier ? undefined : failedAssertion?.message
    // With `assertions_revert` off, the revert has wiped the flag that the assertion set.
    if (message !== undefined && !config.assertionsRevert) return true
    return config.invariant.failOnRevert || isAssertionFailure(result, message)
  }

  private breach(failedIn: string | undefined, result: TransactionResult, before: Mark): Breach {
    return { reason: this.executor.reasonFor(result) ?? SILENT_FAILURE, failedIn, result, before }
  }
}
