import { Buffer } from 'node:buffer'
import {
  type Address,
  type Chain,
  type Hex,
  isAtLeast,
  keccak256,
  type MaybePromise,
  type Seal,
  type TransactionFields,
  toHex,
  type World,
  whenLoaded,
} from '#evm'
import { FIRST_ACCOUNT } from './accounts.ts'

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

/** `most`, or what the sender can pay for if that is less. */
function usualGas(most: bigint, balance: bigint, price: bigint): bigint {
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
  mostGas = world.block.gasLimit,
): MaybePromise<FilledTransaction> {
  const priced =
    namesFee(request) || isAtLeast(hardfork, 'london')
      ? request
      : { ...request, gasPrice: usualGasPrice(world) }
  return whenLoaded(() => fillFromState(priced, world, mostGas))
}

function fillFromState(request: Request, world: World, mostGas: bigint): FilledTransaction {
  const { data, gasPrice, from = FIRST_ACCOUNT, value = 0n } = request
  const { baseFee, blobBaseFee } = world.block
  const tip = request.maxPriorityFeePerGas ?? usualGasPrice(world) - baseFee
  const maxFeePerGas = gasPrice ?? request.maxFeePerGas ?? baseFee + tip
  return {
    ...request,
    type: request.type ?? typeOf(request),
    from,
    value,
    nonce: request.nonce ?? world.nonce(from),
    input: request.input ?? data ?? '0x',
    gas: request.gas ?? usualGas(mostGas, world.balance(from) - value, maxFeePerGas),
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
