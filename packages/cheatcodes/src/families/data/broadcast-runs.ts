import { existsSync, readdirSync } from 'node:fs'
import { join, sep } from 'node:path'
import { type Address, type Hex, ZERO_ADDRESS } from '#evm'
import { parseAbiType } from '../../abi/types.ts'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { parseJsonObject } from './documents/json-parser.ts'
import type { JsonValue } from './documents/json-value.ts'
import { jsonAs } from './documents/typed-values.ts'
import { attempt, readText } from './file-io.ts'
import { unlessRefused } from './refusal.ts'

const TRANSACTION_TYPES = ['CALL', 'CREATE', 'CREATE2']

interface Receipt {
  readonly txHash: Hex
  readonly blockNumber: bigint
  readonly success: boolean
}

interface Transaction {
  readonly contractName: string | undefined
  readonly contractAddress: Address
  /** A `BroadcastTxType`. */
  readonly txType: bigint
  readonly receipt: Receipt | undefined
}

/** The parts that cheatcodes read of what one script did on one chain. */
export interface Run {
  readonly chainId: bigint
  readonly timestamp: bigint
  readonly transactions: readonly Transaction[]
}

function missing(name: string): never {
  throw new CheatError(`missing field \`${name}\``)
}

function field<Type extends string>(
  object: JsonValue,
  name: string,
  type: Type,
): SolidityValue<Type> | undefined {
  const value = (object instanceof Map && object.get(name)) || undefined
  if (value === undefined) return undefined
  return jsonAs(value, parseAbiType({ type })) as SolidityValue<Type>
}

function list(object: JsonValue, name: string): JsonValue[] {
  const value = object instanceof Map ? object.get(name) : undefined
  return Array.isArray(value) ? value : missing(name)
}

function toReceipt(json: JsonValue): Receipt {
  return {
    txHash: field(json, 'transactionHash', 'bytes32') ?? missing('transactionHash'),
    blockNumber: field(json, 'blockNumber', 'uint64') ?? 0n,
    success: field(json, 'status', 'uint64') !== 0n,
  }
}

function toTransaction(json: JsonValue, receipts: readonly Receipt[]): Transaction {
  const hash = field(json, 'hash', 'bytes32')
  const type = field(json, 'transactionType', 'string') ?? missing('transactionType')
  return {
    contractName: field(json, 'contractName', 'string'),
    contractAddress: field(json, 'contractAddress', 'address') ?? ZERO_ADDRESS,
    txType: BigInt(TRANSACTION_TYPES.indexOf(type)),
    receipt: receipts.find(({ txHash }) => txHash === hash),
  }
}

function toRun(json: JsonValue): Run {
  const receipts = list(json, 'receipts').map(toReceipt)
  return {
    chainId: field(json, 'chain', 'uint64') ?? missing('chain'),
    timestamp: field(json, 'timestamp', 'uint128') ?? missing('timestamp'),
    transactions: list(json, 'transactions').map((entry) => toTransaction(entry, receipts)),
  }
}

/** As in forge, a file among the multichain runs may hold other data. */
function readFile(path: string, isMultichain: boolean): Run[] {
  const text = readText(path)
  try {
    const json = parseJsonObject(text)
    if (!isMultichain) return [toRun(json)]
    return unlessRefused(() => list(json, 'deployments').map(toRun)) ?? []
  } catch (error) {
    if (!(error instanceof CheatError)) throw error
    throw new CheatError(`failed to parse json file: ${quote(path)}: ${error.message}`)
  }
}

/** Every run that `forge script --broadcast` has recorded in a folder. */
export function readRuns(directory: string): Run[] {
  if (!existsSync(directory)) {
    throw new CheatError(
      'broadcast dir does not exist, ensure the contract name and/or chain_id is correct',
    )
  }
  return attempt(undefined, () => readdirSync(directory, { recursive: true }) as string[])
    .filter((file) => file.endsWith('.json') && !file.includes('-latest'))
    .sort()
    .flatMap((file) => readFile(join(directory, file), file.split(sep).includes('multi')))
}
