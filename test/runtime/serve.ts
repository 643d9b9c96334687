import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

/** Serves a provider over HTTP, on loopback. */
export async function serve(provider) {
  const answer = ({ id, method, params }) =>
    provider.request({ method, params }).then(
      (result) => ({ jsonrpc: '2.0', id, result }),
      ({ code, message }) => ({ jsonrpc: '2.0', id, error: { code, message } }),
    )
  const server = createServer(async (request, response) => {
    const body = await json(request)
    const replies = await Promise.all([body].flat().map(answer))
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server
}
