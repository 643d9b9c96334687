// Every transaction takes this path: a test's call, an isolated call, a raw transaction, a fork's
// replay and a provider's request. It is validated, begins, runs its messages, and is settled.

import { type Address, ZERO_ADDRESS } from '../bytes.ts'
import { followsDelegations, type Hardfork, isAtLeast } from '../hardfork.ts'
import { delegateOf } from '../state/code.ts'
import type { Ledger } from '../state/ledger.ts'
import { NONCE_RAISED, NONCE_RAISED_BRIEFLY, NONCE_UNUSED } from '../state/protocol.ts'
import type { World } from '../world.ts'
import { type Authorization, designatorOf } from './authorization.ts'
import type { Fault } from './fault.ts'
import {
  blobGasOf,
  type IntrinsicGas,
  intrinsicGasOf,
  type SettledGas,
  type Spending,
  settleGas,
} from './gas.ts'
import { findFault } from './rules.ts'
import { MAX_BALANCE, MAX_NONCE, type Terms, type Transaction } from './types.ts'

const EXISTING_AUTHORITY_REFUND = 12_500n
const NONE: readonly never[] = []

/** Reads an account that is about to be called, and the one whose code it may run (EIP-7702). */
export function readCallee(world: World, address: Address): void {
  const delegate = delegateOf(world.code(address))
  if (delegate) world.code(delegate)
}

/** Applies the valid ones, skips the others, and returns the refund that they earn. */
function applyAuthorizations(world: World, list: readonly Authorization[]): bigint {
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

function nonceUseUnder({ hasRealSender, settlesAsCheated }: Terms): number {
  if (hasRealSender) return NONCE_RAISED
  return settlesAsCheated ? NONCE_RAISED_BRIEFLY : NONCE_UNUSED
}

/** One transaction on its way. Call `validate`, `begin` and `settle`, in that order. */
export class TransactionRun {
  readonly gas: IntrinsicGas
  /** What its first message gets. */
  readonly callGasLimit: bigint
  /** What a unit of gas costs it (EIP-1559), once it has begun. */
  gasPrice = 0n
  /** The one that it begins under. */
  readonly hardfork: Hardfork
  readonly transaction: Transaction
  readonly terms: Terms
  private readonly ledger: Ledger
  /** What its authorizations have earned, which a failure does not lose. */
  private refund = 0n

  constructor(ledger: Ledger, hardfork: Hardfork, transaction: Transaction, terms: Terms) {
    this.ledger = ledger
    this.hardfork = hardfork
    this.transaction = transaction
    this.terms = terms
    this.gas = intrinsicGasOf(hardfork, transaction)
    this.callGasLimit = transaction.gasLimit - this.gas.intrinsic
  }

  /** It changes nothing, and throws every StateMiss that `begin` would. */
  validate(): Fault | undefined {
    if (this.ledger.loadsLazily) this.readParties()
    return findFault(this.transaction, this.gas, this.terms, this.ledger, this.hardfork)
  }

  begin(): void {
    const { ledger, hardfork, terms } = this
    const { caller, target, accessList = NONE, authorizations } = this.transaction
    ledger.transaction.target = target
    // A creation raises the nonce itself.
    ledger.loadSender(caller, target ? nonceUseUnder(terms) : NONCE_UNUSED)
    if (terms.paysFees) this.chargeFees()
    if (authorizations) this.refund = applyAuthorizations(ledger, authorizations)
    const { warmCoinbase = ledger.block.coinbase } = terms
    ledger.prewarm(isAtLeast(hardfork, 'shanghai') ? warmCoinbase : undefined, accessList)
    if (target) ledger.loadCallee(target, followsDelegations(hardfork))
  }

  /**
   * Gives the sender back what was not used, and pays the tip. It can be tried again after a StateMiss.
   * The refund is capped by the hardfork that cheatcodes have left.
   */
  settle(outcome: Spending, hardfork: Hardfork): SettledGas {
    const settled = settleGas(hardfork, this.gas, this.callGasLimit, outcome, this.refund)
    const { ledger, terms } = this
    if (terms.settlesAsCheated) {
      this.payOut(ledger.transaction.origin, ledger.transaction.gasPrice, settled.gasUsed)
    } else if (terms.paysFees) this.payOut(this.transaction.caller, this.gasPrice, settled.gasUsed)
    return settled
  }

  private payOut(sender: Address, gasPrice: bigint, gasUsed: bigint): void {
    const { ledger } = this
    const { baseFee, coinbase } = ledger.block
    const tip = gasPrice > baseFee ? gasUsed * (gasPrice - baseFee) : 0n
    // Paying nothing still loads and touches an account. Tests can tell if they have set it, or if they
    // roll a fork after an isolated call.
    const { settlesAsCheated, hasRealSender } = this.terms
    const paysCoinbase =
      tip > 0n || (settlesAsCheated && (hasRealSender || coinbase !== ZERO_ADDRESS))
    if (paysCoinbase && ledger.loadsLazily) ledger.balance(coinbase)
    this.credit(sender, gasPrice === 0n ? 0n : (this.transaction.gasLimit - gasUsed) * gasPrice)
    if (paysCoinbase) this.credit(coinbase, tip)
  }

  /** Makes it the transaction that contracts read about, and takes the most that it can cost. */
  private chargeFees(): void {
    const { ledger, transaction } = this
    const { caller, gasLimit, maxFeePerGas = 0n, blobHashes = [], accessList = [] } = transaction
    const offered = ledger.block.baseFee + (transaction.maxPriorityFeePerGas ?? 0n)
    const gasPrice = offered < maxFeePerGas ? offered : maxFeePerGas
    this.gasPrice = gasPrice
    Object.assign(ledger.transaction, { origin: caller, gasPrice, blobHashes, accessList })
    const cost = gasLimit * gasPrice + blobGasOf(transaction) * ledger.block.blobBaseFee
    if (cost !== 0n) ledger.setBalance(caller, ledger.balance(caller) - cost)
  }

  private credit(address: Address, amount: bigint): void {
    this.ledger.credit(address, amount > MAX_BALANCE ? 0n : amount)
  }

  private readParties(): void {
    const { ledger } = this
    const { caller, target, accessList = NONE, authorizations = NONE } = this.transaction
    const authorized = authorizations.flatMap(({ authority, address }) => [authority, address])
    for (const address of [caller, this.terms.paysFees && ledger.block.coinbase, ...authorized]) {
      if (!address) continue
      ledger.code(address)
      ledger.nonce(address)
      ledger.balance(address)
    }
    for (const { address, slots } of accessList) {
      ledger.nonce(address)
      for (const slot of slots) ledger.storage(address, slot)
    }
    if (target) readCallee(ledger, target)
  }
}
