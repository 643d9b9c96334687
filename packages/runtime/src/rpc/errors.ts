import { type Hex, InputError, InvalidTransaction, type TransactionResult, toHex } from '#evm'
import { Explainer } from '../explain/explainer.ts'
import type { LocalNode } from '../local-node.ts'

/** geth's codes. viem would retry a request that failed with -32603, or with no code. */
export const ERROR_CODES = {
  reverted: 3,
  refused: -32000,
  unknownMethod: -32601,
  invalidParams: -32602,
} as const

/** An error as EIP-1193 describes it. Only a failed call has `data`. The provider gives it its stack. */
export class RpcError extends Error {
  override readonly name = 'RpcError'
  readonly code: number
  readonly data: Hex | undefined
  /** Of a transaction that has been mined though it failed. */
  declare transactionHash?: Hex

  constructor(code: number, message: string, details: { data?: Hex; cause?: unknown } = {}) {
    const { stackTraceLimit } = Error
    Reflect.set(Error, 'stackTraceLimit', 0)
    super(message, 'cause' in details ? { cause: details.cause } : undefined)
    Reflect.set(Error, 'stackTraceLimit', stackTraceLimit)
    this.code = code
    this.data = details.data
  }
}

export function revertError(node: LocalNode, result: TransactionResult): RpcError {
  if (result.reason === 'OutOfFunds') {
    return new RpcError(ERROR_CODES.refused, 'insufficient funds for the value that is sent')
  }
  const explain = (): string => node.describe(result)
  const message =
    node.dialect.describeFailure?.(result, node.decoder, explain) ??
    `execution reverted: ${explain()}`
  const error = new RpcError(ERROR_CODES.reverted, message, { data: toHex(result.output) })
  return Explainer.of(node).note(error, result)
}

/** What a user's handler or hook has thrown becomes the `cause`. */
export function toRpcError(error: unknown): RpcError {
  if (error instanceof RpcError) return error
  if (error instanceof InputError) return new RpcError(ERROR_CODES.invalidParams, error.message)
  if (error instanceof InvalidTransaction) return new RpcError(ERROR_CODES.refused, error.message)
  const message = error instanceof Error ? error.message : String(error)
  return new RpcError(ERROR_CODES.refused, message, { cause: error })
}
