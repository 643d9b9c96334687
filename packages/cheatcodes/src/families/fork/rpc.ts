import { type Hex, type Machine, type RemoteChain, RpcRefusal, replies, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { encodeInferred } from '../data/documents/inferred-values.ts'
import { parseJson } from '../data/documents/json-parser.ts'
import { remoteChainAt } from './endpoints.ts'

const ETH_GET_LOGS =
  'struct EthGetLogs { address emitter; bytes32[] topics; bytes data; bytes32 blockHash; uint64 blockNumber; bytes32 transactionHash; uint64 transactionIndex; uint256 logIndex; bool removed; }'
const MAX_BLOCK_NUMBER = 2n ** 64n - 1n

function activeChain({ forks }: Machine, complaint = 'no active fork URL found'): RemoteChain {
  if (forks?.activeId === undefined) throw new CheatError(complaint)
  return forks.remoteOf(forks.activeId).chain
}

/** A node's refusal is the answer that the test asked for, so it may expect it as a revert. */
async function request(
  chain: RemoteChain,
  method: string,
  params: unknown,
  prefix: string,
): Promise<unknown> {
  try {
    return await chain.client.request(method, params)
  } catch (error) {
    if (!(error instanceof RpcRefusal)) throw error
    throw new CheatError(
      `${prefix}: server returned an error response: error code ${error.code}: ${error.reason}`,
    )
  }
}

function send(chain: RemoteChain, method: string, params: string): Promise<unknown> {
  // Our own parser has forge's wording for what is wrong with it.
  parseJson(params)
  return request(chain, method, JSON.parse(params), JSON.stringify(method))
}

async function call(
  chain: RemoteChain,
  method: string,
  params: string,
  settings: CheatSettings,
): Promise<Hex> {
  const result = await send(chain, method, params)
  const digits = typeof result === 'string' ? /^0x([\da-f]*)$/i.exec(result)?.[1] : undefined
  if (digits === undefined) return encodeInferred([parseJson(JSON.stringify(result))], settings)
  return `0x${digits.length % 2 === 0 ? '' : '0'}${digits.toLowerCase()}`
}

function logOf(entry: unknown): SolidityValue<'EthGetLogs', typeof ETH_GET_LOGS> {
  const method = 'eth_getLogs'
  const log = replies.object(method, entry)
  const number = (field: string): bigint => replies.quantity(method, log[field] ?? '0x0')
  const hash = (field: string): Hex => replies.bytes(method, log[field] ?? `0x${'00'.repeat(32)}`)
  return {
    emitter: replies.address(method, log.address),
    topics: replies.list(method, log.topics).map((topic) => replies.bytes(method, topic)),
    data: replies.bytes(method, log.data),
    blockHash: hash('blockHash'),
    blockNumber: number('blockNumber'),
    transactionHash: hash('transactionHash'),
    transactionIndex: number('transactionIndex'),
    logIndex: number('logIndex'),
    removed: log.removed === true,
  }
}

export const rpc = defineCheatcodes({
  name: 'rpc',
  address: VM_ADDRESS,
  isExternal: true,
  types: [ETH_GET_LOGS],
  cheats: (cheat) => [
    cheat(
      'rpc(string method, string params) returns (bytes data)',
      "Sends a JSON-RPC request to the active fork's endpoint. Hex comes back as bytes, the rest ABI-encoded.",
      ({ evm, settings }, [method, params]) => call(activeChain(evm), method, params, settings),
    ),
    cheat(
      'rpc(string urlOrAlias, string method, string params) returns (bytes data)',
      'Sends a JSON-RPC request to an endpoint. Hex comes back as bytes, the rest ABI-encoded.',
      ({ settings }, [url, method, params]) =>
        call(remoteChainAt(settings, url), method, params, settings),
    ),
    cheat(
      'rpcJson(string method, string params) returns (string result)',
      "Sends a JSON-RPC request to the active fork's endpoint, and gives the result as JSON.",
      async ({ evm }, [method, params]) =>
        JSON.stringify(await send(activeChain(evm), method, params)),
    ),
    cheat(
      'rpcJson(string urlOrAlias, string method, string params) returns (string result)',
      'Sends a JSON-RPC request to an endpoint, and gives the result as JSON.',
      async ({ settings }, [url, method, params]) =>
        JSON.stringify(await send(remoteChainAt(settings, url), method, params)),
    ),
    cheat(
      'eth_getLogs(uint256 fromBlock, uint256 toBlock, address target, bytes32[] topics) view returns (EthGetLogs[] logs)',
      "Fetches a contract's logs from the active fork's endpoint.",
      async ({ evm }, [from, to, address, topics]) => {
        if (from > MAX_BLOCK_NUMBER || to > MAX_BLOCK_NUMBER) {
          throw new CheatError('blocks in block range must be less than 2^64')
        }
        if (topics.length > 4) throw new CheatError('topics array must contain at most 4 elements')
        const filter = {
          fromBlock: replies.toQuantity(from),
          toBlock: replies.toQuantity(to),
          address,
          topics,
        }
        const logs = await request(activeChain(evm), 'eth_getLogs', [filter], 'failed to get logs')
        return replies.list('eth_getLogs', logs).map(logOf)
      },
    ),
    cheat(
      'getRawBlockHeader(uint256 blockNumber) view returns (bytes rlpHeader)',
      "Fetches a block's header from the active fork's endpoint, RLP-encoded.",
      async ({ evm }, [number]) => {
        const chain = activeChain(evm, 'no active fork')
        if (number > MAX_BLOCK_NUMBER) throw new CheatError('block number must be less than 2^64')
        const header = await chain.header(number)
        if (!header) throw new CheatError(`block ${number} not found`)
        return toHex(replies.encodeHeader(header))
      },
    ),
  ],
})
