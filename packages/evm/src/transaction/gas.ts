import { type Hardfork, isAtLeast } from '../hardfork.ts'
import type { Outcome } from '../inspector.ts'
import { countZeros } from '../scan.ts'
import { fromCount } from '../state/words.ts'
import type { AccessListItem, Transaction } from './types.ts'

const BASE = 21_000
export const BASE_GAS = BigInt(BASE)

const GAS_PER_BLOB = 1n << 17n
const CREATION_GAS = 32_000
const INIT_CODE_WORD_GAS = 2
const ACCESS_LIST_ADDRESS_GAS = 2400
const ACCESS_LIST_SLOT_GAS = 1900
const AUTHORIZATION_GAS = 25_000
const TOKEN_GAS = 4
const FLOOR_TOKEN_GAS = 10

export interface IntrinsicGas {
  /** What a transaction pays before any code runs. */
  readonly intrinsic: bigint
  /** The least that it pays in all (EIP-7623). */
  readonly floor: bigint
}

export interface SettledGas {
  /** After the capped refund and the calldata floor, with the intrinsic gas. */
  gasUsed: bigint
  /** The refund that has been taken off `gasUsed`. */
  gasRefund: bigint
}

/** All of a call's outcome that bears on its transaction's gas. */
export type Spending = Pick<Outcome, 'status' | 'gasUsed' | 'gasRefund'>

export function blobGasOf({ blobHashes = [] }: Transaction): bigint {
  return BigInt(blobHashes.length) * GAS_PER_BLOB
}

export function accessListGas(accessList: readonly AccessListItem[]): number {
  if (accessList.length === 0) return 0
  let gas = 0
  for (const { slots } of accessList) {
    gas += ACCESS_LIST_ADDRESS_GAS + slots.length * ACCESS_LIST_SLOT_GAS
  }
  return gas
}

export function intrinsicGasOf(hardfork: Hardfork, transaction: Transaction): IntrinsicGas {
  const { data, accessList } = transaction
  const isCreation = transaction.target === undefined
  const authorizationCount = transaction.authorizations?.length ?? 0
  const zeros = countZeros(data)
  const tokens = zeros + (data.length - zeros) * (isAtLeast(hardfork, 'istanbul') ? 4 : 17)

  let gas = tokens * TOKEN_GAS + authorizationCount * AUTHORIZATION_GAS
  if (accessList) gas += accessListGas(accessList)
  if (isCreation) gas += CREATION_GAS
  if (isCreation && isAtLeast(hardfork, 'shanghai')) {
    gas += Math.ceil(data.length / 32) * INIT_CODE_WORD_GAS
  }
  return {
    intrinsic: fromCount(BASE + gas),
    floor: isAtLeast(hardfork, 'prague') ? fromCount(BASE + tokens * FLOOR_TOKEN_GAS) : 0n,
  }
}

/**
 * What a transaction pays once its call has ended, and the refund that has been taken off.
 * `certainRefund` is the part that a failure does not lose.
 */
export function settleGas(
  hardfork: Hardfork,
  { intrinsic, floor }: IntrinsicGas,
  callGasLimit: bigint,
  outcome: Spending,
  certainRefund: bigint,
): SettledGas {
  const spent = intrinsic + (outcome.status === 'halt' ? callGasLimit : outcome.gasUsed)
  const earned = outcome.status === 'success' ? certainRefund + outcome.gasRefund : certainRefund
  let gasRefund = 0n
  if (earned !== 0n) {
    const cap = spent / (isAtLeast(hardfork, 'london') ? 5n : 2n)
    // Only cheatcodes can leave a negative refund. forge reads it as a huge one.
    gasRefund = earned < 0n || earned > cap ? cap : earned
  }
  const gasUsed = spent - gasRefund
  return gasUsed < floor ? { gasUsed: floor, gasRefund: 0n } : { gasUsed, gasRefund }
}
