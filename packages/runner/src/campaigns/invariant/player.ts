import { codeAt } from '#analysis'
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
  equalBytes,
  fromHex,
  type Mark,
  type MaybePromise,
  type Subscription,
  type TransactionResult,
  toAddress,
} from '#evm'
import { Action, type Checkpoint, Reentry, type Step, type Target } from '#fuzz'
import { findFunction } from '#project'
import type { TestContext } from '../../suite/context.ts'
import type { Executor } from '../../suite/executor.ts'
import { AccountWatcher } from '../set-up.ts'
import { Aftermath } from './aftermath.ts'
import { isAssertionFailure } from './assertion-failure.ts'
import type { CallCounts } from './call-counts.ts'
import type { TargetSelection } from './targets.ts'

export const AFTER_INVARIANT = 'afterInvariant()'
/** What forge says of a failure that did not revert. */
export const SILENT_FAILURE = 'assertion failed'
/** Bounds memory when every run creates contracts at new addresses. */
const MAX_REMEMBERED_CONTRACTS = 1024
const MAX_CACHED_ADDRESSES = 256
const NO_REENTRIES: readonly string[] = []

/** Something that ends the campaign. */
export interface Breach {
  reason: string
  /** The test's function that failed. Undefined if a call of the sequence did. */
  failedIn: string | undefined
  /** The failing transaction, and the state just before it. */
  result: TransactionResult
  before: Mark
}

export interface Played {
  ending: 'succeeded' | 'reverted' | 'discarded'
  result: TransactionResult
  breach: Breach | undefined
  reentries: readonly string[]
}

/** Makes the calls of a sequence and checks the invariant between them. */
export class Player {
  /** The state after `setUp`. */
  readonly origin: Checkpoint
  /** The present state. */
  here: Checkpoint
  readonly hasAfterInvariant: boolean
  /** Whether the invariant returns an `int256` to maximise, and cannot fail. */
  readonly isOptimizing: boolean
  readonly executor: Executor
  /** What the invariant returned when it last held. */
  output: Uint8Array | undefined
  private readonly context: TestContext
  private readonly selection: TargetSelection
  private readonly counts: CallCounts
  private readonly invariant: Uint8Array
  private readonly watcher = new AccountWatcher()
  private readonly watching: Subscription
  private readonly aftermath: Aftermath
  private readonly reentry: Reentry
  private readonly reentering: Subscription
  private readonly discoveries = new Map<Address, { code: Uint8Array; actions: Action[] }>()
  private readonly addresses = new Map<bigint, Address>()

  constructor(context: TestContext, selection: TargetSelection, counts: CallCounts) {
    const { executor, project, contract, test } = context
    const [only, ...others] = findFunction(project.build, contract, test.signature).outputs
    this.isOptimizing = others.length === 0 && only?.type.kind === 'int' && only.type.bits === 256
    this.context = context
    this.executor = executor
    this.selection = selection
    this.counts = counts
    this.invariant = fromHex(test.selector)
    this.hasAfterInvariant = AFTER_INVARIANT in contract.selectors
    this.origin = { mark: executor.chain.mark(), actions: this.actionsFor(selection.initial) }
    this.here = this.origin
    this.aftermath = new Aftermath(executor.chain, executor.cheats)
    this.watching = executor.chain.inspectors.watch(this.watcher)
    this.watching.setActive(false)
    this.reentry = new Reentry(executor.chain, executor.target, executor.config.invariant)
    this.reentering = executor.chain.inspectors.append('call_override', this.reentry)
    this.reentering.setActive(false)
  }

  close(): void {
    this.aftermath.close()
    this.watching.remove()
    this.reentering.remove()
  }

  goTo(checkpoint: Checkpoint): void {
    checkpoint.mark.rollBack()
    this.here = checkpoint
  }

  /** A discarded call leaves no trace. `Aftermath` decides what any other leaves. */
  play({ action, input }: Step): MaybePromise<Played> {
    const { executor } = this
    const [args, sender, warp, roll, reentrySeed] = input
    const { block } = executor.chain.world
    let before = this.here.mark
    if (warp > 0n || roll > 0n) {
      block.timestamp += warp
      block.number += roll
      before = executor.chain.mark()
    }
    this.watching.setActive(this.selection.isOpen)
    this.reentry.prepare(reentrySeed, this.here.actions)
    this.reentering.setActive(reentrySeed > 0n)
    this.aftermath.startCall()
    const { failedAssertion } = executor.cheats.stateOf(testLogs)
    // What a reverted call has left waiting says nothing about this one.
    const isExcused = isExpecting(executor.cheats)
    const earlierUnmet = unmetExpectation(executor.cheats)
    const sent = executor.send(this.addressOf(sender), action.target.address, action.calldata(args))
    return andThen(sent, (result) => {
      this.watching.setActive(false)
      const actions = this.withDiscovered(result.status === 'success')
      const reentries = reentrySeed > 0n ? this.reentry.made : NO_REENTRIES
      if (isAssumeRejection(result.output)) {
        this.goTo(this.here)
        return { ending: 'discarded', result, breach: undefined, reentries }
      }
      const ending = result.status === 'success' ? 'succeeded' : 'reverted'
      const unmet = unmetExpectation(executor.cheats)
      const hasMissed = !isExcused && unmet !== earlierUnmet && unmet?.kind !== 'revert'
      const breach =
        (hasMissed && ending === 'reverted') || this.breaks(result, failedAssertion)
          ? this.breach(undefined, result, before)
          : undefined
      this.aftermath.endCall()
      this.here = { mark: executor.chain.mark(), actions }
      return { ending, result, breach, reentries }
    })
  }

  /** Calls the invariant. That leaves no trace unless it fails. `onReturn` sees what it leaves. */
  check(onReturn?: () => void): MaybePromise<Breach | undefined> {
    return this.ask(this.context.test.signature, this.invariant, onReturn)
  }

  /** Calls `afterInvariant`, if there is one. */
  finish(onReturn?: () => void): MaybePromise<Breach | undefined> {
    const selector = this.context.contract.selectors[AFTER_INVARIANT]
    return selector && this.ask(AFTER_INVARIANT, fromHex(selector), onReturn)
  }

  private ask(
    signature: string,
    data: Uint8Array,
    onReturn?: () => void,
  ): MaybePromise<Breach | undefined> {
    const { executor } = this
    const { mark } = this.here
    this.reentering.setActive(false)
    return andThen(executor.call(data, DEFAULT_SENDER), (result) =>
      andThen(executor.hasPassed(result), (hasPassed) => {
        onReturn?.()
        if (!hasPassed) return this.breach(signature, result, mark)
        this.output = result.output
        mark.rollBack()
        return undefined
      }),
    )
  }

  /** A failed assertion in a target ends the campaign whatever `fail_on_revert` says. */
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

  private addressOf(sender: bigint): Address {
    if (this.addresses.size === MAX_CACHED_ADDRESSES) this.addresses.clear()
    const address = this.addresses.get(sender) ?? toAddress(sender)
    this.addresses.set(sender, address)
    return address
  }

  private actionsFor(targets: readonly Target[]): Action[] {
    const { executor, fixtures } = this.context
    return targets.map((target) => {
      const counts = this.counts.row(target.contract.id, target.method.abi.name)
      return new Action(target, executor.config.invariant, fixtures, counts)
    })
  }

  /** The present actions, and those of the contracts that the last call came upon. */
  private withDiscovered(hasSucceeded: boolean): readonly Action[] {
    const { seen } = this.watcher
    let { actions } = this.here
    if (seen.size === 0) return actions
    for (const [address, initCode] of hasSucceeded ? seen : []) {
      const found = this.actionsAt(address, initCode)
      if (found.length > 0 && !actions.some(({ target }) => target.address === address)) {
        actions = [...actions, ...found]
      }
    }
    seen.clear()
    return actions
  }

  /** The same code at the same address has the same actions in every run. */
  private actionsAt(address: Address, initCode: Uint8Array | undefined): readonly Action[] {
    const { discoveries } = this
    const code = codeAt(this.executor.chain.world, address)
    const known = discoveries.get(address)
    if (known && (known.code === code || equalBytes(known.code, code))) return known.actions
    const actions = this.actionsFor(this.selection.discovered(address, initCode))
    if (discoveries.size === MAX_REMEMBERED_CONTRACTS) discoveries.clear()
    if (code.length > 0) discoveries.set(address, { code, actions })
    return actions
  }
}
