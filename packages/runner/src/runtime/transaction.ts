import { Buffer } from 'node:buffer'
import {
  listOf,
  objectOf,
  optional,
  readAddress,
  readData,
  readHash,
  readQuantity,
} from '../../../cheatcodes/src/index.ts'
import {
  type Address,
  type Chain,
  fromHex,
  type Hex,
  InvalidTransaction,
  isAtLeast,
  keccak256,
  type MaybePromise,
  recoverAuthorization,
  type Transaction,
  toHex,
  type World,
  whenLoaded,
} from '../../../evm/src/index.ts'
import { FIRST_ACCOUNT } from './accounts.ts'

const SIGNATURE = { yParity: readQuantity, r: readQuantity, s: readQuantity }
const maybeQuantity = optional(readQuantity)

/** Reads a transaction or a call, with JSON-RPC's names for its fields. */
export const readRequest = objectOf({
  type: maybeQuantity,
  chainId: maybeQuantity,
  from: optional(readAddress),
  to: optional(readAddress),
  nonce: maybeQuantity,
  value: maybeQuantity,
  data: optional(readData),
  input: optional(readData),
  gas: maybeQuantity,
  gasPrice: maybeQuantity,
  maxFeePerGas: maybeQuantity,
  maxPriorityFeePerGas: maybeQuantity,
  maxFeePerBlobGas: maybeQuantity,
  blobVersionedHashes: optional(listOf(readHash)),
  accessList: optional(listOf(objectOf({ address: readAddress, storageKeys: listOf(readHash) }))),
  authorizationList: optional(
    listOf(
      objectOf({ chainId: readQuantity, address: readAddress, nonce: readQuantity, ...SIGNATURE }),
    ),
  ),
})

export type Request = Partial<ReturnType<typeof readRequest>>

export interface Signature {
  readonly yParity: bigint
  readonly r: bigint
  readonly s: bigint
}

/** A request with its gaps filled. A legacy transaction has its gas price in both fee fields. */
export interface FilledTransaction extends Omit<Request, 'data' | 'gasPrice'> {
  readonly type: bigint
  readonly from: Address
  readonly nonce: bigint
  readonly value: bigint
  readonly input: Hex
  readonly gas: bigint
  readonly maxFeePerGas: bigint
  readonly maxPriorityFeePerGas: bigint
}

export interface Seal extends Signature {
  readonly hash: Hex
}

export function smallest(left: bigint, right: bigint): bigint {
  return left < right ? left : right
}

/** What a transaction that names no fee pays: the base fee, or more after `txGasPrice`. */
export function usualGasPrice({ block, transaction }: World): bigint {
  return transaction.gasPrice > block.baseFee ? transaction.gasPrice : block.baseFee
}

function typeOf(request: Request): bigint {
  if (request.authorizationList) return 4n
  if (request.blobVersionedHashes) return 3n
  if (request.gasPrice === undefined) return 2n
  return request.accessList ? 1n : 0n
}

/** The block's gas limit, or what the sender can pay for if that is less. */
function usualGas(world: World, from: Address, value: bigint, price: bigint): bigint {
  const { gasLimit } = world.block
  const affordable = price === 0n ? gasLimit : (world.balance(from) - value) / price
  // Too little for any transaction would be reported as a low gas limit, and not as lack of funds.
  return affordable < 21_000n ? gasLimit : smallest(affordable, gasLimit)
}

export function fill(
  request: Request,
  { world, hardfork }: Chain,
): MaybePromise<FilledTransaction> {
  const namesFee =
    (request.gasPrice ?? request.maxFeePerGas ?? request.maxPriorityFeePerGas) !== undefined
  const priced =
    namesFee || isAtLeast(hardfork, 'london')
      ? request
      : { ...request, gasPrice: usualGasPrice(world) }
  return whenLoaded(() => fillFromState(priced, world))
}

function fillFromState(request: Request, world: World): FilledTransaction {
  const { data, gasPrice, from = FIRST_ACCOUNT, value = 0n } = request
  const { chainId, baseFee, blobBaseFee } = world.block
  if (request.chainId !== undefined && request.chainId !== chainId) {
    throw new InvalidTransaction(
      `invalid transaction: it is for chain ${request.chainId}, and this is chain ${chainId}`,
    )
  }
  const tip = request.maxPriorityFeePerGas ?? usualGasPrice(world) - baseFee
  const maxFeePerGas = gasPrice ?? request.maxFeePerGas ?? baseFee + tip
  return {
    ...request,
    type: request.type ?? typeOf(request),
    from,
    value,
    nonce: request.nonce ?? world.nonce(from),
    input: request.input ?? data ?? '0x',
    gas: request.gas ?? usualGas(world, from, value, maxFeePerGas),
    maxFeePerGas,
    maxPriorityFeePerGas: gasPrice ?? request.maxPriorityFeePerGas ?? smallest(tip, maxFeePerGas),
    maxFeePerBlobGas: request.blobVersionedHashes && (request.maxFeePerBlobGas ?? blobBaseFee),
  }
}

/** Clients expect a hash and a signature, which a transaction from any address cannot have. */
export function standInSeal(transaction: FilledTransaction): Seal {
  const text = JSON.stringify(transaction, (_, field) =>
    typeof field === 'bigint' ? String(field) : field,
  )
  return { hash: toHex(keccak256(Buffer.from(text))), yParity: 0n, r: 1n, s: 1n }
}

export function toExecutable(transaction: FilledTransaction): Transaction {
  const { from, to, input, gas, accessList, blobVersionedHashes, authorizationList } = transaction
  return {
    ...transaction,
    caller: from,
    target: to,
    data: fromHex(input),
    gasLimit: gas,
    accessList: accessList?.map(({ address, storageKeys }) => ({
      address,
      slots: storageKeys.map(BigInt),
    })),
    blobHashes: blobVersionedHashes?.map(BigInt),
    authorizations: authorizationList?.map(recoverAuthorization),
    // Any address may send, so that a test can act as a contract or as an etched account.
    allowsContractSender: true,
  }
}
