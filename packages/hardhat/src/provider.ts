import type { Runtime } from '#runtime'

type Provider = Runtime['provider']

/** An EIP-1193 provider that also takes `send(method, params)`. */
export interface EthereumProvider extends Provider {
  send(method: string, params?: unknown[]): ReturnType<Provider['request']>
  /** Makes every later request fail. */
  close(): Promise<void>
}

export function extendProvider(source: Provider): EthereumProvider {
  const answer = source.request
  let isClosed = false
  const request: Provider['request'] = (args) =>
    isClosed ? Promise.reject(new Error('The provider has been closed.')) : answer(args)
  return Object.assign(source, {
    request,
    send: (method: string, params?: unknown[]) => request({ method, params }),
    async close() {
      isClosed = true
    },
  })
}
