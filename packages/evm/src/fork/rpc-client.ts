import { Buffer } from 'node:buffer'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import pRetry from 'p-retry'
import { ForkError, RpcRefusal } from './errors.ts'

const CONCURRENT_REQUESTS = 8
const LONGEST_PAUSE_MILLISECONDS = 60_000
/** Shorter parts of a URL, such as `v2`, are no keys, and hiding them would garble messages. */
const SHORTEST_SECRET = 6
/** Providers report rate limits and their own passing faults as JSON-RPC errors too. */
const PASSING_ERROR =
  /rate.?limit|too many requests|limit exceeded|try again|timed? ?out|header not found/i

export interface Endpoint {
  readonly url: string
  /** Each as `Name: value`. */
  readonly headers?: readonly string[]
  readonly retries?: number
  /** The pause before the first retry. It doubles each time. */
  readonly backoffMilliseconds?: number
  readonly timeoutMilliseconds?: number
}

export interface RpcRequest {
  readonly method: string
  readonly params: unknown
}

interface Reply {
  id?: unknown
  result?: unknown
  error?: { code?: unknown; message?: unknown }
}

/** A fault that another try may not meet. */
class PassingFault extends Error {
  readonly pauseMilliseconds: number

  constructor(message: string, pauseMilliseconds = 0) {
    super(message)
    this.pauseMilliseconds = pauseMilliseconds
  }
}

/** The header gives either seconds or a date. */
function requestedPause({ headers }: Response): number {
  const value = headers.get('retry-after') ?? ''
  const milliseconds = /^[\d.]+$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - Date.now()
  return Math.min(milliseconds || 0, LONGEST_PAUSE_MILLISECONDS)
}

/** JSON-RPC over HTTP. Its errors never repeat the URL or the headers, which may hold keys. */
export class RpcClient {
  private readonly endpoint: Endpoint
  private readonly url: URL
  private readonly headers: [string, string][] = [['content-type', 'application/json']]
  private readonly secrets: string[]
  private readonly limit = pLimit(CONCURRENT_REQUESTS)
  private takesBatches = true

  constructor(endpoint: Endpoint) {
    const url = URL.canParse(endpoint.url) ? new URL(endpoint.url) : undefined
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new ForkError('an RPC endpoint must be an http:// or https:// URL')
    }
    this.endpoint = endpoint
    this.url = url
    for (const header of endpoint.headers ?? []) {
      const [, name, value] = /^\s*([\w-]+)\s*:\s*([ -~]*)$/.exec(header) ?? []
      if (!name || value === undefined) throw new ForkError('an RPC header must read "Name: value"')
      this.headers.push([name, value])
    }
    const parts = [
      url.username,
      url.password,
      ...url.pathname.split('/'),
      ...url.searchParams.values(),
    ]
    // `fetch` refuses a URL with a password in it.
    if (url.username || url.password) {
      const login = decodeURIComponent(`${url.username}:${url.password}`)
      this.headers.push(['authorization', `Basic ${Buffer.from(login).toString('base64')}`])
      Object.assign(url, { username: '', password: '' })
    }
    const headerWords = this.headers.slice(1).flatMap(([, value]) => value.split(' '))
    this.secrets = [url.hostname, ...parts, ...headerWords].filter(
      (part) => part.length >= SHORTEST_SECRET,
    )
  }

  async request(method: string, params: unknown): Promise<unknown> {
    const [result] = await this.requestAll([{ method, params }])
    if (result instanceof RpcRefusal) throw result
    return result
  }

  /** Sends requests as one batch. A JSON-RPC error takes the place of its result. */
  async requestAll(requests: readonly RpcRequest[]): Promise<unknown[]> {
    if (requests.length > 1 && !this.takesBatches) {
      return (await Promise.all(requests.map((request) => this.requestAll([request])))).flat()
    }
    const { retries = 5, backoffMilliseconds = 250 } = this.endpoint
    let tries = 0
    try {
      const results = await pRetry(
        () => this.limit(() => this.exchange(requests, ++tries > retries)),
        {
          retries,
          minTimeout: backoffMilliseconds,
          shouldRetry: ({ error }) => error instanceof PassingFault,
          onFailedAttempt: ({ error, retriesLeft }) =>
            error instanceof PassingFault && retriesLeft > 0
              ? sleep(error.pauseMilliseconds)
              : undefined,
        },
      )
      return results ?? (await this.requestAll(requests))
    } catch (error) {
      if (!(error instanceof PassingFault)) throw error
      throw new ForkError(
        `${methodsOf(requests)} failed after ${tries} tries: ${this.redact(error.message)}`,
      )
    }
  }

  /** Undefined if the endpoint turns out to take no batches. */
  private async exchange(
    requests: readonly RpcRequest[],
    isLastTry: boolean,
  ): Promise<unknown[] | undefined> {
    const calls = requests.map((request, id) => ({ jsonrpc: '2.0', id, ...request }))
    const isBatch = calls.length > 1
    const { status, body } = await this.post(isBatch ? calls : calls[0])
    const replies = [body].flat() as (Reply | null | undefined)[]
    const passing = replies.find((reply) => PASSING_ERROR.test(String(reply?.error?.message)))
    if (passing && !isLastTry) throw new PassingFault(String(passing.error?.message))
    if (isBatch && !Array.isArray(body)) {
      this.takesBatches = false
      return undefined
    }
    return calls.map(({ id, method }) => {
      // Replies to a batch may come in any order. An error about the whole request has no id.
      const reply = replies.find(
        (candidate) => candidate?.id === id || (!isBatch && candidate?.error),
      )
      if (reply?.error) {
        return new RpcRefusal(
          method,
          Number(reply.error.code),
          this.redact(String(reply.error.message)),
        )
      }
      if (status >= 300) {
        throw new ForkError(
          `${method} failed: the RPC endpoint answered with HTTP ${status}. Check its URL and key`,
        )
      }
      if (reply?.result === undefined) throw new PassingFault('the reply holds no answer to it')
      return reply.result
    })
  }

  private async post(payload: unknown): Promise<{ status: number; body: unknown }> {
    const { timeoutMilliseconds = 45_000 } = this.endpoint
    let response: Response
    let text: string
    try {
      const signal = AbortSignal.timeout(timeoutMilliseconds)
      response = await fetch(this.url, {
        method: 'POST',
        headers: this.headers,
        body: JSON.stringify(payload),
        signal,
      })
      text = await response.text()
    } catch (error) {
      const { name, message, cause } = error as Error & { cause?: NodeJS.ErrnoException }
      if (name === 'TimeoutError')
        throw new PassingFault(`no reply within ${timeoutMilliseconds / 1000} s`)
      throw new PassingFault(`the connection failed (${cause?.code ?? cause?.message ?? message})`)
    }
    const { status } = response
    if (status === 429 || status === 408 || status >= 500) {
      throw new PassingFault(`HTTP ${status}`, requestedPause(response))
    }
    try {
      return { status, body: JSON.parse(text) }
    } catch {
      if (status >= 300) return { status, body: undefined }
      throw new PassingFault('the reply is cut short or is not JSON')
    }
  }

  private redact(text: string): string {
    return this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '<hidden>'), text)
  }
}

function methodsOf(requests: readonly RpcRequest[]): string {
  return requests.map(({ method }) => method).join(', ')
}
