import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import pRetry from 'p-retry'
import { ForkError, PassingFault, RpcRefusal } from './errors.ts'
import { type Endpoint, HttpTransport } from './http-transport.ts'

const CONCURRENT_REQUESTS = 8
const LONGEST_PAUSE_MILLISECONDS = 60_000
/** Providers report rate limits and their own passing faults as JSON-RPC errors too. */
const PASSING_CODES = [429, -32005, -32007, -32012]
const PASSING_MESSAGE =
  /rate.?limit|(rate|limit) exceeded|too many requests|(request|credits) limit|try again|timed? ?out|header not found/i

interface RpcError {
  code?: unknown
  message?: unknown
  data?: { rate?: { backoff_seconds?: unknown } }
}

/** Some providers send an error with nothing around it. */
interface Reply extends RpcError {
  id?: unknown
  result?: unknown
  error?: RpcError
}

/** Infura asks for a pause in the error's data, and others in its message. */
function requestedPause({ message, data }: RpcError): number {
  const [, amount, unit] = /try again in (\d+) ?(m?s)/.exec(String(message)) ?? []
  return Number(data?.rate?.backoff_seconds ?? amount) * (unit === 'ms' ? 1 : 1000)
}

/** JSON-RPC, with retries. */
export class RpcClient {
  readonly endpoint: Endpoint
  private readonly transport: HttpTransport
  private readonly limit = pLimit(CONCURRENT_REQUESTS)
  private takesBatches = true

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint
    this.transport = new HttpTransport(endpoint)
  }

  get isServedByThisThread(): boolean {
    return this.transport.isServedByThisThread
  }

  async request(
    method: string,
    params: unknown,
    retries = this.endpoint.retries ?? 5,
  ): Promise<unknown> {
    try {
      return await pRetry((attempt) => this.exchange(method, params, attempt > retries), {
        retries,
        minTimeout: this.endpoint.backoffMilliseconds ?? 250,
        shouldRetry: ({ error }) => error instanceof PassingFault,
        onFailedAttempt: ({ error, retriesLeft }) =>
          error instanceof PassingFault && retriesLeft > 0
            ? sleep(Math.min(Math.max(error.pauseMilliseconds || 0, 0), LONGEST_PAUSE_MILLISECONDS))
            : undefined,
      })
    } catch (error) {
      if (!(error instanceof PassingFault)) throw error
      throw new ForkError(`${method} failed after ${retries + 1} tries: ${error.message}`)
    }
  }

  /** For a method that an endpoint need not have. Undefined if it fails in any way. */
  requestOptional(method: string, params: unknown, retries = 0): Promise<unknown> {
    return this.request(method, params, retries).catch(() => undefined)
  }

  /**
   * Calls several methods with the same parameters, as one batch. Endpoints refuse a batch in many
   * ways, so after any fault in one, each request goes alone.
   */
  async requestAll(methods: readonly string[], params: unknown): Promise<unknown[]> {
    if (this.takesBatches) {
      const calls = methods.map((method, id) => ({ jsonrpc: '2.0', id, method, params }))
      const { body } = await this.post(calls).catch(() => ({ body: undefined }))
      const replies = [body].flat() as (Reply | null | undefined)[]
      const results = calls.map(
        ({ id }) => replies.find((it) => it?.id === id && !it.error)?.result,
      )
      if (!results.includes(undefined)) return results
      this.takesBatches = false
    }
    return Promise.all(methods.map((method) => this.request(method, params)))
  }

  private post(payload: unknown): ReturnType<HttpTransport['post']> {
    return this.limit(() => this.transport.post(payload))
  }

  private async exchange(method: string, params: unknown, isLastTry: boolean): Promise<unknown> {
    const { status, body } = await this.post({ jsonrpc: '2.0', id: 0, method, params })
    const [reply] = [body].flat() as (Reply | null | undefined)[]
    const error = reply?.error ?? (typeof reply?.code === 'number' ? reply : undefined)
    const remedy = '. Check its URL and key'
    if (error?.code !== undefined || (error && status < 300)) {
      const code = Number(error.code)
      const reason = this.transport.redact(String(error.message ?? error))
      if (!isLastTry && (PASSING_CODES.includes(code) || PASSING_MESSAGE.test(reason)))
        throw new PassingFault(reason, requestedPause(error))
      throw new RpcRefusal(method, code, reason, status === 401 || status === 403 ? remedy : '')
    }
    if (status >= 300)
      throw new ForkError(
        `${method} failed: the RPC endpoint answered with HTTP ${status}${remedy}`,
      )
    if (reply?.id !== 0 || reply.result === undefined)
      throw new PassingFault('the reply holds no answer to it')
    return reply.result
  }
}
