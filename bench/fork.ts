// Requests and wall time on a fork beside forge, with 50 ms added to each request to a local anvil.

import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { SUITE, startNode } from '../test/fork/node.ts'
import { startProxy } from '../test/fork/proxy.ts'
import { median, type Tool, time } from './measure.ts'

const LATENCY_MILLISECONDS = 50
const FLAGS = [
  '-j',
  '1',
  '--match-contract',
  'CreationTest|SwitchingTest',
  '--no-match-test',
  'mustFail|latest',
]

export async function forkRows(
  tools: Record<'cheatvm' | 'forge', Tool>,
  pairs: number,
): Promise<Record<string, object>> {
  // The node is seeded with a contract of the suite.
  const test = tools.cheatvm(SUITE)
  await time({ ...test, args: test.args.with(1, 'build') })
  const node = await startNode()
  const proxy = await startProxy(node.url)
  proxy.tamper = () => sleep(LATENCY_MILLISECONDS)
  const samples = new Map<string, { seconds: number; requests: number; calls: number }[]>()
  // The first round only fills the compile caches.
  for (let round = 0; round <= pairs; round++) {
    for (const [name, tool] of Object.entries(tools)) {
      const home = mkdtempSync(join(tmpdir(), 'cheatvm-bench-'))
      const env = { ...node.env, NODE_URL: proxy.url, HOME: home, XDG_CACHE_HOME: home }
      for (const cache of ['cold', 'warm']) {
        proxy.requests.length = 0
        const seconds = await time({ ...tool(SUITE, ...FLAGS), env })
        const sample = {
          seconds,
          requests: proxy.requests.length,
          calls: proxy.requests.flatMap(({ calls }) => calls).length,
        }
        if (round > 0)
          samples.set(`${name}, ${cache}`, [...(samples.get(`${name}, ${cache}`) ?? []), sample])
      }
      rmSync(home, { recursive: true })
    }
  }
  proxy.stop()
  node.stop()
  const rows = [...samples].map(([name, runs]) => [
    name,
    {
      'HTTP requests': median(runs.map((run) => run.requests)),
      'JSON-RPC calls': median(runs.map((run) => run.calls)),
      seconds: Number(median(runs.map((run) => run.seconds)).toFixed(2)),
    },
  ])
  return Object.fromEntries(rows)
}
