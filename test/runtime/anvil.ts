// A real anvil on loopback, and contracts that need no compiler.

import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { getCreateAddress, toBeHex } from 'ethers'
import { foundryBinary } from '../../bench/forge.ts'
import { send } from '../fork/node.ts'

export const AUTHOR = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'
export const STRANGER = '0x000000000000000000000000000000000000beef'
/** The first thing that AUTHOR deploys. */
export const BELL = getCreateAddress({ from: AUTHOR, nonce: 0 }).toLowerCase()
/** Deploys code that stores its calldata in slot 0, logs it as a topic, and returns the old value. */
export const BELL_CODE = '0x6f5f545f525f35805f555f5fa160205ff35f5260106010f3'

export const word = (value) => toBeHex(value, 32)
export const ring = (value) => ({ from: AUTHOR, to: BELL, data: word(value) })
/** A creation whose result is the word that `code` leaves on the stack. */
export const reading = (code) => `0x${code}5f5260205ff3`

export function requestsTo({ provider }) {
  return (method, ...params) => provider.request({ method, params })
}

export async function startAnvil(...flags) {
  const options = { stdio: ['ignore', 'pipe', 'inherit'] }
  const all = ['--host', '127.0.0.1', '--port', '0', ...flags]
  const anvil = spawn(foundryBinary('anvil'), all, options)
  const stop = () => anvil.kill()
  process.on('exit', stop)
  let url: string
  for await (const line of createInterface({ input: anvil.stdout })) {
    url = `http://${line.split('Listening on ')[1]}`
    if (line.includes('Listening on ')) break
  }
  anvil.stdout.resume()
  const post = async (method, ...params) => {
    const { result, error } = await send(url, { jsonrpc: '2.0', id: 1, method, params })
    if (error) throw Object.assign(new Error(), error)
    return result
  }
  const request = async (method, ...params) => {
    const result = await post(method, ...params)
    // anvil gives the hash before it has mined the transaction.
    while (method.startsWith('eth_send') && !(await request('eth_getTransactionReceipt', result)));
    return result
  }
  return { url, post, request, stop }
}
