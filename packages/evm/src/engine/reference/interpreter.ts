import type { Message } from '@ethereumjs/evm'
import { fromHex, toWordHex } from '../../bytes.ts'
import { isRecentBlock } from '../../environment.ts'
import type { CallKind } from '../../inspector.ts'
import { andThen, type MaybePromise } from '../../maybe-promise.ts'
import { whenLoaded } from '../../world.ts'
import { type EngineContext, isAtDepthLimit } from '../engine.ts'
import { callKindOf, Opcode } from '../opcodes.ts'
import { readOperands } from '../operands.ts'
import { Failure } from '../results.ts'
import { MAX_CALL_DEPTH } from '../wasm/protocol.ts'
import type { StockFrame } from './frame.ts'
import type { Interpreter, OpcodeEntry } from './stock.ts'

const STEPS_BETWEEN_BEATS = 4096

/** A message that an instruction is about to send. */
export interface Outgoing {
  readonly kind: CallKind
  readonly value: bigint
}

export interface InstrumentedInterpreter extends Interpreter {
  frame: StockFrame
  /** Set from the start of a CALL or CREATE until the engine has taken it. */
  outgoing: Outgoing | undefined
  beforeInstruction(): MaybePromise<void>
}

export type InterpreterClass = new () => Interpreter

/** The stock interpreter with hooks, limits and the World's block values. */
export function instrument(
  Stock: InterpreterClass,
  context: EngineContext,
): new () => InstrumentedInterpreter {
  const { ledger, inspectors, limits } = context
  // ethereumjs analyses code anew in every frame, which takes 3.7 ms for 30 KB.
  const analyses = new WeakMap<Uint8Array, unknown>()
  let steps = 0

  return class extends Stock {
    declare frame: StockFrame
    declare outgoing: Outgoing | undefined

    override runStep(entry?: OpcodeEntry): Promise<void> {
      const wait = this.beforeInstruction()
      return wait ? wait.then(() => super.runStep(entry)) : super.runStep(entry)
    }

    beforeInstruction(): MaybePromise<void> {
      const state = this._runState
      const interlude = inspectors.stepWatchers > 0 ? inspectors.interlude(this.frame) : undefined
      if (interlude) {
        return andThen(interlude, (data) => (data ? this.revert(data) : this.beforeInstruction()))
      }
      const { before } = this.frame
      before.programCounter = state.programCounter
      before.memoryWordCount = state.memoryWordCount
      before.memoryCost = state.highestMemCost
      const beat = ++steps % STEPS_BETWEEN_BEATS === 0 ? context.heartbeat?.() : undefined
      if (!beat && !ledger.loadsLazily) return this.runHooks()
      // The stock interpreter warms accounts and slots where it cannot wait for a fork.
      const ready = ledger.forks
        ? andThen(beat, () => whenLoaded(() => readOperands(ledger, this.frame)))
        : beat
      return andThen(ready, () =>
        this.needsLedger() ? ledger.attempt(() => this.readAndRunHooks()) : this.runHooks(),
      )
    }

    override useGas(amount: bigint, description?: unknown): void {
      const { frame } = this
      const hasGrown = this._runState.memoryWordCount !== frame.before.memoryWordCount
      if (hasGrown && frame.outerMemory + frame.memorySize > limits.memory) {
        throw new Failure('MemoryLimitOOG')
      }
      super.useGas(amount, description)
    }

    /** Cheatcodes can take a refund below zero, where ethereumjs would halt. */
    subRefund(amount: bigint): void {
      this._runState.gasRefund -= amount
    }

    override log(data: Uint8Array, topicCount: number, topics: Uint8Array[]): void {
      super.log(data, topicCount, topics)
      if (inspectors.logWatchers === 0) return
      const revertData = inspectors.log({ address: this.frame.address, topics, data })
      if (revertData) this.revert(revertData)
    }

    // Both leave out the value, or ethereumjs would check this contract's balance before any hook
    // could change the caller.
    override _baseCall(message: Message): Promise<bigint> {
      const { value } = message
      message.value = 0n
      return this.send(message.gasLimit, value, () => super._baseCall(message))
    }

    override create(
      gasLimit: bigint,
      value: bigint,
      code: Uint8Array,
      salt?: Uint8Array,
    ): Promise<bigint> {
      return this.send(gasLimit, value, () => super.create(gasLimit, 0n, code, salt))
    }

    override _getValidJumpDestinations(code: Uint8Array): unknown {
      if (!analyses.has(code)) analyses.set(code, super._getValidJumpDestinations(code))
      return analyses.get(code)
    }

    getTxOrigin(): bigint {
      return BigInt(ledger.transaction.origin)
    }

    getTxGasPrice(): bigint {
      return ledger.transaction.gasPrice
    }

    getBlockNumber(): bigint {
      return ledger.block.number
    }

    getBlockTimestamp(): bigint {
      return ledger.block.timestamp
    }

    getBlockCoinbase(): bigint {
      return BigInt(ledger.block.coinbase)
    }

    getBlockDifficulty(): bigint {
      return ledger.block.difficulty
    }

    getBlockPrevRandao(): bigint {
      return ledger.block.prevRandao
    }

    getBlockGasLimit(): bigint {
      return ledger.block.gasLimit
    }

    getBlockBaseFee(): bigint {
      return ledger.block.baseFee
    }

    getBlobBaseFee(): bigint {
      return ledger.block.blobBaseFee
    }

    getChainId(): bigint {
      return ledger.block.chainId
    }

    private needsLedger(): boolean {
      return inspectors.watchesStep(this.frame.opcode) || this.needsOperands()
    }

    private needsOperands(): boolean {
      const { opcode } = this.frame
      const isStorage = opcode === Opcode.SLoad || opcode === Opcode.SStore
      return (isStorage && inspectors.storageWatchers > 0) || opcode === Opcode.BlockHash
    }

    /** Once a user's `step` hook has run, it is too late to wait for an attached VM's state. */
    private readAndRunHooks(): void {
      if (this.needsOperands()) readOperands(ledger, this.frame)
      this.runHooks()
    }

    private runHooks(): void {
      const { frame } = this
      context.gasHold.apply(frame)
      const revertData = inspectors.watchesStep(frame.opcode) ? inspectors.step(frame) : undefined
      if (revertData) this.revert(revertData)
      frame.before.gasLeft = this._runState.gasLeft
      const { opcode } = frame
      if (opcode === Opcode.Call || opcode === Opcode.CallCode)
        frame.outputSize = Number(frame.peek(6))
      else if (opcode === Opcode.StaticCall || opcode === Opcode.DelegateCall)
        frame.outputSize = Number(frame.peek(5))
      else if (opcode === Opcode.BlockHash) this.offerBlockHash(frame.peek(0))
      else if (opcode === Opcode.BlobHash)
        this._env.blobVersionedHashes = ledger.transaction.blobHashes
      else if (opcode === Opcode.SelfBalance) ledger.warm(frame.address)
      else if (inspectors.storageWatchers > 0) this.announceAccess(opcode)
    }

    private offerBlockHash(number: bigint): void {
      if (!isRecentBlock(ledger.block, number)) return
      const hash = fromHex(toWordHex(ledger.blockHash(number)))
      this._runState.blockchain = { getBlock: async () => ({ hash: () => hash }) }
    }

    private announceAccess(opcode: number): void {
      const { frame } = this
      const isWrite = opcode === Opcode.SStore
      if ((!isWrite && opcode !== Opcode.SLoad) || frame.stackSize < (isWrite ? 2 : 1)) return
      const { address } = frame
      const slot = frame.peek(0)
      const newValue = isWrite ? frame.peek(1) : undefined
      inspectors.storage({ address, slot, value: ledger.storage(address, slot), newValue })
    }

    private liftDepthLimit(): void {
      const { common } = this
      const param = (name: string): bigint => common.param(name) * (name === 'stackLimit' ? 2n : 1n)
      this.common = Object.create(common, { param: { value: param } })
    }

    private async send(gas: bigint, value: bigint, run: () => Promise<bigint>): Promise<bigint> {
      this.outgoing = { kind: callKindOf(this.frame.opcode)!, value }
      this.frame.lentGas = gas
      const { depth } = this.frame
      if (depth >= MAX_CALL_DEPTH && !isAtDepthLimit(context, depth)) this.liftDepthLimit()
      const result = await run()
      this.frame.lentGas = 0n
      this.outgoing = undefined
      // ethereumjs reads its copy of the account again only after a success.
      this._env.contract =
        (await this._stateManager.getAccount(this._env.address)) ?? this._env.contract
      return result
    }
  }
}
