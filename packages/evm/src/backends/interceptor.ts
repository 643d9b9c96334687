import type { EVMResult, ExecResult } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { Engine, EngineContext } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { halt, outcomeOf, REVERTED, replaceResult, resultOfAnswer } from '../engine/results.ts'
import type { Answer, DeferredAnswer, Outcome } from '../inspector.ts'
import type { InspectorList } from '../inspector-list.ts'
import type { Machine } from '../machine.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import { delegateOf } from '../state/code.ts'
import type { Ledger } from '../state/ledger.ts'
import { createThroughFactory } from './create2-factory.ts'
import type { Isolation } from './isolation.ts'
import { RecentCalls } from './recent-calls.ts'
import type { CheatAddress, CheatService } from './service.ts'

/**
 * Listens to the EVM's `beforeMessage` and `afterMessage` events. It runs the inspectors' `enter`
 * and `exit` hooks, and answers calls to the cheat addresses unless precompiles do that.
 */
export class Interceptor {
  readonly recentCalls: RecentCalls
  private readonly machine: Machine
  private readonly engine: Engine
  private readonly ledger: Ledger
  private readonly inspectors: InspectorList
  private readonly isolation: Isolation
  private readonly cheatAddresses = new Map<Address, CheatAddress>()
  /** Undefined under the precompile backend. */
  private service: CheatService | undefined = undefined
  /** A call that the engine takes for a success, until its writes have been kept. */
  private failingCheat: MessageCall | undefined = undefined

  constructor(
    engine: Engine,
    { ledger, inspectors }: EngineContext,
    machine: Machine,
    isolation: Isolation,
  ) {
    this.machine = machine
    this.engine = engine
    this.ledger = ledger
    this.inspectors = inspectors
    this.isolation = isolation
    this.recentCalls = new RecentCalls(engine.plainCalls)
    engine.plainCalls?.spare(this.onBeforeMessage)
    engine.plainCalls?.spare(this.onAfterMessage)
    engine.evm.events.on('beforeMessage', this.onBeforeMessage)
    engine.evm.events.on('afterMessage', this.onAfterMessage)
  }

  /** Marks calls to these addresses as cheat calls, and answers them if there is a `service`. */
  recognise(addresses: readonly CheatAddress[], service: CheatService | undefined): void {
    for (const entry of addresses) this.cheatAddresses.set(entry.address, entry)
    this.engine.plainCalls?.announceCheatCalls([...this.cheatAddresses.keys()])
    this.service = service
  }

  stopListening(): void {
    this.engine.evm.events.off('beforeMessage', this.onBeforeMessage)
    this.engine.evm.events.off('afterMessage', this.onAfterMessage)
  }

  // ethereumjs would await a listener with a callback, but hang if it threw. So the engines wait
  // for `call.pending` instead.
  private readonly onBeforeMessage = (): void => {
    const { call } = this.engine
    if (this.ledger.loadsLazily) this.attempt(call, () => this.enter(call))
    else this.enter(call)
  }

  private readonly onAfterMessage = (result: EVMResult): void => {
    const { call } = this.engine
    if (call === this.failingCheat) result.execResult.exceptionError = REVERTED
    if (result.execResult.exceptionError) this.recentCalls.noteRevert(call, result)
    const { exitWatchers, cheatExitWatchers } = this.inspectors
    const hasHooks =
      (call.isCheat ? cheatExitWatchers : exitWatchers) > 0 && (!call.skipsHooks || call.showsEnd)
    if (hasHooks || call.isTransaction) this.exit(call, result, hasHooks)
    else if (!call.isCheat) this.recentCalls.noteEnd(call, result)
  }

  private attempt(call: MessageCall, hooks: () => void): void {
    const { caller, to, _codeAddress, gasLimit } = call.message
    const done = this.ledger.attempt(() => {
      if (!call.hasStarted) Object.assign(call.message, { caller, to, _codeAddress, gasLimit })
      hooks()
    })
    if (done instanceof Promise) call.pending = done
  }

  private enter(call: MessageCall): void {
    call.isCheat = !call.isCreation && this.isCheat(call)
    this.recentCalls.noteStart(call)
    const factory = call.kind === 'create2' && this.machine.create2Factory?.(call.depth)
    if (factory) {
      call.skipsHooks = true
      // The factory's call undoes itself if it fails, and is kept if only its output is wrong.
      this.answerWith(call, () =>
        andThen(createThroughFactory(this.machine, call, factory), (answer) => {
          if (answer.status !== 'success') this.failingCheat = call
          return { ...answer, status: 'success' }
        }),
      )
      return
    }
    const answer = call.skipsHooks ? undefined : this.inspectors.enter(call, call.isAside)
    if (answer) {
      this.answerWith(call, answer)
    } else if (!call.isCheat) {
      const refusal = this.isolation.enter(call)
      if (refusal) this.answerWith(call, refusal)
      else if (call.ignoresDelegation) this.haltOnDelegation(call)
    } else if (this.service) {
      if (this.isolation.isolatesCalls && this.isConsoleLog(call)) this.isolation.enter(call)
      // As in forge, what is sent to a cheat address stays with the sender.
      call.message.value = 0n
      call.message.code = this.answerCheat
      call.message.isCompiled = true
    }
  }

  private exit(call: MessageCall, result: EVMResult, hasHooks: boolean): void {
    const real = outcomeOf(call, result)
    // An isolated call can be settled only once, however often the hooks must be tried.
    const settling =
      hasHooks && call.showsEnd && !call.skipsHooks
        ? andThen(this.exitInside(call, real), (inside) => this.isolation.exit(call, inside))
        : this.isolation.exit(call, real)
    if (settling instanceof Promise) {
      call.pending = settling.then((settled) =>
        this.ledger.attempt(() => this.conclude(call, result, real, settled, hasHooks)),
      )
    } else if (hasHooks && this.ledger.loadsLazily) {
      this.attempt(call, () => this.conclude(call, result, real, settling, hasHooks))
    } else this.conclude(call, result, real, settling, hasHooks)
  }

  private exitInside(call: MessageCall, outcome: Outcome): MaybePromise<Outcome> {
    const inside = this.ledger.attempt(() => this.inspectors.exit(call, outcome, false, true))
    // To the hooks, the second end is that of another call.
    return andThen(inside, (ended) => ({ ...ended, replacedBy: undefined, isFinal: false }))
  }

  private conclude(
    call: MessageCall,
    result: EVMResult,
    real: Outcome,
    settled: Outcome,
    hasHooks: boolean,
  ): void {
    const outcome = hasHooks
      ? this.inspectors.exit(call, settled, call.isAside, call.skipsHooks)
      : settled
    if (outcome !== real) replaceResult(call, result, outcome)
    this.recentCalls.noteEnd(call, result)
  }

  private isCheat(call: MessageCall): boolean {
    const entry = this.cheatAddresses.get(call.codeAddress)
    if (!entry) return false
    const isPlain = call.message._codeAddress === undefined
    return isPlain || entry.actsAsPrecompile || !this.service || call.target === entry.address
  }

  /** To forge that is a call like any other, so under isolation it makes accounts cold. */
  private isConsoleLog({ kind, codeAddress }: MessageCall): boolean {
    return kind === 'staticcall' && this.cheatAddresses.get(codeAddress)?.hasCode === false
  }

  private haltOnDelegation(call: MessageCall): void {
    if (!delegateOf(this.ledger.code(call.codeAddress))) return
    call.message.code = () => halt('OpcodeNotFound', call.gasLimit, call.gasLimit)
    call.message.isCompiled = true
  }

  /** Puts a function in place of the message's code. It runs inside the message's checkpoint. */
  private answerWith(call: MessageCall, answer: Answer | DeferredAnswer): void {
    call.message.code = () =>
      typeof answer === 'function'
        ? andThen(this.ledger.attempt(answer), (late) => resultOfAnswer(call, late))
        : resultOfAnswer(call, answer)
    call.message.isCompiled = true
  }

  private readonly answerCheat = (): MaybePromise<ExecResult> => {
    const { call } = this.engine
    const service = this.service!
    const answer = this.ledger.loadsLazily
      ? this.ledger.attempt(() => service.answer(call))
      : service.answer(call)
    if (answer instanceof Promise) return answer.then((late) => this.resultOfCheat(call, late))
    return this.resultOfCheat(call, answer)
  }

  /** Forge opens no checkpoint for its cheatcodes, so what one did before it failed is kept. */
  private resultOfCheat(call: MessageCall, answer: Answer): ExecResult {
    const result = resultOfAnswer(call, answer)
    if (
      answer.status === 'success' ||
      this.cheatAddresses.get(call.codeAddress)?.actsAsPrecompile
    ) {
      return result
    }
    this.failingCheat = call
    result.exceptionError = undefined
    return result
  }
}
