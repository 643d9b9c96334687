import { Buffer } from 'node:buffer'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import type { Dispatcher } from 'undici'
import { credentialsOf } from './credentials.ts'
import { ForkError, PassingFault } from './errors.ts'

/** Shorter parts of a URL, such as `v2`, are no keys, and hiding them would garble messages. */
const SHORTEST_SECRET = 6
/** The two forms that forge takes for `http://`: `localhost:8545` and an IP address with a port. */
const BARE_HOST = /^(localhost|[\d.]+|\[[\da-f:.]+\]):\d+(\/|$)/i
/** From an endpoint that has never answered, these mean a wrong URL or a node that is down. */
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|CERT|SSL|bad port|Proxy response \(4/

const ACCEPTED_CONNECTIONS = 'net.server.socket'

export interface Endpoint {
  readonly url: string
  /** Each as `Name: value`. */
  readonly headers?: readonly string[]
  readonly retries?: number
  /** The pause before the first retry. It doubles each time. */
  readonly backoffMilliseconds?: number
  readonly timeoutMilliseconds?: number
  /** Where `HTTP_PROXY`, `HTTPS_PROXY` and `NO_PROXY` are looked up. */
  readonly environmentVariables?: ReadonlyMap<string, string>
}

function parseUrl(text: string, what: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url
  throw new ForkError(`${what} must be an http:// or https:// URL`)
}

function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80))
}

/** The header gives either seconds or a date. */
function requestedPause(retryAfter: string): number {
  return /^[\d.]+$/.test(retryAfter)
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter) - Date.now()
}

function hideWord(text: string, word: string): string {
  return text.replaceAll(word, (_, at: number) =>
    /\w/.test(text.charAt(at - 1) + text.charAt(at + word.length)) ? word : '<hidden>',
  )
}

function rootCause(error: Error): NodeJS.ErrnoException {
  return error.cause instanceof Error ? rootCause(error.cause) : error
}

/** Posts JSON to an endpoint. Its errors never repeat the URL or the headers, which may hold keys. */
export class HttpTransport {
  /** Whether the endpoint or its proxy is a server of this thread. The first request shows it. */
  isServedByThisThread = false
  private readonly url: URL
  private readonly headers: [string, string][] = [['content-type', 'application/json']]
  private readonly timeoutMilliseconds: number
  private readonly proxy: string
  private readonly noProxy: string
  private readonly secrets: string[]
  private readonly credentials: string[]
  private dispatcher: Dispatcher | undefined = undefined
  private hasAnswered = false

  constructor({ headers = [], timeoutMilliseconds, environmentVariables, ...endpoint }: Endpoint) {
    const text = endpoint.url.trim()
    const url = parseUrl(BARE_HOST.test(text) ? `http://${text}` : text, 'an RPC endpoint')
    this.url = url
    this.credentials = credentialsOf(url.href)
    this.timeoutMilliseconds = timeoutMilliseconds || 45_000
    for (const header of headers) {
      const [, name, value] = /^\s*([\w-]+)\s*:\s*([ -~]*)$/.exec(header) ?? []
      if (!name || value === undefined) throw new ForkError('an RPC header must read "Name: value"')
      this.headers.push([name, value])
    }
    const parts = [url.hostname, url.username, url.password, ...url.pathname.split('/')]
    // `fetch` refuses a URL with a password in it.
    if (url.username || url.password) {
      const login = decodeURIComponent(`${url.username}:${url.password}`)
      this.headers.push(['authorization', `Basic ${Buffer.from(login).toString('base64')}`])
      Object.assign(url, { username: '', password: '' })
    }
    const headerWords = this.headers.slice(1).flatMap(([, value]) => value.split(' '))
    this.secrets = [...parts, ...url.searchParams.values(), ...headerWords].filter(
      (part) => part.length >= SHORTEST_SECRET,
    )
    const variable = (name: string): string =>
      environmentVariables?.get(name.toLowerCase()) || environmentVariables?.get(name) || ''
    const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'
    const proxy = variable(name)
    this.proxy = proxy && parseUrl(proxy.includes('://') ? proxy : `http://${proxy}`, name).href
    this.noProxy = variable('NO_PROXY')
  }

  /** The body is undefined if an HTTP error comes with one that is not JSON. */
  async post(payload: unknown): Promise<{ status: number; body: unknown }> {
    const { status, retryAfter, text } = await this.send(JSON.stringify(payload))
    this.hasAnswered = true
    if (status === 429 || status === 408 || status >= 500) {
      throw new PassingFault(`HTTP ${status}`, requestedPause(retryAfter))
    }
    try {
      return { status, body: JSON.parse(text) }
    } catch {
      if (status >= 300) return { status, body: undefined }
      throw new PassingFault('the reply is cut short or is not JSON')
    }
  }

  /** For what the endpoint says, which may quote the request. */
  redact(text: string): string {
    const hidden = this.secrets.reduce((rest, secret) => rest.replaceAll(secret, '<hidden>'), text)
    return this.credentials.reduce(hideWord, hidden)
  }

  private async send(body: string): Promise<{ status: number; retryAfter: string; text: string }> {
    const { EnvHttpProxyAgent, fetch } = await import('undici')
    const { url, headers, proxy, noProxy, timeoutMilliseconds } = this
    // Proxies tend to refuse a tunnel to any port but 443, so plain HTTP goes without one.
    const routes = { httpProxy: proxy, httpsProxy: proxy, noProxy, proxyTunnel: false }
    this.dispatcher ??= new EnvHttpProxyAgent(routes)
    const { dispatcher } = this
    const noteConnection = (message: unknown): void => {
      const { localPort } = (message as { socket: Socket }).socket
      const ports = [url, ...(proxy ? [new URL(proxy)] : [])].map(portOf)
      this.isServedByThisThread ||= ports.includes(localPort as number)
    }
    if (!this.hasAnswered) subscribe(ACCEPTED_CONNECTIONS, noteConnection)
    try {
      const signal = AbortSignal.timeout(timeoutMilliseconds)
      const response = await fetch(url, { method: 'POST', headers, body, signal, dispatcher })
      const retryAfter = response.headers.get('retry-after') ?? ''
      return { status: response.status, retryAfter, text: await response.text() }
    } catch (error) {
      const { name, code, message } = rootCause(error as Error)
      if (name === 'TimeoutError')
        throw new PassingFault(`no reply within ${timeoutMilliseconds / 1000} s`)
      const cause = this.redact(code && !/^UND_/.test(code) ? code : message)
      const fault = `the connection failed (${cause})`
      if (this.hasAnswered || !UNREACHABLE.test(cause)) throw new PassingFault(fault)
      const remedy = `Check its URL${proxy && ' and the proxy'}, and that the node is running`
      throw new ForkError(`cannot reach the RPC endpoint: ${fault}. ${remedy}`)
    } finally {
      unsubscribe(ACCEPTED_CONNECTIONS, noteConnection)
    }
  }
}
