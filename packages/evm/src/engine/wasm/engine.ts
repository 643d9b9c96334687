import { EVM, type EVMResult, type EVMRunCallOpts, type ExecResult, Message } from '@ethereumjs/evm'
import { type Address, NO_BYTES } from '../../bytes.ts'
import { followsDelegations, HARDFORKS, type Hardfork } from '../../hardfork.ts'
import type { CallKind } from '../../inspector.ts'
import { andThen, type MaybePromise } from '../../maybe-promise.ts'
import type { Account } from '../../state/account.ts'
import { Code } from '../../state/code.ts'
import { PRECOMPILE } from '../../state/protocol.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import { loadingOf, whenLoaded } from '../../world.ts'
import { Branches } from '../branches.ts'
import type { Engine, EngineContext } from '../engine.ts'
import { Feedback } from '../feedback.ts'
import type { OnMarker, Paths } from '../markers.ts'
import { kindOf, MessageCall } from '../message-call.ts'
import { callKindOf, Opcode } from '../opcodes.ts'
import { evmOptions } from '../options.ts'
import { halt, isHalt, REVERTED } from '../results.ts'
import { Callbacks } from './callbacks.ts'
import type { Core } from './core.ts'
import type { CoreFrame } from './frame.ts'
import { HALT_REASONS } from './halts.ts'
import { depositCode, messageFrom, messageOf, openAccount, transfer } from './messages.ts'
import { EXIT_PAUSE, EXIT_REVERTED_BY_HOOK, HALT_OUT_OF_GAS, MAX_CALL_DEPTH } from './protocol.ts'
import { Watch } from './watch.ts'

const TICKS_BETWEEN_BEATS = 1024

/** What is to be done next for a message. */
const Phase = { Start: 0, Run: 1, End: 2 } as const

/** A message that the host deals with. The object is used again for later ones at its place in the stack. */
class Activation {
  call!: MessageCall
  phase: number = Phase.Start
  /** The address of the innermost frame further out, or zero. */
  parent = 0
  result!: ExecResult
  /** Set once `afterMessage` has been emitted. */
  ended: EVMResult | undefined = undefined
  logCount = 0
}

function admitOnFork(call: MessageCall): ExecResult | Promise<void> | undefined {
  try {
    return call.admit()
  } catch (error) {
    return loadingOf(error)
  }
}

/**
 * An ethereumjs EVM whose bytecode and plain calls run in the WebAssembly core. It keeps its own
 * stack of the other messages, and is synchronous until something returns a promise.
 */
export class WasmEngine extends EVM implements Engine {
  readonly plainCalls: Watch
  private readonly core: Core
  private readonly context: EngineContext<StoreLedger>
  private readonly store: Store
  private readonly callbacks: Callbacks
  private readonly activations: Activation[] = []
  private knownFeedback: Feedback | undefined
  private knownBranches: Branches | undefined
  private height = 0
  private ticks = 0
  private isInCore = false

  constructor(context: EngineContext<StoreLedger>, hardfork: Hardfork) {
    super(evmOptions(context.ledger.store, hardfork, context.limits))
    this.context = context
    this.store = context.ledger.store
    this.plainCalls = new Watch(context, this.events)
    this.callbacks = new Callbacks(context, this.plainCalls)
    this.core = this.callbacks.core
  }

  get evm(): EVM {
    return this
  }

  get call(): MessageCall {
    return this.activations[this.height - 1]!.call
  }

  get frame(): CoreFrame | undefined {
    return this.core.frame
  }

  get feedback(): Feedback {
    this.knownFeedback ??= new Feedback(this.store.heap, this.core.exports, () =>
      this.core.discardCode(),
    )
    return this.knownFeedback
  }

  get branches(): Branches {
    this.knownBranches ??= new Branches(this.store.heap, this.core.exports, () =>
      this.core.discardCode(),
    )
    return this.knownBranches
  }

  watchMarkers(onMarker: OnMarker): Paths {
    const { core } = this
    this.callbacks.onMarker = onMarker
    core.exports.startCoverage()
    core.discardCode()
    return {
      get discoveries() {
        return core.exports.countDiscoveries()
      },
      forget: () => core.discardCode(),
    }
  }

  /** The stock interpreter's opcode tables are never used, and take a millisecond to build. */
  override getActiveOpcodes(): ReturnType<EVM['getActiveOpcodes']> {
    return new Map()
  }

  override async runCall(options: EVMRunCallOpts): Promise<EVMResult> {
    const message = options.message ?? new Message({ gasLimit: 0xffffffn, ...options })
    return this.run(new MessageCall(kindOf(message), message, this.context.ledger))
  }

  get pricedHardfork(): Hardfork {
    return HARDFORKS[this.core.exports.getPricedRevision()]!
  }

  priceAs(hardfork: Hardfork): void {
    this.core.exports.setPricedRevision(HARDFORKS.indexOf(hardfork))
  }

  refresh(hardfork = this.callbacks.hardfork): void {
    this.core.setHardforks(hardfork, this.context.firstHardfork ?? hardfork)
    this.callbacks.hardfork = hardfork
    const precompiles = [...this.precompiles.keys()].map((key): Address => `0x${key}`)
    this.store.assignTrait(PRECOMPILE, precompiles)
  }

  run(call: MessageCall): MaybePromise<EVMResult> {
    if (this.isInCore) throw new Error('a log or storage hook cannot make a call: use a cheatcode')
    const base = this.height
    if (base === 0 && call.isCreation) this.core.trimCode()
    const { checkpointCount } = this.store
    try {
      this.announce(call)
      const ended = this.advance(base)
      return ended instanceof Promise ? this.finishLater(ended, base, checkpointCount) : ended
    } catch (error) {
      throw this.unwind(error, base, checkpointCount)
    }
  }

  private async finishLater(
    wait: Promise<unknown>,
    base: number,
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

  private unwind(error: unknown, base: number, checkpointCount: number): unknown {
    this.height = base
    this.core.running = this.activations[base]!.parent
    this.isInCore = false
    this.store.unwind(checkpointCount)
    if (base === 0) this.callbacks.takeLogs(0)
    return error
  }

  /** Works until the message at `base` has ended, or until there is a promise to wait for. */
  private advance(base: number): EVMResult | Promise<unknown> {
    for (;;) {
      const top = this.activations[this.height - 1]!
      if (top.phase !== Phase.End) {
        const wait = top.phase === Phase.Run ? this.runFrame() : this.start(top)
        if (wait) return wait
        continue
      }
      top.ended ??= this.end(top)
      if (top.call.pending) return top.call.takePending()!
      const result = top.ended
      if (--this.height > base) {
        this.resumeParent(top, result.execResult)
        continue
      }
      result.execResult.gasRefund = result.execResult.exceptionError ? 0n : top.call.earnedRefund
      const leavesTransaction = base === 0 || top.call.isSandboxed || top.call.returnsLogs
      if (leavesTransaction && this.callbacks.logCount > 0) {
        result.execResult.logs = this.callbacks.takeLogs(top.logCount)
      }
      return result
    }
  }

  private push(call: MessageCall, phase: number, parent: number, logCount: number): Activation {
    if (this.height === this.activations.length) this.activations.push(new Activation())
    const top = this.activations[this.height++]!
    top.call = call
    top.phase = phase
    top.ended = undefined
    top.parent = parent
    top.logCount = logCount
    return top
  }

  private announce(call: MessageCall): void {
    this.push(call, Phase.Start, this.core.running, this.callbacks.logCount)
    this.events.emit('beforeMessage', call.message)
  }

  /** The message of the innermost frame. If the core has started it, the host takes it over now. */
  private activationOf(frame: CoreFrame): Activation {
    const kind = callKindOf(frame.plainOpcode)
    if (!kind) return this.activations[this.height - 1]!
    const call = new MessageCall(kind, messageOf(frame, kind), this.context.ledger)
    call.hasStarted = true
    frame.takeOver(call)
    this.store.checkpoint(frame.checkpoint)
    return this.push(call, Phase.Run, frame.parent, frame.logCount)
  }

  private start(top: Activation): Promise<unknown> | undefined {
    const { store } = this
    const { call } = top
    if (call.pending) return call.takePending()
    const { message } = call
    const refusal = this.context.ledger.loadsLazily ? admitOnFork(call) : call.admit()
    if (refusal instanceof Promise) return refusal
    call.hasStarted = true
    const isAnswered = typeof message.code === 'function'
    const creates = call.isCreation && !refusal && !isAnswered
    const account = message.to
      ? store.accountOf(message.to)
      : creates
        ? store.account(call.target)
        : undefined
    // A new address stays warm even if its creation fails.
    if (creates) store.warm(account!)
    store.checkpoint()
    if (refusal) return this.conclude(top, refusal)
    // forge answers cheatcodes before anything is touched.
    const failure =
      account &&
      !(call.isCheat && message.value === 0n) &&
      (creates
        ? openAccount(store, call, account, this.callbacks.hardfork)
        : transfer(store, message, account))
    if (failure) return this.conclude(top, failure)

    if (creates) return this.openFrame(top, account!, account!, Code.of(message.data))
    const source = isAnswered ? undefined : store.accountOf(message.codeAddress)
    if (source && !source.isPrecompile) {
      return this.openFrame(top, account!, source, this.codeOf(source))
    }
    if (source) message.code = this.getPrecompile(source.hex)
    message.isCompiled = true
    const result = this.runPrecompile(message.code as never, message.data, message.gasLimit)
    if (result instanceof Promise) return result.then((late) => this.conclude(top, late))
    return this.conclude(top, result)
  }

  private codeOf(account: Account): Code {
    const { store } = this
    const code = store.useCode(account)
    const isDelegated = code.delegate && followsDelegations(this.callbacks.hardfork)
    return isDelegated ? store.useCode(store.account(code.delegate)) : code
  }

  private openFrame(top: Activation, account: Account, source: Account, code: Code): undefined {
    if (code.isEmpty) return this.conclude(top, { executionGasUsed: 0n, returnValue: NO_BYTES })
    const { call } = top
    const data = call.isCreation ? NO_BYTES : call.message.data
    const caller = this.store.accountOf(call.message.caller)
    this.core.exports.openFrame(account.record, caller.record, data.length)
    this.core.frame!.fill(call, source, code, data, this.context.limits)
    top.phase = Phase.Run
    return undefined
  }

  private runFrame(): Promise<unknown> | undefined {
    const { core, callbacks } = this
    const frame = core.frame!
    const { inspectors, heartbeat, gasHold } = this.context
    if (++this.ticks > TICKS_BETWEEN_BEATS) {
      this.ticks = 0
      const beat = heartbeat?.()
      if (beat) return beat
    }
    if (frame.space !== this.store.view.space) {
      // A call that it made has selected another fork.
      const loading = whenLoaded(() => {
        frame.account = this.store.accountOf(frame.account.address)
      })
      if (loading) return loading
    }
    if (gasHold.isOn) this.activationOf(frame)
    const held = gasHold.apply(frame)
    const isStepping = inspectors.stepWatchers > 0
    const interlude = isStepping ? inspectors.interlude(frame) : undefined
    if (interlude) return andThen(interlude, (data) => data && this.closeFrame(frame, data, true))
    const revertData = isStepping ? this.step(frame) : undefined
    if (revertData instanceof Promise) return revertData
    if (revertData) return this.closeFrame(frame, revertData, true)

    this.plainCalls.update(isStepping || held !== undefined)
    callbacks.isStepping = isStepping
    // The core holds the gas itself: stepping for it took five times as long as forge.
    if (held) frame.heldGas = held.gasLeft
    this.isInCore = true
    const exit = core.run(isStepping)
    this.isInCore = false
    if (held) {
      frame.heldGas = 0n
      frame.gasRefund = held.gasRefund
    }
    return typeof exit === 'number' ? this.answerExit(core.frame!, exit, isStepping) : exit
  }

  private answerExit(frame: CoreFrame, exit: number, isStepping: boolean): undefined {
    const kind = callKindOf(exit)
    if (kind) return this.send(frame, kind)
    switch (exit) {
      case Opcode.Stop:
        return this.closeFrame(frame, NO_BYTES, false)
      case Opcode.Return:
      case Opcode.Revert:
        return this.closeFrame(frame, frame.takeData(), exit === Opcode.Revert)
      case EXIT_REVERTED_BY_HOOK:
        return this.closeFrame(frame, this.callbacks.revertData, true)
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
    if (frame.depth >= MAX_CALL_DEPTH) {
      frame.resume(frame.childGas, NO_BYTES, false)
    } else {
      const message = messageFrom(frame, kind)
      this.announce(new MessageCall(kind, message, this.context.ledger))
    }
    return undefined
  }

  private closeFrame(frame: CoreFrame, returnValue: Uint8Array, isRevert: boolean): undefined {
    const executionGasUsed = frame.gasLimit - frame.gasLeft
    const result = {
      executionGasUsed,
      returnValue,
      exceptionError: isRevert ? REVERTED : undefined,
    }
    if (isRevert || !this.activationOf(frame).call.isCreation) return this.leaveFrame(frame, result)
    this.call.returnedCode = returnValue
    const { codeSize } = this.context.limits
    const deposit = depositCode(this.store, frame, result, codeSize, this.callbacks.hardfork)
    return this.leaveFrame(frame, deposit)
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
    const { call, result: execResult } = top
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
    this.events.emit('afterMessage', result)
    return result
  }

  private resumeParent({ call }: Activation, result: ExecResult): void {
    const frame = this.core.frame!
    const hasSucceeded = result.exceptionError === undefined
    const hasOutput = !isHalt(result.exceptionError) && !(call.isCreation && hasSucceeded)
    if (hasSucceeded && call.earnedRefund !== 0n) frame.gasRefund += call.earnedRefund
    const unusedGas = call.grantedGas - call.gasCharged(result)
    frame.resume(unusedGas, hasOutput ? result.returnValue : NO_BYTES, hasSucceeded)
    if (call.isCreation && hasSucceeded) frame.setResult(BigInt(call.createdAddress ?? 0))
  }
}
