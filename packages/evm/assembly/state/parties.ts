// What a transaction does to its sender, its target and those whom it pays, outside its messages.

import {
  NONCE_RAISED_BRIEFLY,
  NONCE_UNUSED,
  UNSET_CODE,
  WRITE_KEPT,
} from '../../src/state/protocol'
import { Word } from '../word'
import { touch, visibleAccount, warmAccount } from './access'
import { StateRecord } from './record'
import { localAccount } from './table'
import { setBalance, setCode, setNonce } from './writes'

export function loadSender(sender: StateRecord, nonceUse: u32): void {
  warmAccount(sender)
  touch(sender)
  if (sender.codeId === UNSET_CODE) setCode(sender, 0, UNSET_CODE)
  if (nonceUse === NONCE_UNUSED) return
  setNonce(sender, sender.nonce + 1, 0)
  if (nonceUse === NONCE_RAISED_BRIEFLY) setNonce(sender, sender.nonce - 1, WRITE_KEPT)
}

export function loadCallee(callee: StateRecord, followsDelegation: bool): void {
  warmAccount(callee)
  if (followsDelegation && callee.code.isDelegation !== 0) {
    warmAccount(visibleAccount(localAccount(callee.code.delegate)))
  }
}

/** Uses up `amount`. What would overflow the balance is lost. */
export function credit(account: StateRecord, amount: Word): void {
  warmAccount(account)
  touch(account)
  amount.setSum(amount, account.value)
  if (!amount.isLessThan(account.value)) setBalance(account, amount, 0)
}
