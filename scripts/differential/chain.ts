// The chain that programs fork: a real anvil on loopback, with four blocks.

import { startAnvil } from '../../test/fork/node.ts'
import { encodeScript, type Names, SELECTORS } from './encode.ts'
import { ACCOUNTS, AUTHOR, type Step } from './program.ts'

export interface Chain {
  readonly url: string
  readonly names: Names
  stop(): void
}

export async function startChain(interpreter: string): Promise<Chain> {
  const { url, request, stop } = await startAnvil(['--timestamp', '2000000000'])
  const send = (fields: object): Promise<string> =>
    request('eth_sendTransaction', { from: AUTHOR, gas: '0x200000', ...fields })
  const run = (...steps: Step[]): Promise<string> =>
    send({ to: ACCOUNTS.remote, value: '0x5', data: SELECTORS[0] + encodeScript(steps, {}) })
  const mine = (number: number): Promise<void> => request('evm_mine', 2_000_000_000 + number)

  await send({ data: interpreter })
  await mine(1)
  await run({ op: 'sstore', key: 0, value: 10 }, { op: 'sstore', key: 1, value: 11 })
  await send({ to: ACCOUNTS.signer, value: '0x100000000000000' })
  await mine(2)
  const names = {
    interpreter,
    delegation: `0xef0100${ACCOUNTS.first.slice(2)}`,
    tx0: await run({ op: 'sstore', key: 0, value: 20 }, { op: 'log', key: 0, value: 0 }),
    tx1: await send({ to: ACCOUNTS.alice, value: '0x3' }),
    tx2: await run({ op: 'sload', key: 0 }, { op: 'sstore', key: 1, value: 0 }),
  }
  await mine(3)
  // For `--fork-url`, as no program names it.
  await mine(4)
  return { url, names, stop }
}
