// The parts of a GeneralStateTests file that the runner reads.

import {
  type Address,
  type BlockValues,
  blobBaseFeeOf,
  fromHex,
  type Hardfork,
  type Hex,
  isAtLeast,
  type Transaction,
} from '#evm'

export interface FixtureAccount {
  balance: Hex
  nonce: Hex
  code: Hex
  storage: Record<Hex, Hex>
}

export interface Expectation {
  hash: Hex
  logs: Hex
  indexes: { data: number; gas: number; value: number }
  expectException?: string
}

export interface Fixture {
  env: Partial<Record<string, Hex>>
  pre: Record<Address, FixtureAccount>
  post: Record<string, Expectation[]>
  transaction: {
    sender: Address
    to: Address | ''
    nonce: Hex
    data: Hex[]
    gasLimit: Hex[]
    value: string[]
    gasPrice?: Hex
    maxFeePerGas?: Hex
    maxPriorityFeePerGas?: Hex
    maxFeePerBlobGas?: Hex
    blobVersionedHashes?: Hex[]
    accessLists?: ({ address: Address; storageKeys: Hex[] }[] | null)[]
  }
}

export function blockOf({ env }: Fixture, hardfork: Hardfork): Partial<BlockValues> {
  const read = (name: string): bigint => BigInt(env[`current${name}`] ?? 0)
  return {
    chainId: 1n,
    coinbase: env.currentCoinbase,
    number: read('Number'),
    timestamp: read('Timestamp'),
    gasLimit: read('GasLimit'),
    // A file has one block for all its hardforks, and blocks before London had no base fee.
    baseFee: isAtLeast(hardfork, 'london') ? read('BaseFee') : 0n,
    difficulty: read('Difficulty'),
    prevRandao: read('Random'),
    blobBaseFee: blobBaseFeeOf(read('ExcessBlobGas'), 1n, 0n),
  }
}

export function transactionOf(
  { transaction: fields }: Fixture,
  { indexes }: Expectation,
): Transaction {
  // A value beyond 256 bits is written as "0x:bigint 0x…".
  const value = fields.value[indexes.value]?.split(' ').at(-1)
  return {
    type: fields.maxFeePerGas && !fields.blobVersionedHashes ? 2n : undefined,
    caller: fields.sender,
    target: fields.to || undefined,
    nonce: BigInt(fields.nonce),
    data: fromHex(fields.data[indexes.data] ?? '0x'),
    gasLimit: BigInt(fields.gasLimit[indexes.gas] ?? 0),
    value: BigInt(value ?? 0),
    maxFeePerGas: BigInt(fields.maxFeePerGas ?? fields.gasPrice ?? 0),
    maxPriorityFeePerGas: BigInt(fields.maxPriorityFeePerGas ?? fields.gasPrice ?? 0),
    maxFeePerBlobGas: BigInt(fields.maxFeePerBlobGas ?? 0),
    blobHashes: fields.blobVersionedHashes?.map(BigInt),
    accessList: fields.accessLists?.[indexes.data]?.map(({ address, storageKeys }) => ({
      address,
      slots: storageKeys.map(BigInt),
    })),
  }
}
