// What the host may do to state. It knows a record by its offset, and puts a word that it hands over
// at OPERANDS.

import { OPERANDS } from '../../src/state/protocol'
import { Word } from '../word'
import * as access from './access'
import * as parties from './parties'
import { StateRecord } from './record'
import * as table from './table'
import * as undoLog from './undo-log'
import * as writes from './writes'

export { loadJournal, pinJournal, revertTo } from './journal'
export { truncate } from './table'
export { overwrite, undoTo } from './undo-log'
export { beginIsolation, cool, endIsolation, unloadAll } from './working-set'

export function add(owner: u32): u32 {
  return table.add(owner, Word.at(OPERANDS)).id
}

export function localAccount(): u32 {
  return table.localAccount(Word.at(OPERANDS)).id
}

export function slotOf(account: u32): u32 {
  return table.slotOf(StateRecord.at(account), Word.at(OPERANDS)).id
}

export function transientSlotOf(account: u32): u32 {
  return table.transientSlotOf(StateRecord.at(account), Word.at(OPERANDS)).id
}

export function recordIn(space: u32, sibling: u32): u32 {
  return table.recordIn(space, StateRecord.at(sibling)).id
}

export function visibleAccount(local: u32): u32 {
  return access.visibleAccount(StateRecord.at(local)).id
}

export function visibleSlot(account: u32): u32 {
  return access.visibleSlot(StateRecord.at(account), Word.at(OPERANDS)).id
}

export function edit(record: u32): void {
  undoLog.edit(StateRecord.at(record))
}

export function isWarm(record: u32): bool {
  return access.isWarm(StateRecord.at(record))
}

export function warmAccount(account: u32): bool {
  return access.warmAccount(StateRecord.at(account))
}

export function warmSlot(slot: u32): bool {
  return access.warmSlot(StateRecord.at(slot))
}

export function loadAccount(account: u32): void {
  access.loadAccount(StateRecord.at(account))
}

export function raiseFlags(account: u32, flags: u32): void {
  access.raiseFlags(StateRecord.at(account), flags)
}

export function useCode(account: u32): void {
  access.useCode(StateRecord.at(account))
}

export function transfer(from: u32, to: u32): void {
  access.transfer(StateRecord.at(from), StateRecord.at(to), Word.at(OPERANDS))
}

export function setSlot(slot: u32): void {
  access.setSlot(StateRecord.at(slot), Word.at(OPERANDS))
}

export function unloadSlot(slot: u32): void {
  access.unloadSlot(StateRecord.at(slot))
}

export function setBalance(account: u32, manner: u32): void {
  writes.setBalance(StateRecord.at(account), Word.at(OPERANDS), manner)
}

export function setNonce(account: u32, nonce: u64, manner: u32): void {
  writes.setNonce(StateRecord.at(account), nonce, manner)
}

export function setCode(account: u32, code: u32, afterRevert: u32): void {
  writes.setCode(StateRecord.at(account), code, afterRevert)
}

export function markCreated(account: u32): void {
  writes.markCreated(StateRecord.at(account))
}

export function loadSender(account: u32, nonceUse: u32): void {
  parties.loadSender(StateRecord.at(account), nonceUse)
}

export function loadCallee(account: u32, followsDelegation: bool): void {
  parties.loadCallee(StateRecord.at(account), followsDelegation)
}

export function credit(account: u32): void {
  parties.credit(StateRecord.at(account), Word.at(OPERANDS))
}
