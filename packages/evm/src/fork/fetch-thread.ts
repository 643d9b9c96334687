// The entry of the thread that answers `fetchBlocking`. It is built into a file of its own.

import { workerData } from 'node:worker_threads'
import type { FetchLine, FetchReply, FetchRequest } from './blocking-fetch.ts'
import { fetchText } from './queries.ts'
import { RemoteChains } from './remote-chain.ts'

const { port, signs }: FetchLine = workerData
const chains = new RemoteChains()

function giveSign(): void {
  Atomics.add(signs, 0, 1)
  Atomics.notify(signs, 0)
}

async function answer({ endpoint, block, query }: FetchRequest): Promise<FetchReply> {
  try {
    return { text: await fetchText(chains.at(endpoint), block, query) }
  } catch (error) {
    return { failure: (error as Error).message }
  }
}

port.on('message', async (request: FetchRequest) => {
  const timer = setInterval(giveSign, 1000)
  port.postMessage(await answer(request))
  clearInterval(timer)
  giveSign()
})
