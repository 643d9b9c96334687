// Writes to an account's fields that no instruction makes. Each takes a manner, from WRITE_KEPT on.

import {
  CREATED,
  JUST_CREATED,
  UNDO_BALANCE,
  UNDO_BALANCE_RAISED,
  UNDO_CODE,
  UNDO_NONCE,
  UNDO_NONCE_RAISED,
  UNSET_CODE,
  WRITE_KEPT,
  WRITE_RESTORED,
  WRITE_UNTOUCHED,
} from '../../src/state/protocol'
import { Word } from '../word'
import { loadAccount, raiseFlags, touch } from './access'
import { addEntry, joinSince, journalLength } from './journal'
import { StateRecord } from './record'

function note(account: StateRecord, kind: u32): Word {
  touch(account)
  loadAccount(account)
  return addEntry(kind, account)
}

export function setBalance(account: StateRecord, balance: Word, manner: u32): void {
  if ((manner & WRITE_UNTOUCHED) === 0) touch(account)
  if ((manner & WRITE_KEPT) !== 0) loadAccount(account)
  else if (balance.equals(account.value)) return
  else if ((manner & WRITE_RESTORED) !== 0) note(account, UNDO_BALANCE).set(account.value)
  else note(account, UNDO_BALANCE_RAISED).setDifference(balance, account.value)
  account.value.set(balance)
}

export function setNonce(account: StateRecord, nonce: u64, manner: u32): void {
  if ((manner & WRITE_UNTOUCHED) === 0) touch(account)
  if ((manner & WRITE_KEPT) !== 0) loadAccount(account)
  else if (nonce === account.nonce) return
  else if ((manner & WRITE_RESTORED) !== 0) note(account, UNDO_NONCE).setSmall(account.nonce)
  else {
    const sign: u64 = nonce < account.nonce ? u64.MAX_VALUE : 0
    note(account, UNDO_NONCE_RAISED).setLimbs(nonce - account.nonce, sign, sign, sign)
  }
  account.nonce = nonce
}

export function setCode(account: StateRecord, codeId: u32, afterRevert: u32): void {
  note(account, UNDO_CODE).setSmall(afterRevert)
  account.codeId = codeId
}

/** It hides storage but for loaded slots: under forge, what `vm.store` has just written stays. */
export function markCreated(account: StateRecord): void {
  const length = journalLength()
  loadAccount(account)
  addEntry(UNDO_NONCE, account).setSmall(0)
  raiseFlags(account, CREATED | JUST_CREATED)
  if (account.code.size === 0) account.codeId = UNSET_CODE
  joinSince(length)
  touch(account)
}
