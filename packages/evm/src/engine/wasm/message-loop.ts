import type { EVM, EVMResult, ExecResult } from '@ethereumjs/evm'
import { createZeroAddress } from '@ethereumjs/util'
import { NO_BYTES } from '../../bytes.ts'
import type { CallKind, Outcome } from '../../inspector.ts'
import { andThen, type MaybePromise } from '../../maybe-promise.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import type { CallRequest } from '../../transaction/types.ts'
import { loadingOf, whenLoaded } from '../../world.ts'
import { type EngineContext, isAtDepthLimit } from '../engine.ts'
import { CallMessage } from '../light-message.ts'
import { MessageCall } from '../message-call.ts'
import { callKindOf, Opcode } from '../opcodes.ts'
import { halt, isHalt, outcomeOf, REVERTED, resultOf } from '../results.ts'
import { Callbacks } from './callbacks.ts'
import type { Core } from './core.ts'
import type { CoreFrame } from './frame.ts'
import { HALT_REASONS } from './halts.ts'
import { Listeners } from './listeners.ts'
import { depositCode, messageFrom, messageOf } from './messages.ts'
import {
  EXIT_PAUSE,
  EXIT_RETURNED,
  EXIT_REVERTED_BY_HOOK,
  HALT_OUT_OF_GAS,
  ISOLATED_CALL,
} from './protocol.ts'
import { type Precompiles, Starter } from './starter.ts'
import { Watch } from './watch.ts'

const TICKS_BETWEEN_BEATS = 1024

/** What is to be done next for a message. */
const Phase = { Start: 0, Run: 1, End: 2 } as const

/** A message that the host deals with. */
interface Activation {
  call: MessageCall
  phase: number
  /** The address of the innermost frame further out, or zero. */
  readonly parent: number
  readonly logCount: number
  readonly outer: Activation | undefined
  result: ExecResult | undefined
  /** Set once `afterMessage` has been emitted. */
  ended: EVMResult | undefined
}

function admitOnFork(call: MessageCall): ExecResult | Promise<void> | undefined {
  try {
    return call.admit()
  } catch (error) {
    return loadingOf(error)
  }
}

/**
 * Runs the core, and the messages that it leaves to the host. It keeps its own stack of those, and is
 * synchronous until something returns a promise.
 */
export class MessageLoop {
  readonly watch: Watch
  readonly callbacks: Callbacks
  private readonly core: Core
  private readonly context: EngineContext<StoreLedger>
  private readonly store: Store
  private readonly listeners: Listeners
  private readonly starter: Starter
  /** Stands for a transaction's own call for as long as that is a plain one. */
  private readonly unannounced: MessageCall
  private top: Activation | undefined = undefined
  private ticks = 0
  private isInCore = false

  constructor(
    context: EngineContext<StoreLedger>,
    events: EVM['events'],
    precompiles: Precompiles,
  ) {
    this.context = context
    this.store = context.ledger.store
    this.listeners = new Listeners(events)
    this.watch = new Watch(context, this.listeners)
    this.callbacks = new Callbacks(context, this.watch)
    this.core = this.callbacks.core
    this.starter = new Starter(this.store, this.core, precompiles)
    const blank = new CallMessage(createZeroAddress(), undefined, 0n, NO_BYTES, 0n, 0)
    this.unannounced = new MessageCall('call', blank, context.ledger)
  }

  get call(): MessageCall {
    return this.top!.call
  }

  run(call: MessageCall): MaybePromise<EVMResult> {
    if (this.isInCore) throw new Error('a log or storage hook cannot make a call: use a cheatcode')
    if (!this.top && call.isCreation) this.core.trimCode()
    const base = this.push(call, Phase.Start, this.core.running, this.callbacks.logCount)
    return this.finish(base, this.store.checkpointCount)
  }

  runPlainly(request: CallRequest, gasLimit: bigint): MaybePromise<Outcome> | undefined {
    if (this.top || this.context.keepsLogs || !this.watch.isIdle) return undefined
    const { checkpointCount } = this.store
    if (!this.starter.startPlainly(request, gasLimit)) return undefined
    this.context.inspectors.begin()
    const base = this.push(this.unannounced, Phase.Run, 0, 0)
    const ended = this.finish(base, checkpointCount)
    if (ended instanceof Promise) return ended.then((late) => outcomeOf(base.call, late))
    return outcomeOf(base.call, ended)
  }

  private finish(base: Activation, checkpointCount: number): MaybePromise<EVMResult> {
    try {
      if (base.phase === Phase.Start) this.listeners.emitBefore(base.call.message)
      const ended = this.advance(base)
      return ended instanceof Promise ? this.finishLater(ended, base, checkpointCount) : ended
    } catch (error) {
      throw this.unwind(error, base, checkpointCount)
    }
  }

  private async finishLater(
    wait: Promise<unknown>,
    base: Activation,
    checkpoints: number,
  ): Promise<EVMResult> {
    try {
      let next: EVMResult | Promise<unknown> = wait
      while (next instanceof Promise) {
        await next
        next = this.advance(base)
      }
      return next
    } catch (error) {
      throw this.unwind(error, base, checkpoints)
    }
  }

  private unwind(error: unknown, base: Activation, checkpointCount: number): unknown {
    this.top = base.outer
    this.core.running = base.parent
    this.isInCore = false
    this.store.unwind(checkpointCount)
    if (!base.outer) this.callbacks.takeLogs(0)
    return error
  }

  /** Works until `base` has ended, or until there is a promise to wait for. */
  private advance(base: Activation): EVMResult | Promise<unknown> {
    for (;;) {
      const top = this.top!
      if (top.phase !== Phase.End) {
        const wait = top.phase === Phase.Run ? this.runFrame() : this.start(top)
        if (wait) return wait
        continue
      }
      top.ended ??= this.end(top)
      if (top.call.pending) return top.call.takePending()!
      const result = top.ended
      this.top = top.outer
      if (top !== base) {
        this.resumeParent(top, result.execResult)
        continue
      }
      result.execResult.gasRefund = result.execResult.exceptionError ? 0n : top.call.earnedRefund
      const leavesTransaction = !top.outer || top.call.isSandboxed || top.call.returnsLogs
      if (leavesTransaction && this.callbacks.logCount > 0) {
        result.execResult.logs = this.callbacks.takeLogs(top.logCount)
      }
      return result
    }
  }

  private push(call: MessageCall, phase: number, parent: number, logCount: number): Activation {
    this.top = {
      call,
      phase,
      parent,
      logCount,
      outer: this.top,
      result: undefined,
      ended: undefined,
    }
    return this.top
  }

  /** The message of the innermost frame. If the core has started it, the host takes it over now. */
  private activationOf(frame: CoreFrame): Activation {
    const { plainOpcode } = frame
    if (plainOpcode === 0) return this.top!
    const kind = callKindOf(plainOpcode) ?? 'call'
    const call = new MessageCall(kind, messageOf(frame, kind), this.context.ledger)
    if (plainOpcode === ISOLATED_CALL) this.context.isolation!.adopt(call)
    call.hasStarted = true
    frame.takeOver(call)
    if (frame.parent === 0) return Object.assign(this.top!, { call })
    this.store.checkpoint(frame.checkpoint)
    return this.push(call, Phase.Run, frame.parent, frame.logCount)
  }

  private start(top: Activation): Promise<unknown> | undefined {
    const { call } = top
    if (call.pending) return call.takePending()
    const refusal = this.store.view.source ? admitOnFork(call) : call.admit()
    if (refusal instanceof Promise) return refusal
    call.hasStarted = true
    const result = this.starter.start(call, refusal, this.callbacks.hardfork)
    if (result instanceof Promise) return result.then((late) => this.conclude(top, late))
    if (result) return this.conclude(top, result)
    top.phase = Phase.Run
    return undefined
  }

  private runFrame(): Promise<unknown> | undefined {
    const { store } = this
    const frame = this.core.frame!
    const { inspectors, gasHold } = this.context
    if (++this.ticks > TICKS_BETWEEN_BEATS) {
      this.ticks = 0
      const beat = this.context.heartbeat?.()
      if (beat) return beat
    }
    const loading = store.hasForks ? this.followFork(frame) : undefined
    if (loading) return loading
    if (gasHold.isOn || inspectors.stepWatchers > 0) return this.runWatched(frame)
    const exit = this.runCore(false, false)
    return typeof exit === 'number' ? this.answerExit(exit, false) : exit
  }

  /** A call that the frame made may have selected another fork. */
  private followFork(frame: CoreFrame): MaybePromise<void> {
    if (frame.space === this.store.view.space) return
    return whenLoaded(() => {
      frame.account = this.store.accountOf(frame.account.address)
    })
  }

  /** Runs a frame while gas is paused, or while a hook takes every step. */
  private runWatched(frame: CoreFrame): Promise<unknown> | undefined {
    const { inspectors, gasHold } = this.context
    if (gasHold.isOn) this.activationOf(frame)
    const held = gasHold.apply(frame)
    const isStepping = inspectors.stepWatchers > 0
    const interlude = isStepping ? inspectors.interlude(frame) : undefined
    if (interlude) return andThen(interlude, (data) => data && this.closeFrame(frame, data, true))
    const revertData = isStepping ? this.step(frame) : undefined
    if (revertData instanceof Promise) return revertData
    if (revertData) return this.closeFrame(frame, revertData, true)

    // The core holds the gas itself: stepping for it took five times as long as forge.
    if (held) frame.heldGas = held.gasLeft
    const exit = this.runCore(isStepping, true)
    if (held) {
      frame.heldGas = 0n
      frame.gasRefund = held.gasRefund
    }
    return typeof exit === 'number' ? this.answerExit(exit, isStepping) : exit
  }

  private runCore(isStepping: boolean, isHosted: boolean): number | Promise<void> {
    this.watch.update(isHosted)
    this.callbacks.isStepping = isStepping
    this.isInCore = true
    const exit = this.core.run(isStepping)
    this.isInCore = false
    return exit
  }

  private answerExit(exit: number, isStepping: boolean): undefined {
    const frame = this.core.frame!
    const kind = callKindOf(exit)
    if (kind) return this.send(frame, kind)
    switch (exit) {
      case Opcode.Stop:
        return this.closeFrame(frame, NO_BYTES, false)
      case Opcode.Return:
      case Opcode.Revert:
        return this.closeFrame(frame, frame.takeData(), exit === Opcode.Revert)
      case EXIT_REVERTED_BY_HOOK:
        return this.callbacks.revertData && this.closeFrame(frame, this.callbacks.revertData, true)
      case EXIT_RETURNED:
        return this.returnPlainly(frame)
      case EXIT_PAUSE:
        if (!isStepping) this.ticks = TICKS_BETWEEN_BEATS
        return undefined
      default: {
        const gasLeft = exit === HALT_OUT_OF_GAS ? 0n : frame.gasLeft
        return this.leaveFrame(frame, halt(HALT_REASONS[exit]!, frame.gasLimit, gasLeft))
      }
    }
  }

  private step(frame: CoreFrame): Uint8Array | Promise<void> | undefined {
    try {
      return this.callbacks.step(frame)
    } catch (error) {
      return loadingOf(error)
    }
  }

  private send(frame: CoreFrame, kind: CallKind): undefined {
    if (isAtDepthLimit(this.context, frame.depth)) {
      frame.resume(frame.childGas, NO_BYTES, false)
    } else {
      const message = messageFrom(frame, kind)
      const call = new MessageCall(kind, message, this.context.ledger)
      this.push(call, Phase.Start, this.core.running, this.callbacks.logCount)
      this.listeners.emitBefore(message)
    }
    return undefined
  }

  private closeFrame(frame: CoreFrame, returnValue: Uint8Array, isRevert: boolean): undefined {
    const result = resultOf(
      frame.gasLimit - frame.gasLeft,
      returnValue,
      isRevert ? REVERTED : undefined,
    )
    if (isRevert || !this.activationOf(frame).call.isCreation) return this.leaveFrame(frame, result)
    this.call.returnedCode = returnValue
    const { codeSize } = this.context.limits
    const deposit = depositCode(this.store, frame, result, codeSize, this.callbacks.hardfork)
    return this.leaveFrame(frame, deposit)
  }

  private returnPlainly(frame: CoreFrame): undefined {
    const top = this.top!
    const execResult = resultOf(frame.gasLimit - frame.gasLeft, frame.takeData())
    top.call.earnedRefund = frame.gasRefund
    top.ended = { createdAddress: undefined, execResult }
    this.core.running = 0
    this.store.commit()
    return this.conclude(top, execResult)
  }

  private leaveFrame(frame: CoreFrame, result: ExecResult): undefined {
    const top = this.activationOf(frame)
    top.call.earnedRefund = frame.gasRefund
    this.core.running = top.parent
    return this.conclude(top, result)
  }

  private conclude(top: Activation, result: ExecResult): undefined {
    top.result = result
    top.phase = Phase.End
    return undefined
  }

  private end(top: Activation): EVMResult {
    const { call } = top
    const execResult = top.result!
    if (execResult.exceptionError) {
      this.store.revert()
      if (this.callbacks.logCount > top.logCount) this.callbacks.takeLogs(top.logCount)
    } else {
      this.store.commit()
      // Only a user's precompile brings its logs in its result.
      if (execResult.logs && this.context.keepsLogs)
        for (const log of execResult.logs) this.callbacks.keepLog(log)
    }
    const createdAddress =
      call.createdAddress && this.store.localAccount(call.createdAddress).address
    const result = { createdAddress, execResult }
    this.listeners.emitAfter(result)
    return result
  }

  private resumeParent({ call }: Activation, result: ExecResult): void {
    const frame = this.core.frame!
    const hasSucceeded = result.exceptionError === undefined
    const hasOutput = hasSucceeded ? !call.isCreation : !isHalt(result.exceptionError)
    if (hasSucceeded && call.earnedRefund !== 0n) frame.gasRefund += call.earnedRefund
    const unusedGas = call.grantedGas - call.gasCharged(result)
    frame.resume(unusedGas, hasOutput ? result.returnValue : NO_BYTES, hasSucceeded)
    if (call.isCreation && hasSucceeded) frame.setResult(BigInt(call.createdAddress ?? 0))
  }
}
