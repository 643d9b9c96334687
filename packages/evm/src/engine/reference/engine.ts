import type { EVM, EVMResult, EVMRunCallOpts, ExecResult, Message } from '@ethereumjs/evm'
import type { Address as StockAddress } from '@ethereumjs/util'
import { NO_BYTES, ZERO_ADDRESS } from '../../bytes.ts'
import { whenLoaded } from '../../world.ts'
import type { Engine, EngineContext } from '../engine.ts'
import { kindOf, MessageCall } from '../message-call.ts'
import { StockFrame } from './frame.ts'
import { describeHalt } from './halts.ts'
import { type InstrumentedInterpreter, type InterpreterClass, instrument } from './interpreter.ts'
import type { EvmInternals, EvmMethods, Interpreter } from './stock.ts'

/** What differs between cheatvm's own state and a user's. */
export interface StateOwner {
  /** Comes before a message that no other message has made. */
  beginMessage(options: EVMRunCallOpts): void
  /** Comes after it, also when it has thrown. */
  endMessage(result: EVMResult | undefined): Promise<void>
  /** Takes over the self-destructions of a call that ran as a transaction of its own. */
  endIsolatedCall?(result: EVMResult): void
  /** Whether such a call may destroy what the transaction around it has created. */
  remembersCreations?(): boolean
}

/** A message in progress. */
interface Activation {
  /** Undefined until ethereumjs has made the message of a user's own `runCall`. */
  call: MessageCall | undefined
  /** Whether its nonce and funds are left to ethereumjs, as for a user's own `runCall`. */
  readonly isForeign: boolean
  frame: StockFrame | undefined
  /** What takes the place of its execution, if it was refused or is an answered creation. */
  standIn: (() => Promise<ExecResult> | ExecResult) | undefined
  hasCheckpoint: boolean
}

/** The stock interpreter. It wraps methods on the EVM instance, and leaves the classes alone. */
export class ReferenceEngine implements Engine {
  readonly evm: EVM
  private readonly internals: EvmInternals
  private readonly context: EngineContext
  private readonly owner: StateOwner
  private readonly stock: EvmMethods
  private readonly ownProperties: PropertyDescriptorMap
  private readonly activations: Activation[] = []
  private instrumented: object | undefined = undefined

  constructor(evm: EVM, context: EngineContext, owner: StateOwner) {
    this.evm = evm
    this.internals = evm as unknown as EvmInternals
    this.context = context
    this.owner = owner
    this.ownProperties = Object.getOwnPropertyDescriptors(evm)
    const wrappers = this.wrappers()
    const names = Object.keys(wrappers) as (keyof EvmMethods)[]
    const bound = names.map((name) => [name, this.internals[name].bind(evm)])
    this.stock = Object.fromEntries(bound)
    Object.assign(evm, wrappers)
    // The analyses of code that an interpreter class keeps hold the old hardfork's opcodes.
    evm.common.events.on('hardforkChanged', this.refresh)
  }

  get call(): MessageCall {
    return this.top.call!
  }

  get frame(): StockFrame | undefined {
    return this.activations.findLast(({ frame }) => frame)?.frame
  }

  readonly refresh = (): void => {
    this.instrumented = undefined
  }

  /** Takes the wrappers off. */
  release(): void {
    this.evm.common.events.off('hardforkChanged', this.refresh)
    for (const name of Object.keys(this.stock)) {
      const original = this.ownProperties[name]
      if (original) Object.defineProperty(this.evm, name, original)
      else Reflect.deleteProperty(this.evm, name)
    }
  }

  async run(call: MessageCall): Promise<EVMResult> {
    const { message } = call
    const outer = this.frame?.interpreter._result
    const destroyed = new Map(outer?.selfdestruct)
    const created = new Set(outer?.createdAddresses)
    Object.assign(message, { selfdestruct: destroyed, createdAddresses: created })
    // The interpreter reads this for values that the World then replaces.
    this.internals._tx ??= { gasPrice: 0n, origin: message.caller }
    const result = await this.runMessage({ message, skipNonceIncrement: true }, call)
    if (outer && !call.isSandboxed && !result.execResult.exceptionError) {
      for (const [address, beneficiary] of destroyed) outer.selfdestruct.set(address, beneficiary)
      if (!call.returnsLogs) outer.logs.push(...(result.execResult.logs ?? []))
      for (const address of created) outer.createdAddresses?.add(address)
    }
    return result
  }

  private get top(): Activation {
    return this.activations.at(-1)!
  }

  private wrappers(): EvmMethods {
    return {
      runCall: (options) => this.runCall(options),
      runInterpreter: (message, options) => this.runInterpreter(message, options),
      _emit: (topic, data) => this.emit(topic, data),
      _executeCall: (message) => this.execute(() => this.stock._executeCall(message)),
      _executeCreate: (message) => this.execute(() => this.stock._executeCreate(message)),
      _generateAddress: (message) => this.addressToCreate(message),
    }
  }

  private async runCall(options: EVMRunCallOpts): Promise<EVMResult> {
    const sender = this.activations.at(-1)?.frame?.interpreter as
      | InstrumentedInterpreter
      | undefined
    const { message } = options
    if (!sender?.outgoing || !message) return this.runMessage(options, undefined)

    const { ledger } = this.context
    message.value = sender.outgoing.value
    // ethereumjs hands over a view of the sender's memory, and hooks may keep the data.
    message.data = message.data.slice()
    const call = new MessageCall(sender.outgoing.kind, message, ledger)
    // `admit` raises the nonce again, of whoever the caller is by then.
    if (call.isCreation) {
      await ledger.attempt(() => ledger.setNonce(call.caller, ledger.nonce(call.caller) - 1n))
    }
    const result = await this.runMessage(options, call)
    // The call may have selected another fork, and the interpreter reads its own account next.
    if (ledger.forks && ledger.loadsLazily)
      await whenLoaded(() => ledger.nonce(this.frame!.address))
    result.execResult.executionGasUsed = call.gasCharged(result.execResult)
    // A cheatcode may have changed the sender's refund since the message took its copy.
    result.execResult.gasRefund = sender._runState.gasRefund + call.earnedRefund
    if (call.isCreation)
      result.createdAddress = ledger.stockAddress(call.createdAddress ?? ZERO_ADDRESS)
    return result
  }

  private async runMessage(
    options: EVMRunCallOpts,
    call: MessageCall | undefined,
  ): Promise<EVMResult> {
    const isOutermost = this.activations.length === 0
    if (isOutermost) this.owner.beginMessage(options)
    const activation: Activation = {
      call,
      isForeign: !call,
      frame: undefined,
      standIn: undefined,
      hasCheckpoint: false,
    }
    this.activations.push(activation)
    let result: EVMResult | undefined
    try {
      result = await this.stock.runCall(options)
      const { execResult } = result
      const { earnedRefund, message } = activation.call!
      const refund = execResult.exceptionError ? 0n : message.gasRefund + earnedRefund
      execResult.gasRefund = refund < 0n ? 0n : refund
      return result
    } catch (error) {
      // ethereumjs leaves the checkpoints of a message that throws open.
      if (activation.hasCheckpoint) {
        await this.evm.journal.revert()
        if (this.evm.common.isActivatedEIP(1153)) this.evm.transientStorage.revert()
      }
      throw error
    } finally {
      this.activations.pop()
      if (isOutermost) await this.owner.endMessage(result)
    }
  }

  private async emit(topic: string, data: unknown): Promise<void> {
    if (topic !== 'beforeMessage' && topic !== 'afterMessage') return this.stock._emit(topic, data)
    const { top } = this
    const { ledger } = this.context
    top.hasCheckpoint = false
    top.call ??= new MessageCall(kindOf(data as Message), data as Message, ledger)
    const { call } = top
    if (topic === 'beforeMessage' && top.isForeign && call.isCreation) {
      call.target = (
        await this.stock._generateAddress({ ...call.message, code: call.data } as Message)
      ).toString()
    }
    await this.stock._emit(topic, data)
    await call.takePending()
    if (call.isTransaction && this.activations.length > 1 && this.owner.endIsolatedCall) {
      if (topic === 'afterMessage') this.owner.endIsolatedCall(data as EVMResult)
      // Neither transaction is to know what the other has created and destroyed.
      call.message.selfdestruct?.clear()
      if (!this.owner.remembersCreations?.()) call.message.createdAddresses?.clear()
    }
    if (topic === 'afterMessage') return

    const answer = call.isCreation ? call.message.code : undefined
    const refusal = top.isForeign ? undefined : await ledger.attempt(() => call.admit())
    call.hasStarted = true
    if (refusal) top.standIn = () => refusal
    else if (typeof answer === 'function') top.standIn = answer as Activation['standIn']
  }

  private async addressToCreate(message: Message): Promise<StockAddress> {
    // ethereumjs warms what this returns, and the caller is warm already.
    if (this.top.standIn) return message.caller
    return this.context.ledger.stockAddress(this.call.target)
  }

  private async execute(run: () => Promise<EVMResult>): Promise<EVMResult> {
    const { top, call } = this
    top.hasCheckpoint = true
    if (top.standIn) return { execResult: await top.standIn() }
    const result = await run()
    const hasCollided = result.execResult.exceptionError?.error === 'create collision'
    // It has spent nothing, which shows if a hook gives back the gas that was left.
    if (hasCollided) result.execResult.gas = call.gasLimit
    else if (call.isCreation) call.createdAddress = call.target
    return result
  }

  private async runInterpreter(message: Message, options: unknown): Promise<ExecResult> {
    const top = this.activations.at(-1)
    const firstOpcode = ((message.code as Uint8Array | undefined) ?? NO_BYTES)[0]
    // `runCode` makes a frame with no message, which no hook is about.
    if (!top?.call || firstOpcode === undefined) return this.stock.runInterpreter(message, options)
    this.catchNextInterpreter(top, firstOpcode)
    const result = await this.stock.runInterpreter(message, options)
    const frame = top.frame!
    top.frame = undefined
    top.call.earnedRefund = frame.gasRefund
    if (top.call.isCreation && !result.exceptionError) top.call.returnedCode = result.returnValue
    describeHalt(result, frame, this.context.limits.memory)
    return result
  }

  /** ethereumjs shows its interpreter only to opcode handlers, so the first one to run hands it over. */
  private catchNextInterpreter(top: Activation, opcode: number): void {
    const opcodes = this.internals._opcodeMap
    const entry = opcodes[opcode]!
    opcodes[opcode] = {
      ...entry,
      opcodeInfo: { ...entry.opcodeInfo, dynamicGas: true },
      gasHandler: async (runState, gas, common) => {
        opcodes[opcode] = entry
        await this.adopt(top, runState.interpreter).beforeInstruction()
        return entry.opcodeInfo.dynamicGas ? entry.gasHandler(runState, gas, common) : gas
      },
    }
  }

  private adopt(top: Activation, stock: Interpreter): InstrumentedInterpreter {
    this.instrumented ??= instrument(stock.constructor as InterpreterClass, this.context)
      .prototype as object
    const interpreter: InstrumentedInterpreter = Object.setPrototypeOf(stock, this.instrumented)
    top.frame = new StockFrame(top.call!, interpreter, this.frame)
    interpreter.frame = top.frame
    return interpreter
  }
}
