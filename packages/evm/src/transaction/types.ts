import type { Address } from '../bytes.ts'
import type { Authorization } from './authorization.ts'

export const MAX_BALANCE = 2n ** 256n - 1n
export const MAX_NONCE = 2n ** 64n - 1n

export interface AccessListItem {
  readonly address: Address
  readonly slots: readonly bigint[]
}

/** A call, or a creation when it has no target. */
export interface CallRequest {
  caller: Address
  target?: Address
  data: Uint8Array
  value?: bigint
  gasLimit: bigint
  /** Makes a creation a CREATE2. */
  salt?: bigint
}

/** A transaction whose sender is known. Its chain id and nonce are checked when they are given. */
export interface Transaction extends CallRequest {
  /** Its EIP-2718 type. The fee fields alone do not tell an EIP-1559 transaction from a legacy one. */
  type?: bigint
  chainId?: bigint
  nonce?: bigint
  /** A legacy transaction's gas price goes in both fee fields. */
  maxFeePerGas?: bigint
  maxPriorityFeePerGas?: bigint
  accessList?: readonly AccessListItem[]
  blobHashes?: readonly bigint[]
  maxFeePerBlobGas?: bigint
  authorizations?: readonly Authorization[]
}

/** What sets one kind of transaction apart from another: which checks apply, and who pays. */
export interface Terms {
  /** It must fit the hardfork and the block, and its sender pays for its gas. */
  readonly paysFees?: boolean
  /** Its sender must hold what it can cost, and a call raises the sender's nonce. */
  readonly hasRealSender?: boolean
  /** As in forge, its unused gas goes to `tx.origin` at the price that cheatcodes have left. */
  readonly settlesAsCheated?: boolean
  /** As in forge, it begins under the configured hardfork, whichever a cheatcode has set for its code. */
  readonly beginsAsConfigured?: boolean
  /** It is undone but for the accounts that it leaves, if cheatcodes have changed forks or snapshots. */
  readonly keepsOnlyAccounts?: boolean
  /** Comes between a revert of its first message and its settling. */
  readonly onRevert?: () => void
  /** Comes after its settling, while what it has used can still be asked for. */
  readonly onEnd?: () => void
  /** Takes the place of the block's coinbase in EIP-3651. */
  readonly warmCoinbase?: Address
  /** EIP-3607. */
  readonly refusesContractSender?: boolean
  /** Lets it have more gas than the block holds. */
  readonly ignoresBlockGasLimit?: boolean
  /** Lets it offer less than the base fee, as a call or an estimate may. */
  readonly ignoresBaseFee?: boolean
  /** The most gas that it may have, from Osaka on (EIP-7825). */
  readonly gasCap?: bigint
  /** The most init code that it may have, from Shanghai on (EIP-3860). */
  readonly initCodeSize?: number
}

/** The terms of a transaction in a block of Ethereum. */
export const MINED: Terms = {
  paysFees: true,
  hasRealSender: true,
  refusesContractSender: true,
  gasCap: 1n << 24n,
  initCodeSize: 49_152,
}
