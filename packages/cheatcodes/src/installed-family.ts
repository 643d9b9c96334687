import type { Answer, BlockValues, Call, Host, Inspector, Machine, Subscription, World } from '#evm'
import { checkedHooks } from './checked-hooks.ts'
import type { CheatContext, Family, HookContext, Optional } from './define.ts'
import { performAnswer } from './faults.ts'
import type { CheatSettings } from './settings.ts'
import { copyGraph } from './state/copy-graph.ts'
import { type Drafts, FamilyState } from './state/family-state.ts'
import type { Tape } from './tape.ts'
import { tapedInspector } from './taped-machine.ts'

/** What all families of one EVM have in common. */
export interface Surroundings {
  readonly host: Host
  /** The host, as handlers and hooks get it. */
  readonly evm: Machine
  /** Set for users' families, whose code a replay must not run. */
  readonly tape?: Tape
  readonly drafts: Drafts
  /** The families whose state may ever have changed, in the order of their first use. */
  readonly used: InstalledFamily[]
  readonly settings: CheatSettings
  readonly stateOf: <State>(family: Family<State>) => State
  readonly peekAt: <State>(family: Family<State>) => Readonly<State>
  /** Asks again whether the families are active whose state has been reached through `stateOf`. */
  readonly updateBorrowed: () => void
}

class Context implements CheatContext<unknown> {
  private readonly familyState: FamilyState
  private readonly surroundings: Surroundings
  readonly call: Call

  constructor(familyState: FamilyState, surroundings: Surroundings, call?: Call) {
    this.familyState = familyState
    this.surroundings = surroundings
    this.call = call as Call
  }

  get state(): unknown {
    return this.familyState.forWriting
  }

  get world(): World {
    return this.surroundings.evm.world
  }

  get block(): BlockValues {
    return this.world.block
  }

  get evm(): Machine {
    return this.surroundings.evm
  }

  get settings(): CheatSettings {
    return this.surroundings.settings
  }

  get stateOf(): Surroundings['stateOf'] {
    return this.surroundings.stateOf
  }

  get peekAt(): Surroundings['peekAt'] {
    return this.surroundings.peekAt
  }
}

/** A family on one EVM: its state there, and its hooks as an inspector. */
export class InstalledFamily {
  readonly family: Family
  readonly state: FamilyState
  readonly isTaped: boolean
  private readonly surroundings: Surroundings
  private readonly subscription: Subscription
  /** Families have many shapes, which makes their own fields slow to read. */
  private readonly hasHooks: boolean
  private readonly isActiveIn: Family['isActive']
  private readonly watchedDepthIn: Family['watchedDepth']

  constructor(family: Family, surroundings: Surroundings) {
    this.family = family
    this.surroundings = surroundings
    const { host, evm, tape, drafts, used } = surroundings
    const events = {
      onFirstUse: () => used.push(this),
      onRevert: () => this.subscribe(),
    }
    this.state = new FamilyState(family.state(), drafts, events, tape && copyGraph)
    const context = new Context(this.state, surroundings)
    this.isTaped = tape !== undefined
    this.hasHooks = !!(family.enter ?? family.exit ?? family.log ?? family.storage ?? family.step)
    this.isActiveIn = family.isActive?.bind(family)
    this.watchedDepthIn = tape ? undefined : family.watchedDepth
    // The precompile backend refuses the built-in cheatcodes that watch calls, but serves users' hooks.
    const hooks = this.asInspector(context, host.backend === 'interceptor' || this.isTaped)
    const inspector = tape
      ? tapedInspector(tape, host, evm, family.name, checkedHooks(hooks))
      : hooks
    const { exit, ...others } = inspector
    const { name, seesRealOutcomes } = family
    if (seesRealOutcomes) host.inspectors.watch({ exit }, name, true)
    this.subscription = host.inspectors.append(name, seesRealOutcomes ? others : inspector, true)
    this.updateActivity()
  }

  /** A user's `isActive` is not asked, since its answers are recorded. */
  get isWatching(): boolean {
    return this.hasHooks && (this.isTaped || this.isActive())
  }

  contextFor(call: Call): CheatContext<unknown> {
    return new Context(this.state, this.surroundings, call)
  }

  answerFallback(call: Call): Answer | undefined {
    const answer = (): Answer | undefined =>
      this.family.fallback?.(this.contextFor(call)) ?? undefined
    const { tape, host } = this.surroundings
    return tape ? performAnswer(tape, host, answer) : answer()
  }

  updateActivity(): void {
    const { tape } = this.surroundings
    if (tape && this.isActiveIn)
      tape.perform(() => this.recordActivity(tape), `${this.family.name} activity`)
    else if (this.isActiveIn) this.subscribe()
  }

  private subscribe(): void {
    const { subscription, watchedDepthIn } = this
    const isActive = this.isActive()
    subscription.setActive(isActive)
    if (!isActive || !watchedDepthIn) return
    // A family always hears of the end of the test.
    subscription.watchDownTo(Math.max(0, watchedDepthIn(this.state.forReading)))
  }

  private asInspector(context: HookContext<unknown>, seesCalls: boolean): Inspector {
    const { enter, exit, log, storage, step, stepsOn, ignoresCheatCalls } = this.family
    const callHooks: Inspector = {
      enter: enter && ((call) => this.afterHook(enter(context, call), true)),
      // After a cheatcode the dispatcher has already asked.
      exit:
        exit && ((call, outcome) => this.afterHook(exit(context, call, outcome), !call.isCheat)),
    }
    return {
      ...(seesCalls && callHooks),
      log: log && ((entry) => log(context, entry) ?? undefined),
      storage: storage && ((access) => storage(context, access)),
      step: step && ((frame) => this.afterHook(step(context, frame), !stepsOn)),
      stepsOn,
      ignoresCheatCalls,
    }
  }

  /** Hooks use up pranks and expectations, which should cost nothing from then on. */
  private afterHook<Result>(result: Optional<Result>, mayBeIdle: boolean): Result | undefined {
    if (this.isActiveIn && !this.isTaped) {
      if (mayBeIdle) this.subscribe()
      this.surroundings.updateBorrowed()
    }
    return result ?? undefined
  }

  private isActive(): boolean {
    return this.isActiveIn?.(this.state.forReading) ?? true
  }

  private recordActivity(tape: Tape): void {
    const isActive = this.isActive()
    tape.affect(() => this.subscription.setActive(isActive))
  }
}
