import {
  InputError,
  mismatch,
  objectOf,
  optional,
  type Reader,
  readHash,
  readTransactionFields,
  type TransactionResult,
} from '#evm'
import { traceCallFrames } from '../explain/call-frames.ts'
import type { CallTrace, Traceable } from '../explain/call-trace.ts'
import { Explainer } from '../explain/explainer.ts'
import { findRun, forgetRecent, noteRecent } from '../explain/stacks.ts'
import { traceInstructions } from '../explain/struct-logs.ts'
import type { LocalNode } from '../local-node.ts'
import { readMoment } from './block-tag.ts'
import type { Methods } from './method.ts'
import { override } from './overrides.ts'

const flag = optional<boolean>((value, name) => {
  if (typeof value === 'boolean') return value
  throw mismatch(name, 'true or false', value)
})

const readTracer: Reader<'callTracer'> = (value, name) => {
  if (value === 'callTracer') return value
  throw mismatch(name, '"callTracer", or left out for the list of instructions', value)
}

const readOptions = objectOf({
  tracer: optional(readTracer),
  tracerConfig: optional(objectOf({ onlyTopCall: flag, withLog: flag })),
  disableStack: flag,
  disableStorage: flag,
  disableMemory: flag,
  disableReturnData: flag,
  enableMemory: flag,
  enableReturnData: flag,
})

function resultOf({ history }: LocalNode, value: unknown): TransactionResult {
  const hash = readHash(value, 'the hash')
  const mined = history.transaction(hash)
  if (mined) return mined.result
  throw new InputError(`this runtime has mined no transaction with the hash ${hash}`)
}

/** A transaction that has waited in the pool fails in its receipt, of which a client makes an error. */
export function noteReceipt(node: LocalNode, answer: unknown): void {
  const { status, transactionHash } = Object(answer)
  const mined = status === '0x0' && node.history.transaction(transactionHash)
  if (mined) noteRecent(transactionHash, Explainer.of(node).runOf(mined.result))
  // After a snapshot is restored, the same transaction may succeed.
  else forgetRecent(transactionHash)
}

/** `runtime.trace`. */
export function traceOf(node: LocalNode, subject: Traceable): Promise<CallTrace> {
  const { hash, transactionHash } = Object(subject)
  const given = transactionHash ?? hash ?? subject
  const result = typeof given === 'object' ? findRun(given)?.result : undefined
  return node.run(() => Explainer.of(node).trace(result ?? resultOf(node, given)))
}

/** geth's tracing methods. */
export function debugMethods(node: LocalNode): Methods {
  const trace = (result: TransactionResult, given: unknown): unknown => {
    const { tracer, tracerConfig = {}, ...options } = readOptions(given ?? {}, 'the options')
    options.enableMemory ??= options.disableMemory === false
    options.enableReturnData ??= options.disableReturnData === false
    return Explainer.of(node).revisit(result, (transaction) =>
      tracer ? traceCallFrames(transaction, tracerConfig) : traceInstructions(transaction, options),
    )
  }
  return {
    debug_traceTransaction: (hash, options) => trace(resultOf(node, hash), options),
    async debug_traceCall(value, tag, options) {
      const request = readTransactionFields(value, 'transaction')
      const { stateOverrides, blockOverrides } = Object(options)
      const moment = await readMoment(node.history, tag)
      return node.executor.undoing(() =>
        node.at(moment, async () => {
          await override(node.chain, stateOverrides, blockOverrides)
          return trace(await node.trials.call(request), options)
        }),
      )
    },
  }
}
