import { EventEmitter } from 'node:events'
import { andThen, mismatch } from '#evm'
import { UnmetExpectation } from '../expectations.ts'
import { isHookFailure } from '../explain/recorder.ts'
import { noteRejection } from '../explain/stacks.ts'
import type { LocalNode } from '../local-node.ts'
import { setLooseEnd } from '../loose-ends.ts'
import { noteOrigin } from '../origins.ts'
import type { Provider } from '../types.ts'
import { blockMethods } from './blocks.ts'
import { debugMethods, noteReceipt } from './debug.ts'
import { ERROR_CODES, Revert, RpcError, toRpcError } from './errors.ts'
import { executionMethods } from './execution.ts'
import { feeMethods } from './fees.ts'
import { filterMethods } from './filters.ts'
import { toJson } from './format.ts'
import { identityMethods } from './identity.ts'
import { miningMethods } from './mining.ts'
import { poolMethods } from './pool.ts'
import { rewindMethods } from './rewind.ts'
import { signingMethods } from './signing.ts'
import { stateMethods } from './state.ts'

export type Requests = Pick<Provider, 'request'>

const toAnswer = (result: unknown): unknown => (result instanceof Revert ? result : toJson(result))

export function createProvider(node: LocalNode): Requests & { events: EventEmitter } {
  const events = new EventEmitter()
  // A listener that throws must not fail the request that it hears of.
  const announce = (subscription: bigint, result: unknown): void => {
    const message = { type: 'eth_subscription', data: toJson({ subscription, result }) }
    void Promise.resolve().then(() => events.emit('message', message))
  }
  const methods = new Map(
    Object.entries({
      ...blockMethods(node),
      ...debugMethods(node),
      ...executionMethods(node),
      ...feeMethods(node),
      ...filterMethods(node, announce),
      ...miningMethods(node),
      ...poolMethods(node),
      ...rewindMethods(node),
      ...stateMethods(node),
      ...identityMethods(node),
      ...signingMethods(node),
    }),
  )

  const request: Provider['request'] = async ({ method, params = [] }) => {
    const answer = methods.get(method)
    if (!answer)
      throw new RpcError(ERROR_CODES.unknownMethod, `the method ${method} does not exist`)
    let result: unknown
    try {
      if (!Array.isArray(params)) throw mismatch('params', 'an array', params)
      result = await node.run(() => andThen(answer(...params), toAnswer))
    } catch (error) {
      throw toRpcError(error)
    }
    if (result instanceof Revert) {
      // Node keeps ten frames, and from any deeper place they would not reach the test's line.
      const error = Object.assign(new RpcError(ERROR_CODES.reverted, result.message), result.fields)
      noteRejection(error, result.run, params)
      throw error
    }
    if (method === 'eth_getTransactionReceipt') noteReceipt(node, result)
    noteOrigin(result, provider)
    return result
  }
  const provider = { request, events }
  return provider
}

/**
 * The provider for clients that are not ours. ethers turns every failure of `eth_call` into a
 * CALL_EXCEPTION, so an unmet expectation or a fault in a user's code fails the test even if it is caught.
 */
export function forOtherClients(source: ReturnType<typeof createProvider>): Provider {
  const { request: answer } = source
  const request: Provider['request'] = (args) => {
    const method = args?.method
    if (method !== 'eth_call' && method !== 'eth_estimateGas') return answer(args)
    return answer(args).catch((error: RpcError) => {
      const { cause } = error
      const isUnmet = method === 'eth_call' && cause instanceof UnmetExpectation
      if (isUnmet || isHookFailure(cause)) setLooseEnd(error, { error: cause })
      throw error
    })
  }
  return Object.assign(source.events, { request })
}
