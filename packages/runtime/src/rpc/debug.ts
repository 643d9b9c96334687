import {
  objectOf,
  oneOf,
  optional,
  readBoolean,
  readTransactionFields,
  type TransactionResult,
} from '#evm'
import { traceCallFrames } from '../explain/call-frames.ts'
import { findRun, forgetRecent, noteRecent } from '../explain/stacks.ts'
import { traceInstructions } from '../explain/struct-logs.ts'
import type { LocalNode } from '../local-node.ts'
import type { CallTrace } from '../types.ts'
import { minedWith, readMoment } from './block-tag.ts'
import type { Methods } from './method.ts'
import { overriding } from './overrides.ts'

const flag = optional(readBoolean)

const readOptions = objectOf({
  tracer: optional(oneOf('callTracer')),
  tracerConfig: optional(objectOf({ onlyTopCall: flag, withLog: flag })),
  disableStack: flag,
  disableStorage: flag,
  disableMemory: flag,
  disableReturnData: flag,
  enableMemory: flag,
  enableReturnData: flag,
})

/** A transaction that has waited in the pool fails in its receipt, of which a client makes an error. */
export function noteReceipt(node: LocalNode, answer: unknown): void {
  const { status, transactionHash } = Object(answer)
  const mined = status === '0x0' && node.history.transaction(transactionHash)
  if (mined) noteRecent(transactionHash, node.explainer.runOf(mined.result))
  // After a snapshot is restored, the same transaction may succeed.
  else forgetRecent(transactionHash)
}

/** `runtime.trace`. */
export function traceOf(node: LocalNode, subject: string | object): Promise<CallTrace> {
  const { hash, transactionHash } = Object(subject)
  const given = transactionHash ?? hash ?? subject
  const result =
    subject instanceof Error || given === subject ? findRun(subject)?.result : undefined
  return node.run(() => node.explainer.trace(result ?? minedWith(node.history, given).result))
}

/** geth's tracing methods. */
export function debugMethods(node: LocalNode): Methods {
  const trace = (result: TransactionResult, given: unknown): unknown => {
    const { tracer, tracerConfig = {}, ...options } = readOptions(given ?? {}, 'the options')
    options.enableMemory ??= options.disableMemory === false
    options.enableReturnData ??= options.disableReturnData === false
    return node.explainer.revisit(result, (transaction) =>
      tracer ? traceCallFrames(transaction, tracerConfig) : traceInstructions(transaction, options),
    )
  }
  return {
    debug_traceTransaction: (hash, options) => trace(minedWith(node.history, hash).result, options),
    async debug_traceCall(value, tag, options) {
      const request = readTransactionFields(value, 'transaction')
      const { stateOverrides, blockOverrides } = Object(options)
      const moment = await readMoment(node.history, tag)
      return node.executor.undoing(() =>
        node.at(moment, () =>
          overriding(node, stateOverrides, blockOverrides, async () =>
            trace(await node.trials.call(request), options),
          ),
        ),
      )
    },
  }
}
