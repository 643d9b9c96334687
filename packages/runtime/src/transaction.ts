import {
  type Address,
  type Chain,
  decodeSigned,
  type Hex,
  isAtLeast,
  type MaybePromise,
  readData,
  readTransactionFields,
  type Seal,
  type TransactionFields,
  toHex,
  whenLoaded,
} from '#evm'
import { FIRST_ACCOUNT } from './accounts.ts'
import { hashOfText } from './hash-of-text.ts'

export type Request = TransactionFields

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

export interface SealedTransaction extends FilledTransaction, Seal {
  /** Whether its sender chose its gas limit. */
  readonly namesGas: boolean
}

/** What a transaction that names no fee offers. */
export interface Prices {
  readonly baseFee: bigint
  readonly tip: bigint
  readonly maxFee: bigint
}

/** Reads the bytes of a signed transaction, or the fields of an unsigned one. */
export function readSignedOrNot(
  given: unknown,
  name: string,
): MaybePromise<{ fields: Request; seal?: Seal }> {
  return typeof given === 'string' || given instanceof Uint8Array
    ? decodeSigned(readData(given, 'the transaction'))
    : { fields: readTransactionFields(given, name) }
}

export function smallest(left: bigint, right: bigint): bigint {
  return left < right ? left : right
}

export function largest(left: bigint, right: bigint): bigint {
  return left > right ? left : right
}

function typeOf(request: Request, gasPrice: bigint | undefined): bigint {
  if (request.authorizationList) return 4n
  if (request.blobVersionedHashes) return 3n
  if (gasPrice === undefined) return 2n
  return request.accessList ? 1n : 0n
}

/** `most`, or what the sender can pay for if that is less. */
export function usualGas(most: bigint, balance: bigint, price: bigint): bigint {
  const affordable = price === 0n ? most : balance / price
  // Too little for any transaction would be reported as a low gas limit, and not as lack of funds.
  return affordable < 21_000n ? most : smallest(affordable, most)
}

export function namesFee({ gasPrice, maxFeePerGas, maxPriorityFeePerGas }: Request): boolean {
  return (gasPrice ?? maxFeePerGas ?? maxPriorityFeePerGas) !== undefined
}

export function fill(
  request: Request,
  { world, hardfork }: Chain,
  prices: Prices,
  mostGas = world.block.gasLimit,
  nonceOf = (sender: Address): bigint => world.nonce(sender),
): MaybePromise<FilledTransaction> {
  const { from = FIRST_ACCOUNT, value = 0n, blobVersionedHashes } = request
  const isLegacy = (request.type ?? 2n) < 2n || !isAtLeast(hardfork, 'london')
  const gasPrice = isLegacy && !namesFee(request) ? prices.baseFee + prices.tip : request.gasPrice
  const tip = request.maxPriorityFeePerGas ?? prices.tip
  const maxFeePerGas = gasPrice ?? request.maxFeePerGas ?? prices.maxFee - prices.tip + tip
  return whenLoaded(() => ({
    type: request.type ?? typeOf(request, gasPrice),
    chainId: request.chainId,
    from,
    to: request.to,
    nonce: request.nonce ?? nonceOf(from),
    value,
    input: request.input ?? request.data ?? '0x',
    gas: request.gas ?? usualGas(mostGas, world.balance(from) - value, maxFeePerGas),
    maxFeePerGas,
    maxPriorityFeePerGas: gasPrice ?? request.maxPriorityFeePerGas ?? smallest(tip, maxFeePerGas),
    maxFeePerBlobGas: blobVersionedHashes && (request.maxFeePerBlobGas ?? world.block.blobBaseFee),
    blobVersionedHashes,
    accessList: request.accessList,
    authorizationList: request.authorizationList,
  }))
}

/** Clients expect a hash and a signature, which a transaction from any address cannot have. */
function standInSeal(transaction: FilledTransaction): Seal {
  const { type, from, to, nonce, value, gas, maxFeePerGas, maxPriorityFeePerGas } = transaction
  const { accessList, authorizationList, blobVersionedHashes, input } = transaction
  const lists =
    (accessList ?? authorizationList ?? blobVersionedHashes) &&
    JSON.stringify([accessList, authorizationList, blobVersionedHashes], (_, field) =>
      typeof field === 'bigint' ? String(field) : field,
    )
  const text = `${type} ${from}${to} ${nonce} ${value} ${gas} ${maxFeePerGas} ${maxPriorityFeePerGas}`
  return { hash: toHex(hashOfText(`${text} ${lists}${input}`)), yParity: 0n, r: 1n, s: 1n }
}

export function sealed(
  filled: FilledTransaction,
  seal: Seal | undefined,
  namesGas: boolean,
): SealedTransaction {
  return Object.assign(filled, seal ?? standInSeal(filled), { namesGas })
}
