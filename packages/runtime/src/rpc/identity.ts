// What the node and its chain are called.

import { randomBytes } from 'node:crypto'
import { fromHex, keccak256, readBoolean, readData, readQuantity, whenLoaded } from '#evm'
import { useCheat } from '../cheats.ts'
import type { LocalNode } from '../local-node.ts'
import { forBothNodes, type Methods } from './method.ts'

const CLIENT = 'cheatvm'

export function identityMethods(node: LocalNode): Methods {
  const { chain, history } = node
  const { block } = chain.world
  const instanceId = randomBytes(32)

  function metadata(): object {
    const { remote, latestNumber } = history
    return {
      clientVersion: CLIENT,
      chainId: Number(block.chainId),
      instanceId,
      latestBlockNumber: Number(latestNumber),
      latestBlockHash: history.hashOf(latestNumber),
      forkedNetwork: remote && {
        chainId: Number(remote.block.chainId),
        forkBlockNumber: Number(remote.number),
        forkBlockHash: history.hashOf(remote.number),
      },
    }
  }

  return {
    eth_chainId: () => block.chainId,
    net_version: () => String(block.chainId),
    net_listening: () => true,
    web3_clientVersion: () => CLIENT,
    web3_sha3: (data) => keccak256(fromHex(readData(data, 'the data'))),
    eth_syncing: () => false,
    eth_coinbase: () => block.coinbase,
    ...forBothNodes({
      metadata: () => whenLoaded(metadata),
      // There is no log to turn on or off.
      setLoggingEnabled: (isOn) => void readBoolean(isOn, 'the setting'),
      setChainId: (chainId) => useCheat(node, 'chainId', [readQuantity(chainId, 'the chain id')]),
    }),
  }
}
