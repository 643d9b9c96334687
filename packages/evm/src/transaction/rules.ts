// What is asked of a transaction before it runs. The order is revm's, whose messages tests compare.

import { type Hardfork, isAtLeast } from '../hardfork.ts'
import { delegateOf } from '../state/code.ts'
import type { World } from '../world.ts'
import type { Comparison, Fault } from './fault.ts'
import { blobGasOf, type IntrinsicGas } from './gas.ts'
import { MAX_NONCE, type Terms, type Transaction } from './types.ts'

const BLOB_HASH_VERSION = 1n
const FIRST_HARDFORKS: readonly Hardfork[] = ['berlin', 'london', 'cancun', 'prague']

function atMost(rule: Comparison, given: bigint, bound: bigint): Fault | undefined {
  return given > bound ? { rule, given, bound } : undefined
}

function atLeast(rule: Comparison, given: bigint, bound: bigint): Fault | undefined {
  return given < bound ? { rule, given, bound } : undefined
}

function exactly(rule: Comparison, given: bigint | undefined, bound: bigint): Fault | undefined {
  return given === undefined || given === bound ? undefined : { rule, given, bound }
}

function findTypeFault(transaction: Transaction, hardfork: Hardfork): Fault | undefined {
  const { type = 0n, accessList, blobHashes, authorizations } = transaction
  const used = [type, authorizations && 4n, blobHashes && 3n, accessList && 1n]
  const lacking = used.find((one) => {
    const first = FIRST_HARDFORKS[Number(one) - 1]
    return one && !(first && isAtLeast(hardfork, first))
  })
  return lacking ? { rule: 'type', type: lacking } : undefined
}

function findListFault(
  { target, blobHashes, maxFeePerBlobGas = 0n, authorizations }: Transaction,
  { block }: World,
  hardfork: Hardfork,
): Fault | undefined {
  if (authorizations && !target) return { rule: 'authorizedCreation' }
  if (authorizations?.length === 0) return { rule: 'noAuthorizations' }
  if (!blobHashes) return undefined
  if (!target) return { rule: 'blobCreation' }
  const [given, bound] = [BigInt(blobHashes.length), hardfork === 'prague' ? 9n : 6n]
  const isVersioned = blobHashes.every((hash) => hash >> 248n === BLOB_HASH_VERSION)
  return (
    (isVersioned ? undefined : { rule: 'blobVersion' }) ??
    atLeast('blobFee', maxFeePerBlobGas, block.blobBaseFee) ??
    (given === 0n || given > bound ? { rule: 'blobCount', given, bound } : undefined)
  )
}

function findBlockFault(
  transaction: Transaction,
  terms: Terms,
  world: World,
  hardfork: Hardfork,
): Fault | undefined {
  const { gasLimit, maxFeePerGas = 0n, maxPriorityFeePerGas = 0n } = transaction
  const { block } = world
  return (
    findTypeFault(transaction, hardfork) ??
    atMost('priorityFee', maxPriorityFeePerGas, maxFeePerGas) ??
    (terms.ignoresBaseFee ? undefined : atLeast('baseFee', maxFeePerGas, block.baseFee)) ??
    findListFault(transaction, world, hardfork) ??
    (terms.ignoresBlockGasLimit ? undefined : atMost('blockGasLimit', gasLimit, block.gasLimit))
  )
}

function findSenderFault(transaction: Transaction, terms: Terms, world: World): Fault | undefined {
  const { caller: sender, gasLimit, value = 0n } = transaction
  const { maxFeePerGas = 0n, maxFeePerBlobGas = 0n } = transaction
  if (terms.refusesContractSender) {
    const code = world.code(sender)
    if (code.length > 0 && !delegateOf(code)) return { rule: 'contractSender', sender }
  }
  const blobCost = transaction.blobHashes ? blobGasOf(transaction) * maxFeePerBlobGas : 0n
  const cost = gasLimit * maxFeePerGas + blobCost + value
  // That is nearly every isolated call.
  if (cost === 0n && !terms.paysFees && transaction.nonce === undefined) return undefined
  const nonce = world.nonce(sender)
  if (terms.paysFees && nonce >= MAX_NONCE) return { rule: 'nonceOverflow', sender }
  return exactly('nonce', transaction.nonce, nonce) ?? atLeast('funds', world.balance(sender), cost)
}

export function findFault(
  transaction: Transaction,
  { intrinsic, floor }: IntrinsicGas,
  terms: Terms,
  world: World,
  hardfork: Hardfork,
): Fault | undefined {
  const { target, data, gasLimit } = transaction
  const { gasCap, initCodeSize } = terms
  const isCapped = gasCap !== undefined && isAtLeast(hardfork, 'osaka')
  const isSized = !target && initCodeSize !== undefined && isAtLeast(hardfork, 'shanghai')
  return (
    exactly('chainId', transaction.chainId, world.block.chainId) ??
    (isCapped ? atMost('gasCap', gasLimit, gasCap) : undefined) ??
    (terms.paysFees ? findBlockFault(transaction, terms, world, hardfork) : undefined) ??
    (isSized ? atMost('initCodeSize', BigInt(data.length), BigInt(initCodeSize)) : undefined) ??
    atLeast('intrinsicGas', gasLimit, intrinsic) ??
    atLeast('gasFloor', gasLimit, floor) ??
    (terms.hasRealSender ? findSenderFault(transaction, terms, world) : undefined)
  )
}
