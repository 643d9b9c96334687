// What Ethereum asks of a real transaction before its call runs.

import { MAX_NONCE } from '../engine/message-call.ts'
import { type Hardfork, isAtLeast } from '../hardfork.ts'
import type { CallRequest } from '../machine.ts'
import { delegateOf } from '../state/code.ts'
import type { World } from '../world.ts'
import { type Authorization, designatorOf } from './authorization.ts'
import type { AccessListItem } from './gas.ts'

const GAS_PER_BLOB = 1n << 17n
const BLOB_HASH_VERSION = 1n
const EXISTING_AUTHORITY_REFUND = 12_500n

/** A transaction that no block could hold. Nothing of it has been applied. */
export class InvalidTransaction extends Error {
  override readonly name = 'InvalidTransaction'
}

/** A transaction whose sender is known. */
export interface Transaction extends Omit<CallRequest, 'salt'> {
  /** Its EIP-2718 type. The fee fields alone do not tell an EIP-1559 transaction from a legacy one. */
  type?: bigint
  /** Checked against the sender's when it is given. */
  nonce?: bigint
  /** A legacy transaction's gas price goes in both fee fields. */
  maxFeePerGas: bigint
  maxPriorityFeePerGas: bigint
  accessList?: readonly AccessListItem[]
  blobHashes?: readonly bigint[]
  maxFeePerBlobGas?: bigint
  authorizations?: readonly Authorization[]
  /** Lets an account with code send it, against EIP-3607. */
  allowsContractSender?: boolean
}

export function blobGasOf({ blobHashes = [] }: Transaction): bigint {
  return BigInt(blobHashes.length) * GAS_PER_BLOB
}

function findShapeFault(transaction: Transaction, hardfork: Hardfork): string | undefined {
  const { type, target, accessList, blobHashes, authorizations } = transaction
  if (type === 2n && !isAtLeast(hardfork, 'london')) {
    return 'EIP-1559 fees need the London hardfork; give a gasPrice instead'
  }
  if ((type === 1n || accessList) && !isAtLeast(hardfork, 'berlin')) {
    return 'access lists need the Berlin hardfork'
  }
  if (blobHashes) {
    const most = hardfork === 'prague' ? 9 : 6
    if (!isAtLeast(hardfork, 'cancun')) return 'blobs need the Cancun hardfork'
    if (!target) return 'a blob transaction cannot create a contract'
    if (blobHashes.length === 0 || blobHashes.length > most)
      return `it must carry 1 to ${most} blobs`
    if (blobHashes.some((hash) => hash >> 248n !== BLOB_HASH_VERSION)) {
      return 'a blob hash does not start with 0x01'
    }
  }
  if (authorizations) {
    if (!isAtLeast(hardfork, 'prague')) return 'authorizations need the Prague hardfork'
    if (!target) return 'a transaction with authorizations cannot create a contract'
    if (authorizations.length === 0) return 'its list of authorizations is empty'
  }
  return undefined
}

function findFeeFault(transaction: Transaction, { block }: World): string | undefined {
  const { gasLimit, maxFeePerGas, maxPriorityFeePerGas, maxFeePerBlobGas = 0n } = transaction
  if (gasLimit > block.gasLimit) {
    return `its gas limit, ${gasLimit}, is above the block's, ${block.gasLimit}`
  }
  if (maxPriorityFeePerGas > maxFeePerGas) return 'its priority fee is above its maximum fee'
  if (maxFeePerGas < block.baseFee) {
    return `max fee per gas less than block base fee: ${maxFeePerGas} < ${block.baseFee}`
  }
  if (transaction.blobHashes && maxFeePerBlobGas < block.blobBaseFee) {
    return `its blob fee, ${maxFeePerBlobGas}, is below the block's, ${block.blobBaseFee}`
  }
  return undefined
}

// ethers and viem recognise "nonce too low" and "insufficient funds" by these words.
function findSenderFault(transaction: Transaction, world: World): string | undefined {
  const { caller, nonce, gasLimit, maxFeePerGas, maxFeePerBlobGas = 0n, value = 0n } = transaction
  const code = world.code(caller)
  if (code.length > 0 && !delegateOf(code) && !transaction.allowsContractSender) {
    return `its sender, ${caller}, has code (EIP-3607)`
  }
  const expected = world.nonce(caller)
  if (expected >= MAX_NONCE) return "its sender's nonce cannot go higher"
  if (nonce !== undefined && nonce !== expected) {
    return `nonce too ${nonce < expected ? 'low' : 'high'}: it is ${nonce}, and the sender's is ${expected}`
  }
  const needed = gasLimit * maxFeePerGas + blobGasOf(transaction) * maxFeePerBlobGas + value
  const balance = world.balance(caller)
  if (balance >= needed) return undefined
  return `insufficient funds for gas * price + value: ${caller} has ${balance} wei and needs ${needed}`
}

export function validate(transaction: Transaction, world: World, hardfork: Hardfork): void {
  const fault =
    findShapeFault(transaction, hardfork) ??
    findFeeFault(transaction, world) ??
    findSenderFault(transaction, world)
  if (fault) throw new InvalidTransaction(`invalid transaction: ${fault}`)
}

/** Applies the valid ones, skips the others, and returns the refund that they earn. */
export function applyAuthorizations(world: World, list: readonly Authorization[]): bigint {
  let refund = 0n
  for (const { authority, chainId, address, nonce } of list) {
    if (!authority || nonce >= MAX_NONCE) continue
    if (chainId !== 0n && chainId !== world.block.chainId) continue
    world.warm(authority)
    const code = world.code(authority)
    if ((code.length > 0 && !delegateOf(code)) || world.nonce(authority) !== nonce) continue
    if (code.length > 0 || nonce > 0n || world.balance(authority) > 0n) {
      refund += EXISTING_AUTHORITY_REFUND
    }
    world.setCode(authority, designatorOf(address))
    world.setNonce(authority, nonce + 1n)
  }
  return refund
}
