import { EVM, type EVMResult, type EVMRunCallOpts, type ExecResult, Message } from '@ethereumjs/evm'
import { NO_BYTES } from '../../bytes.ts'
import {
  FIRST_WASM_HARDFORK,
  followsDelegations,
  type Hardfork,
  isAtLeast,
} from '../../hardfork.ts'
import type { CallKind } from '../../inspector.ts'
import type { MaybePromise } from '../../maybe-promise.ts'
import type { Account } from '../../state/account.ts'
import { Code } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import type { StoreLedger } from '../../state/store-ledger.ts'
import { loadingOf, whenLoaded } from '../../world.ts'
import { Branches } from '../branches.ts'
import { type Engine, type EngineContext, MAX_CALL_DEPTH } from '../engine.ts'
import { Feedback } from '../feedback.ts'
import type { GasFigures } from '../gas-hold.ts'
import type { OnMarker, Paths } from '../markers.ts'
import { kindOf, MessageCall } from '../message-call.ts'
import { callKindOf, Opcode } from '../opcodes.ts'
import { readOperands } from '../operands.ts'
import { evmOptions, hardforkOf } from '../options.ts'
import { halt, isHalt, REVERTED } from '../results.ts'
import { Callbacks } from './callbacks.ts'
import { Core } from './core.ts'
import { CoreFrame } from './frame.ts'
import { HALT_REASONS } from './halts.ts'
import { depositCode, messageFrom, openAccount, transfer } from './messages.ts'
import { Heap } from './module.ts'
import { pricesOf } from './prices.ts'
import { EXIT_PAUSE, EXIT_REVERTED_BY_HOOK, FRAMES_START, HALT_OUT_OF_GAS } from './protocol.ts'

const TICKS_BETWEEN_BEATS = 1024
/** Growing the heap makes V8 throw away the optimized code of all that uses a typed array. */
const INITIAL_FRAME_SPACE = 1 << 23

/** What is to be done next for a message. */
const Phase = { Start: 0, Run: 1, End: 2 } as const

/** A message in progress. The object is used again for later messages at its place in the stack. */
class Activation {
  call!: MessageCall
  phase: number = Phase.Start
  /** Set once it has a frame of its own. */
  frame: CoreFrame | undefined = undefined
  /** The innermost frame further out. */
  parent: CoreFrame | undefined = undefined
  result!: ExecResult
  /** Set once `afterMessage` has been emitted. */
  ended: EVMResult | undefined = undefined
  logCount = 0
  readonly spareFrame: CoreFrame

  constructor(spareFrame: CoreFrame) {
    this.spareFrame = spareFrame
  }
}

function admitOnFork(call: MessageCall): ExecResult | Promise<void> | undefined {
  try {
    return call.admit()
  } catch (error) {
    return loadingOf(error)
  }
}

/**
 * An ethereumjs EVM whose bytecode runs in the WebAssembly core. It keeps its own stack of messages
 * and is synchronous until something returns a promise: awaiting every message costs 1.2 to 1.8 times.
 */
export class WasmEngine extends EVM implements Engine {
  private readonly core: Core
  private readonly context: EngineContext<StoreLedger>
  private readonly store: Store
  private readonly heap = new Heap(FRAMES_START + INITIAL_FRAME_SPACE)
  private readonly callbacks: Callbacks
  private readonly activations: Activation[] = []
  private knownFeedback: Feedback | undefined
  private knownBranches: Branches | undefined
  private onMarker: OnMarker | undefined
  private height = 0
  private ticks = 0
  private isInCore = false

  constructor(context: EngineContext<StoreLedger>, hardfork: Hardfork) {
    super(evmOptions(context.ledger.store, hardfork, context.limits))
    this.context = context
    this.store = context.ledger.store
    this.callbacks = new Callbacks(this.heap, context)
    this.core = new Core(this.heap, {
      ...this.callbacks.imports(),
      countMarker: (group: number, index: number) => this.onMarker?.(group >>> 0, index),
    })
  }

  get evm(): EVM {
    return this
  }

  get call(): MessageCall {
    return this.activations[this.height - 1]!.call
  }

  get frame(): CoreFrame | undefined {
    const top = this.height > 0 ? this.activations[this.height - 1] : undefined
    return top?.frame ?? top?.parent
  }

  get feedback(): Feedback {
    this.knownFeedback ??= new Feedback(this.heap, this.core.exports, () => this.core.discardCode())
    return this.knownFeedback
  }

  get branches(): Branches {
    this.knownBranches ??= new Branches(this.heap, this.core.exports, () => this.core.discardCode())
    return this.knownBranches
  }

  watchMarkers(onMarker: OnMarker): Paths {
    const { core } = this
    this.onMarker = onMarker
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

  refresh(): void {
    const hardfork = hardforkOf(this.common)
    if (!isAtLeast(hardfork, FIRST_WASM_HARDFORK)) {
      throw new RangeError(
        `the wasm engine starts at ${FIRST_WASM_HARDFORK}: run ${hardfork} with --engine reference`,
      )
    }
    this.core.hardfork = hardfork
    this.callbacks.hardfork = hardfork
    this.callbacks.prices = pricesOf(hardfork)
    for (const key of this.precompiles.keys()) this.store.localAccount(`0x${key}`)
    for (const account of this.store.accounts) {
      account.isPrecompile = this.precompiles.has(account.hex.slice(2))
    }
  }

  run(call: MessageCall): MaybePromise<EVMResult> {
    if (this.isInCore) throw new Error('a log or storage hook cannot make a call: use a cheatcode')
    const base = this.height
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
    this.isInCore = false
    this.store.unwind(checkpointCount)
    if (base === 0) this.callbacks.logs.length = 0
    return error
  }

  /** Works until the message at `base` has ended, or until there is a promise to wait for. */
  private advance(base: number): EVMResult | Promise<unknown> {
    for (;;) {
      const top = this.activations[this.height - 1]!
      if (top.phase !== Phase.End) {
        const wait = top.phase === Phase.Run ? this.runFrame(top) : this.start(top)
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
      const { logs } = this.callbacks
      const leavesTransaction = base === 0 || top.call.isSandboxed || top.call.returnsLogs
      if (logs.length > 0 && leavesTransaction) result.execResult.logs = logs.splice(top.logCount)
      return result
    }
  }

  private announce(call: MessageCall): void {
    const parent = this.frame
    if (this.height === this.activations.length) {
      this.activations.push(new Activation(new CoreFrame(this.heap, this.store)))
    }
    const top = this.activations[this.height++]!
    top.call = call
    top.phase = Phase.Start
    top.frame = undefined
    top.ended = undefined
    top.parent = parent
    top.logCount = this.callbacks.logs.length
    this.events.emit('beforeMessage', call.message)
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
      (creates ? openAccount(store, call, account) : transfer(store, message, account))
    if (failure) return this.conclude(top, failure)

    if (creates) return this.openFrame(top, account!, Code.of(message.data))
    const source = isAnswered ? undefined : store.accountOf(message.codeAddress)
    if (source && !source.isPrecompile) return this.openFrame(top, account!, this.codeOf(source))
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

  private openFrame(top: Activation, account: Account, code: Code): undefined {
    if (code === Code.EMPTY)
      return this.conclude(top, { executionGasUsed: 0n, returnValue: NO_BYTES })
    const { parent, spareFrame } = top
    spareFrame.open(
      top.call,
      account,
      code,
      parent?.end ?? FRAMES_START,
      this.context.limits,
      parent,
    )
    top.frame = spareFrame
    top.phase = Phase.Run
    return undefined
  }

  private runFrame(top: Activation): Promise<unknown> | undefined {
    const frame = top.frame!
    const { inspectors, heartbeat, gasHold } = this.context
    if (++this.ticks > TICKS_BETWEEN_BEATS) {
      this.ticks = 0
      const beat = heartbeat?.()
      if (beat) return beat
    }
    if (frame.account.space !== this.store.view.space) {
      // A call that it made has selected another fork.
      const loading = whenLoaded(() => {
        frame.account = this.store.accountOf(frame.account.address)
      })
      if (loading) return loading
    }
    const held = gasHold.apply(frame)
    const isStepping = inspectors.stepWatchers > 0
    const revertData = isStepping ? this.step(frame) : undefined
    if (revertData instanceof Promise) return revertData
    if (revertData) return this.closeFrame(top, revertData, true)

    this.callbacks.frame = frame
    this.isInCore = true
    const exit = held ? this.runHeld(frame, isStepping, held) : this.core.run(frame, isStepping)
    this.isInCore = false
    if (typeof exit !== 'number') return exit

    const kind = callKindOf(exit)
    if (kind) return this.send(frame, kind)
    switch (exit) {
      case Opcode.Stop:
        return this.closeFrame(top, NO_BYTES, false)
      case Opcode.Return:
      case Opcode.Revert:
        return this.closeFrame(top, frame.takeData(), exit === Opcode.Revert)
      case EXIT_REVERTED_BY_HOOK:
        return this.closeFrame(top, this.callbacks.revertData, true)
      case EXIT_PAUSE:
        if (!isStepping) this.ticks = TICKS_BETWEEN_BEATS
        return undefined
      default: {
        const gasLeft = exit === HALT_OUT_OF_GAS ? 0n : frame.gasLeft
        return this.conclude(top, halt(HALT_REASONS[exit]!, frame.gasLimit, gasLeft))
      }
    }
  }

  private step(frame: CoreFrame): Uint8Array | Promise<void> | undefined {
    const { ledger, inspectors } = this.context
    try {
      // Loading now spares the hooks from seeing the instruction twice.
      if (ledger.loadsLazily) readOperands(ledger, frame)
      return inspectors.step(frame)
    } catch (error) {
      return loadingOf(error)
    }
  }

  /** The core holds the gas itself: stepping for it took five times as long as forge. */
  private runHeld(
    frame: CoreFrame,
    isStepping: boolean,
    held: GasFigures,
  ): ReturnType<Core['run']> {
    frame.heldGas = held.gasLeft
    const exit = this.core.run(frame, isStepping)
    frame.heldGas = 0n
    frame.gasRefund = held.gasRefund
    return exit
  }

  private send(frame: CoreFrame, kind: CallKind): undefined {
    if (frame.depth >= MAX_CALL_DEPTH) {
      frame.resume(frame.childGas, NO_BYTES, false)
    } else {
      const message = messageFrom(frame, kind, this.callbacks.selected)
      this.announce(new MessageCall(kind, message, this.context.ledger))
    }
    return undefined
  }

  private closeFrame(top: Activation, returnValue: Uint8Array, isRevert: boolean): undefined {
    const frame = top.frame!
    const executionGasUsed = frame.gasLimit - frame.gasLeft
    const result = {
      executionGasUsed,
      returnValue,
      exceptionError: isRevert ? REVERTED : undefined,
    }
    if (isRevert || !top.call.isCreation) return this.conclude(top, result)
    const { codeSize } = this.context.limits
    return this.conclude(
      top,
      depositCode(this.store, frame, result, codeSize, this.callbacks.hardfork),
    )
  }

  private conclude(top: Activation, result: ExecResult): undefined {
    if (top.frame) top.call.earnedRefund = top.frame.gasRefund
    top.frame = undefined
    top.result = result
    top.phase = Phase.End
    return undefined
  }

  private end(top: Activation): EVMResult {
    const { call, result: execResult } = top
    if (execResult.exceptionError) {
      this.store.revert()
      if (this.callbacks.logs.length > top.logCount) this.callbacks.logs.length = top.logCount
    } else {
      this.store.commit()
      // Only a user's precompile brings its logs in its result.
      if (execResult.logs && this.context.keepsLogs)
        for (const log of execResult.logs) this.callbacks.logs.push(log)
    }
    const createdAddress =
      call.createdAddress && this.store.localAccount(call.createdAddress).address
    const result = { createdAddress, execResult }
    this.events.emit('afterMessage', result)
    return result
  }

  private resumeParent({ call, parent }: Activation, result: ExecResult): void {
    const frame = parent!
    const hasSucceeded = result.exceptionError === undefined
    const output = isHalt(result.exceptionError) ? NO_BYTES : result.returnValue
    const unusedGas = call.grantedGas - call.gasCharged(result)
    if (hasSucceeded && call.earnedRefund !== 0n) frame.refund += Number(call.earnedRefund)
    if (call.isCreation) {
      const created =
        hasSucceeded && call.createdAddress ? this.store.localAccount(call.createdAddress) : false
      frame.resume(unusedGas, hasSucceeded ? NO_BYTES : output, created)
    } else {
      frame.writeOutput(output)
      frame.resume(unusedGas, output, hasSucceeded)
    }
  }
}
