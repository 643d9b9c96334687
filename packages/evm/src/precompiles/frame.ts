import { type EVMResult, type ExecResult, Message, type Log as StockLog } from '@ethereumjs/evm'
import { fromHex, NO_BYTES } from '../bytes.ts'
import type { Engine, EngineContext } from '../engine/engine.ts'
import { isAtDepthLimit } from '../engine/engine.ts'
import { MessageCall } from '../engine/message-call.ts'
import { halt, outcomeOf, refusal, resultOfAnswer } from '../engine/results.ts'
import type { Answer, FailureReason, Log, Outcome } from '../inspector.ts'
import type { PrecompileCall, PrecompileFrame } from '../machine.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'

export class NativeFrame implements PrecompileFrame {
  gasLeft: bigint
  private readonly engine: Engine
  private readonly context: EngineContext
  private readonly own: MessageCall
  private readonly logs: StockLog[] = []
  private gasRefund = 0n
  /** Once it is set, what the precompile goes on to do counts for nothing. */
  private ending: ExecResult | undefined = undefined

  constructor(engine: Engine, context: EngineContext, call: MessageCall) {
    this.engine = engine
    this.context = context
    this.own = call
    this.gasLeft = call.gasLimit
  }

  get hasEnded(): boolean {
    return this.ending !== undefined
  }

  useGas(amount: bigint): void {
    if (amount > this.gasLeft) this.halt('PrecompileOOG')
    else this.gasLeft -= amount
  }

  checkWrite(): void {
    if (this.own.isStatic) this.halt('StateChangeDuringStaticCall')
  }

  log({ topics, data }: Omit<Log, 'address'>): void {
    this.checkWrite()
    if (this.ending) return
    const address = this.own.target
    this.logs.push([fromHex(address), [...topics], data])
    const output = this.context.inspectors.log({ address, topics, data })
    if (output) this.ending = this.conclude({ status: 'revert', output })
  }

  call({ target, data = NO_BYTES, value = 0n, ...rest }: PrecompileCall): MaybePromise<Outcome> {
    const { own, engine } = this
    const { ledger } = this.context
    if (value > 0n && (own.isStatic || rest.isStatic)) this.halt('CallNotAllowedInsideStatic')
    const most = this.gasLeft - this.gasLeft / 64n
    const message = new Message({
      caller: ledger.stockAddress(own.target),
      to: ledger.stockAddress(target),
      data,
      value,
      gasLimit: rest.gasLimit !== undefined && rest.gasLimit < most ? rest.gasLimit : most,
      depth: own.depth + 1,
      isStatic: own.isStatic || rest.isStatic,
    })
    const call = new MessageCall(rest.isStatic ? 'staticcall' : 'call', message, ledger)
    if (this.ending || isAtDepthLimit(this.context, own.depth))
      return outcomeOf(call, { execResult: refusal('CallTooDeep') })
    call.isSandboxed = own.isSandboxed
    call.returnsLogs = true
    ledger.warm(target)
    return andThen(
      ledger.handOver(() => engine.run(call)),
      (result) => this.settle(call, result),
    )
  }

  conclude(answer: Answer): ExecResult {
    if (this.ending) return this.ending
    const { own, gasRefund, logs } = this
    const gasUsed = own.gasLimit - this.gasLeft
    const result = resultOfAnswer(own, { ...answer, gasUsed, gasRefund })
    return answer.status === 'success' ? { ...result, logs } : result
  }

  private settle(call: MessageCall, result: EVMResult): Outcome {
    const { execResult } = result
    this.useGas(call.gasCharged(execResult))
    if (!execResult.exceptionError) {
      this.gasRefund += call.earnedRefund
      for (const log of execResult.logs ?? []) this.logs.push(log)
    }
    return outcomeOf(call, result)
  }

  private halt(reason: FailureReason): void {
    this.ending ??= halt(reason, this.own.gasLimit)
  }
}
