import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { send } from './node.ts'

/**
 * Stands between a client and a node on loopback. Set `tamper({ calls, replies, response })` to
 * change the replies in place, or to answer by itself and return true. The node passes for a live
 * one until the test deletes from `disguise`, which holds results by method.
 */
export async function startProxy(nodeUrl) {
  const disguise = { web3_clientVersion: 'Geth/v1.16.0', eth_accounts: [] }
  const proxy = { url: '', disguise, requests: [], tamper: undefined, stop: () => {} }
  const server = createServer(async (request, response) => {
    const body = await json(request)
    const calls = [body].flat()
    proxy.requests.push({ calls, path: request.url, headers: request.headers })
    const replies = [await send(nodeUrl, body)].flat()
    const result = proxy.disguise[calls[0].method]
    if (result) Object.assign(replies[0], { result })
    response.setHeader('content-type', 'application/json')
    if ((await proxy.tamper?.({ calls, replies, response })) === true) return
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  proxy.url = `http://127.0.0.1:${server.address().port}`
  proxy.stop = () => server.close().closeAllConnections()
  return proxy
}
