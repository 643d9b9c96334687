import { type Hex, InputError, InvalidTransaction, type TransactionResult, toHex } from '#evm'
import type { Run } from '../explain/stacks.ts'
import type { LocalNode } from '../local-node.ts'

/** geth's codes. viem would retry a request that failed with -32603, or with no code. */
export const ERROR_CODES = {
  reverted: 3,
  refused: -32000,
  unknownMethod: -32601,
  invalidParams: -32602,
} as const

/** An error as EIP-1193 describes it. Only a failed call has `data`. */
export class RpcError extends Error {
  override readonly name = 'RpcError'
  readonly code: number
  data: Hex | undefined
  /** Of a transaction that has been mined though it failed. */
  declare transactionHash?: Hex

  constructor(code: number, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

/** What a method returns for a failed call, since the throws up to the provider would cost more than the call. */
export class Revert {
  readonly message: string
  readonly fields: Pick<RpcError, 'data' | 'transactionHash'>
  readonly run: Run

  constructor(node: LocalNode, result: TransactionResult, transactionHash?: Hex) {
    if (result.reason === 'OutOfFunds') {
      throw new RpcError(ERROR_CODES.refused, 'insufficient funds for the value that is sent')
    }
    this.message =
      node.dialect.describeFailure?.(result, node) ?? `execution reverted: ${node.describe(result)}`
    this.fields = { data: toHex(result.output), ...(transactionHash && { transactionHash }) }
    this.run = node.explainer.runOf(result)
  }
}

/** What a user's handler or hook has thrown becomes the `cause`. */
export function toRpcError(error: unknown): RpcError {
  if (error instanceof RpcError) return error
  if (error instanceof InputError) return new RpcError(ERROR_CODES.invalidParams, error.message)
  if (error instanceof InvalidTransaction) return new RpcError(ERROR_CODES.refused, error.message)
  const message = error instanceof Error ? error.message : String(error)
  return new RpcError(ERROR_CODES.refused, message, { cause: error })
}
