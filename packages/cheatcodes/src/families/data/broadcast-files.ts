import { existsSync, readdirSync } from 'node:fs'
import { join, sep } from 'node:path'
import { type Address, type Hex, ZERO_ADDRESS } from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { CheatSettings } from '../../settings.ts'
import type { SolidityValue } from '../../signature-types.ts'
import type { Run } from './broadcast-schema.ts'
import { attempt, readText } from './file-io.ts'
import { quote } from './rust-text.ts'

const TYPES = [
  'enum BroadcastTxType { Call, Create, Create2 }',
  'struct BroadcastTxSummary { bytes32 txHash; BroadcastTxType txType; address contractAddress; uint64 blockNumber; bool success; }',
] as const
const TRANSACTION_TYPES = ['CALL', 'CREATE', 'CREATE2']
const ANY_TYPE = [0n, 1n, 2n]
const CREATIONS = [1n, 2n]

type Summary = SolidityValue<'BroadcastTxSummary', (typeof TYPES)[number]>

interface Search {
  readonly contractName: string
  readonly chainId: bigint
  readonly types: readonly bigint[]
}

async function readRuns({ broadcastDirectory }: CheatSettings): Promise<Run[]> {
  if (!existsSync(broadcastDirectory)) {
    throw new CheatError(
      'broadcast dir does not exist, ensure the contract name and/or chain_id is correct',
    )
  }
  const { parseRuns } = await import('./broadcast-schema.ts')
  return attempt(undefined, () => readdirSync(broadcastDirectory, { recursive: true }) as string[])
    .filter((file) => file.endsWith('.json') && !file.includes('-latest'))
    .sort()
    .flatMap((file) => {
      const path = join(broadcastDirectory, file)
      const isMultichain = file.split(sep).includes('multi')
      return parseRuns(readText(path), isMultichain, `failed to parse json file: ${quote(path)}`)
    })
}

/** For each run that has a matching transaction, those that were mined. Both go newest first. */
async function search(
  settings: CheatSettings,
  { contractName, chainId, types }: Search,
): Promise<Summary[][]> {
  const runs = (await readRuns(settings)).filter(({ chain }) => chain === chainId)
  runs.sort((left, right) => Number(right.timestamp - left.timestamp))
  return runs.flatMap(({ transactions, receipts }) => {
    const matches = transactions
      .map((entry) => ({
        ...entry,
        txType: BigInt(TRANSACTION_TYPES.indexOf(entry.transactionType)),
      }))
      .filter((entry) => entry.contractName === contractName && types.includes(entry.txType))
    const summaries = matches.flatMap(({ hash, txType, contractAddress }): Summary[] => {
      const receipt = receipts.find(({ transactionHash }) => transactionHash === hash)
      if (!receipt) return []
      return [
        {
          txHash: receipt.transactionHash as Hex,
          txType,
          contractAddress: (contractAddress ?? ZERO_ADDRESS) as Address,
          blockNumber: receipt.blockNumber ?? 0n,
          success: receipt.status !== 0n,
        },
      ]
    })
    summaries.sort((left, right) => Number(right.blockNumber - left.blockNumber))
    return matches.length > 0 ? [summaries] : []
  })
}

async function findAll(settings: CheatSettings, wanted: Search): Promise<Summary[]> {
  return (await search(settings, wanted)).flat()
}

async function findLatest(settings: CheatSettings, wanted: Search): Promise<Summary> {
  const [latestRun] = await search(settings, wanted)
  if (!latestRun) throw new CheatError('No broadcasts found')
  if (latestRun[0]) return latestRun[0]
  throw new CheatError(`no deployment found for ${wanted.contractName} on chain ${wanted.chainId}`)
}

async function findDeployment(
  settings: CheatSettings,
  contractName: string,
  chainId: bigint,
): Promise<Address> {
  return (await findLatest(settings, { contractName, chainId, types: CREATIONS })).contractAddress
}

/** Reads what `forge script --broadcast` has recorded. As in forge, it needs no file permission. */
export const broadcastFiles = defineCheatcodes({
  name: 'broadcastFiles',
  address: VM_ADDRESS,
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
      async ({ settings }, [contractName, chainId]) => {
        const found = await findAll(settings, { contractName, chainId, types: CREATIONS })
        return found.map(({ contractAddress }) => contractAddress)
      },
    ),
  ],
})
