import { EventEmitter } from 'node:events'
import { mismatch } from '#evm'
import { UnmetExpectation } from '../expectations.ts'
import type { LocalNode } from '../local-node.ts'
import { setLooseEnd } from '../loose-ends.ts'
import { noteOrigin } from '../origins.ts'
import type { Provider } from '../types.ts'
import { blockMethods } from './blocks.ts'
import { ERROR_CODES, RpcError, toRpcError } from './errors.ts'
import { executionMethods } from './execution.ts'
import { toJson } from './format.ts'
import { logMethods } from './logs.ts'
import { signingMethods } from './signing.ts'

export type Requests = Pick<Provider, 'request'>

export function createProvider(node: LocalNode): Requests {
  const methods = new Map(
    Object.entries({
      ...blockMethods(node),
      ...executionMethods(node),
      ...logMethods(node.history),
      ...signingMethods(node),
    }),
  )

  const request: Provider['request'] = async ({ method, params = [] }) => {
    try {
      const answer = methods.get(method)
      if (!answer)
        throw new RpcError(ERROR_CODES.unknownMethod, `the method ${method} does not exist`)
      if (!Array.isArray(params)) throw mismatch('params', 'an array', params)
      const result = await node.run(async () => toJson(await answer(...params)))
      noteOrigin(result, provider)
      return result
    } catch (error) {
      throw toRpcError(error)
    }
  }
  const provider = { request }
  return provider
}

/**
 * The provider for clients that are not ours. ethers turns every failure of `eth_call` into a
 * CALL_EXCEPTION, so an expectation that a call does not meet fails the test even if it is caught.
 */
export function forOtherClients(source: Requests): Provider {
  const request: Provider['request'] = (args) =>
    source.request(args).catch((error: RpcError) => {
      if (args.method === 'eth_call' && error.cause instanceof UnmetExpectation) {
        setLooseEnd(error, { error: error.cause })
      }
      throw error
    })
  // EIP-1193 asks for `on` and `removeListener`, though this provider has nothing to announce.
  return Object.assign(new EventEmitter(), { request })
}
