// A real anvil on loopback, with a short history.

import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { Interface } from 'ethers'
import { foundryBinary } from '../../bench/forge.ts'

export const SUITE = join(import.meta.dirname, 'suite')
export const AUTHOR = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'
export const REGISTRY = '0x5fbdb2315678afecb367f032d93f642f64180aa3'

const VM = '0x7109709ecfa91a80626ff3989d68f67f5b1dd12d'

const word = (value) => value.toString(16).padStart(64, '0')

export async function send(url, body) {
  const headers = { 'content-type': 'application/json' }
  return (await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) })).json()
}

/** It mines only when asked to. */
export async function startAnvil(options) {
  const flags = ['--host', '127.0.0.1', '--port', '0', ...options, '--no-mining', '--order', 'fifo']
  const anvil = spawn(foundryBinary('anvil'), flags, { stdio: ['ignore', 'pipe', 'inherit'] })
  process.on('exit', () => anvil.kill())
  let url: string
  for await (const line of createInterface({ input: anvil.stdout })) {
    url = `http://${line.split('Listening on ')[1]}`
    if (line.includes('Listening on ')) break
  }
  anvil.stdout.resume()

  const request = async (method, ...params) => {
    const { result, error } = await send(url, { jsonrpc: '2.0', id: 1, method, params })
    if (error) throw new Error(`${method}: ${error.message}`)
    return result
  }
  return { url, request, stop: () => anvil.kill() }
}

/** The suite must have been built. */
export async function startNode() {
  const { url, request, stop } = await startAnvil(['--chain-id', '1234'])
  const artifact = JSON.parse(readFileSync(join(SUITE, 'out/Registry.sol/Registry.json'), 'utf8'))
  const submit = (fields) =>
    request('eth_sendTransaction', { from: AUTHOR, gas: '0x200000', ...fields })
  const set = (value, fields = {}) =>
    submit({
      to: REGISTRY,
      data: `0x${artifact.methodIdentifiers['set(uint256,uint256)']}${word(1)}${word(value)}`,
      ...fields,
    })
  const mine = (number) => request('evm_mine', 2_000_000_000 + number)

  const env = { NODE_URL: url, NODE_TOKEN: 'token-0123456789' }
  await submit({ data: artifact.bytecode.object })
  await mine(1)
  await set(10, { value: '0x5' })
  await mine(2)
  for (const value of [20, 21, 22]) env[`SETS_${value}`] = await set(value)
  await mine(3)
  // Block 4 has a transaction that tries a cheatcode, and one to fork at after it.
  const calls = new Interface(['function relay(address, bytes)', 'function setEnv(string, string)'])
  const cheat = calls.encodeFunctionData('setEnv', ['SET_BY_THE_CHAIN', 'yes'])
  const [, from] = await request('eth_accounts')
  const data = calls.encodeFunctionData('relay', [VM, cheat])
  env.PAST_THE_CAP = await submit({ from, to: REGISTRY, data, gas: '0x1000001' })
  env.AFTER_A_CHEAT = await submit({ from, to: from })
  await mine(4)
  return { url, env, request, stop }
}
