import type { Address } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { readRuns } from './broadcast-runs.ts'

const TYPES = [
  'enum BroadcastTxType { Call, Create, Create2 }',
  'struct BroadcastTxSummary { bytes32 txHash; BroadcastTxType txType; address contractAddress; uint64 blockNumber; bool success; }',
] as const
const ANY_TYPE = [0n, 1n, 2n]
const CREATIONS = [1n, 2n]

type Summary = SolidityValue<'BroadcastTxSummary', (typeof TYPES)[number]>

interface Search {
  readonly contractName: string
  readonly chainId: bigint
  readonly types: readonly bigint[]
}

/** For each run that has a matching transaction, those that were mined. Both go newest first. */
function search(settings: CheatSettings, { contractName, chainId, types }: Search): Summary[][] {
  return readRuns(settings.broadcastDirectory)
    .filter((run) => run.chainId === chainId)
    .sort((left, right) => Number(right.timestamp - left.timestamp))
    .map(({ transactions }) =>
      transactions.filter(
        (entry) => entry.contractName === contractName && types.includes(entry.txType),
      ),
    )
    .filter((matches) => matches.length > 0)
    .map((matches) =>
      matches
        .flatMap(({ txType, contractAddress, receipt }) =>
          receipt ? { txType, contractAddress, ...receipt } : [],
        )
        .sort((left, right) => Number(right.blockNumber - left.blockNumber)),
    )
}

function findAll(settings: CheatSettings, wanted: Search): Summary[] {
  return search(settings, wanted).flat()
}

function findLatest(settings: CheatSettings, wanted: Search): Summary {
  const [latestRun] = search(settings, wanted)
  if (!latestRun) throw new CheatError('No broadcasts found')
  if (latestRun[0]) return latestRun[0]
  throw new CheatError(`no deployment found for ${wanted.contractName} on chain ${wanted.chainId}`)
}

function findDeployment(settings: CheatSettings, contractName: string, chainId: bigint): Address {
  return findLatest(settings, { contractName, chainId, types: CREATIONS }).contractAddress
}

/** Reads what `forge script --broadcast` has recorded. As in forge, it needs no file permission. */
export const broadcastFiles = defineCheatcodes({
  name: 'broadcastFiles',
  address: VM_ADDRESS,
  isExternal: true,
  types: TYPES,
  cheats: (cheat) => [
    cheat(
      'getBroadcast(string contractName, uint64 chainId, BroadcastTxType txType) view returns (BroadcastTxSummary)',
      'Finds the latest recorded transaction of a type for a contract.',
      ({ settings }, [contractName, chainId, type]) =>
        findLatest(settings, { contractName, chainId, types: [type] }),
    ),
    cheat(
      'getBroadcasts(string contractName, uint64 chainId, BroadcastTxType txType) view returns (BroadcastTxSummary[])',
      'Lists the recorded transactions of a type for a contract, newest first.',
      ({ settings }, [contractName, chainId, type]) =>
        findAll(settings, { contractName, chainId, types: [type] }),
    ),
    cheat(
      'getBroadcasts(string contractName, uint64 chainId) view returns (BroadcastTxSummary[])',
      'Lists the recorded transactions for a contract, newest first.',
      ({ settings }, [contractName, chainId]) =>
        findAll(settings, { contractName, chainId, types: ANY_TYPE }),
    ),
    cheat(
      'getDeployment(string contractName) view returns (address deployedAddress)',
      'Finds the latest recorded deployment of a contract on the current chain.',
      ({ settings, block }, [name]) => findDeployment(settings, name, block.chainId),
    ),
    cheat(
      'getDeployment(string contractName, uint64 chainId) view returns (address deployedAddress)',
      'Finds the latest recorded deployment of a contract on a chain.',
      ({ settings }, [name, chainId]) => findDeployment(settings, name, chainId),
    ),
    cheat(
      'getDeployments(string contractName, uint64 chainId) view returns (address[] deployedAddresses)',
      'Lists the recorded deployments of a contract on a chain, newest first.',
      ({ settings }, [contractName, chainId]) => {
        const found = findAll(settings, { contractName, chainId, types: CREATIONS })
        return found.map(({ contractAddress }) => contractAddress)
      },
    ),
  ],
})
