import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { send } from './node.ts'

/**
 * Stands between a client and a node on loopback. Set `tamper({ calls, replies, response })` to
 * change the replies in place, or to answer by itself and return true.
 */
export async function startProxy(nodeUrl) {
  const proxy = { url: '', requests: [], tamper: undefined, stop: () => {} }
  const server = createServer(async (request, response) => {
    const body = await json(request)
    const calls = [body].flat()
    proxy.requests.push({ calls, path: request.url, headers: request.headers })
    const replies = [await send(nodeUrl, body)].flat()
    response.setHeader('content-type', 'application/json')
    if ((await proxy.tamper?.({ calls, replies, response })) === true) return
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  proxy.url = `http://127.0.0.1:${server.address().port}`
  proxy.stop = () => server.close().closeAllConnections()
  return proxy
}
