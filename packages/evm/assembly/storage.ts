// SLOAD, SSTORE, TLOAD and TSTORE. Each returns CONTINUE or a reason to halt.

import {
  HALT_OUT_OF_GAS,
  HALT_STATIC_WRITE,
  HALT_STIPEND_SENTRY,
  REVISION_ISTANBUL,
  WATCHES_STORAGE,
} from '../src/engine/wasm/protocol'
import { KIND_TRANSIENT, KNOWN, LOADED } from '../src/state/protocol'
import { Frame } from './frame'
import { Gas } from './gas'
import { announceAccess } from './host'
import { CONTINUE } from './memory'
import {
  clearRefund,
  coldReadGas,
  coldWriteGas,
  readGas,
  resetGas,
  revision,
  writeGas,
} from './rules'
import { isWarm, setSlot, touch, visibleSlot, warmSlot } from './state/access'
import { StateRecord } from './state/record'
import { find, slotOf, transientSlotOf } from './state/table'
import { edit } from './state/undo-log'
import { Word } from './word'

/** It leaves the slot unfetched if it was, since the instruction may halt before it reads it. */
function announce(account: StateRecord, key: Word, newValue: usize): void {
  const wasKnown = slotOf(account, key).has(KNOWN)
  const id = visibleSlot(account, key).id
  announceAccess(id, newValue)
  const slot = StateRecord.at(id)
  if (wasKnown || slot.has(LOADED) || !slot.has(KNOWN)) return
  edit(slot)
  slot.flags &= ~KNOWN
}

export function loadSlot(frame: Frame, key: Word): i32 {
  const account = frame.account
  if (load<bool>(WATCHES_STORAGE)) announce(account, key, 0)
  // A slot that a fork has fetched would go with a persistent account to the next.
  if (frame.gasLeft < u64(readGas + coldReadGas) && !isWarm(slotOf(account, key))) {
    return HALT_OUT_OF_GAS
  }
  const slot = visibleSlot(account, key)
  // This is also forge's answer in a contract that a fork or snapshot has left unloaded.
  if (!account.has(LOADED) || !frame.pay(isWarm(slot) ? readGas : readGas + coldReadGas)) {
    return HALT_OUT_OF_GAS
  }
  warmSlot(slot)
  key.set(slot.value)
  return CONTINUE
}

export function storeSlot(frame: Frame, key: Word, value: Word): i32 {
  const account = frame.account
  // forge records a write that halts the frame all the same.
  if (load<bool>(WATCHES_STORAGE)) announce(account, key, value.address)
  if (frame.isStatic) return HALT_STATIC_WRITE
  const isMetered = revision >= REVISION_ISTANBUL
  if (isMetered && frame.gasLeft <= u64(Gas.CallStipend)) return HALT_STIPEND_SENTRY
  const slot = visibleSlot(account, key)
  if (!account.has(LOADED)) return HALT_OUT_OF_GAS
  touch(account)
  const accessGas = warmSlot(slot) ? coldWriteGas : 0
  const gas = isMetered ? priceWrite(frame, slot, value) : priceEarlyWrite(frame, slot, value)
  setSlot(slot, value)
  frame.drop(2)
  return frame.pay(accessGas + gas) ? CONTINUE : HALT_OUT_OF_GAS
}

/** Prices a write to a warm slot, and adds what it earns or takes back to the refund (EIP-2200). */
function priceWrite(frame: Frame, slot: StateRecord, value: Word): u32 {
  if (slot.value.equals(value)) return writeGas
  const wasZero = slot.original.isZero
  const firstWriteGas: u32 = wasZero ? Gas.SetSlot : resetGas
  if (!wasZero && value.isZero) frame.refund += clearRefund
  if (slot.original.equals(slot.value)) return firstWriteGas

  if (!wasZero && slot.value.isZero) frame.refund -= clearRefund
  if (slot.original.equals(value)) frame.refund += firstWriteGas - writeGas
  return writeGas
}

/** Before EIP-2200, the value that the slot had when the transaction began plays no part. */
function priceEarlyWrite(frame: Frame, slot: StateRecord, value: Word): u32 {
  if (!slot.value.isZero && value.isZero) frame.refund += clearRefund
  return slot.value.isZero && !value.isZero ? Gas.SetSlot : resetGas
}

export function loadTransient(frame: Frame, key: Word): i32 {
  const id = find(frame.account.localId | KIND_TRANSIENT, key)
  if (id === 0) key.setSmall(0)
  else key.set(StateRecord.at(id).value)
  return CONTINUE
}

export function storeTransient(frame: Frame, key: Word, value: Word): i32 {
  if (frame.isStatic) return HALT_STATIC_WRITE
  setSlot(transientSlotOf(frame.account, key), value)
  frame.drop(2)
  return CONTINUE
}
