// The instructions that reach other accounts. forge loads none that the frame cannot pay for, which
// `rollFork` shows by warming the rest.

import {
  HALT_OUT_OF_GAS,
  HALT_STATIC_WRITE,
  REVISION_CANCUN,
  REVISION_SPURIOUS_DRAGON,
} from '../src/engine/wasm/protocol'
import {
  CREATED,
  DESTROYED,
  HAS_USED_ETHER,
  JUST_CREATED,
  JUST_DESTROYED,
  REMEMBERS_CREATIONS,
  TOUCHED,
  UNDO_BALANCE_RAISED,
} from '../src/state/protocol'
import { Frame } from './frame'
import { Gas } from './gas'
import * as host from './host'
import { LEFT_OPERAND } from './layout'
import { CONTINUE, reserveRange } from './memory'
import { Op } from './opcodes'
import {
  balanceGas,
  codeGas,
  codeHashGas,
  coldAccountGas,
  coldBeneficiaryGas,
  newBeneficiaryGas,
  revision,
  selfDestructGas,
  selfDestructRefund,
  stateRevision,
} from './rules'
import {
  isWarm,
  loadAccount,
  raiseFlags,
  touch,
  transfer,
  useCode,
  visibleAccount,
  warmAccount,
} from './state/access'
import { addEntry, joinSince, journalLength } from './state/journal'
import { StateRecord } from './state/record'
import { localAccount } from './state/table'
import { Word } from './word'

export function accountAt(address: Word): StateRecord {
  return visibleAccount(localAccount(address))
}

export function noteUseOfEther(): void {
  store<u32>(HAS_USED_ETHER, 1)
}

/** Whether reaching an account counts as creating it, which since EIP-161 takes value. */
export function isNew(account: StateRecord, getsValue: bool): bool {
  // Before that, an empty account can exist. In forge all of them do.
  if (stateRevision < REVISION_SPURIOUS_DRAGON) return false
  return (getsValue || revision < REVISION_SPURIOUS_DRAGON) && account.isEmpty
}

/** Pays for an account whose code is needed, and loads it. `gas` is what is due if it is warm. */
export function payForCode(frame: Frame, account: StateRecord, gas: u32): bool {
  if (!frame.pay(isWarm(account) ? gas : gas + coldAccountGas)) return false
  warmAccount(account)
  useCode(account)
  return true
}

/** Replaces the address with what BALANCE, EXTCODESIZE or EXTCODEHASH gives. */
export function readAccount(frame: Frame, opcode: i32, word: Word): i32 {
  const account = accountAt(word)
  const gas = opcode === Op.ExtCodeSize ? codeGas : opcode === Op.Balance ? balanceGas : codeHashGas
  if (!frame.pay(isWarm(account) ? gas : gas + coldAccountGas)) return HALT_OUT_OF_GAS
  warmAccount(account)
  if (opcode === Op.ExtCodeSize) {
    useCode(account)
    word.setSmall(account.code.size)
  } else if (opcode === Op.Balance) {
    noteUseOfEther()
    word.set(account.value)
  } else if (account.isEmpty) word.setSmall(0)
  else host.hashCode(account.codeId, word.address)
  return CONTINUE
}

export function copyExternalCode(frame: Frame, address: Word): i32 {
  const id = accountAt(address).id
  if (!frame.pay(codeGas)) return HALT_OUT_OF_GAS
  frame.drop(4)
  const destination = address.below(1)
  const size = address.below(3)
  const failure = reserveRange(frame, destination, size, Gas.CopyWord)
  if (failure !== CONTINUE) return failure
  const account = StateRecord.at(id)
  if (!payForCode(frame, account, 0)) return HALT_OUT_OF_GAS
  if (!size.isZero) {
    const offset = u32(min(address.below(2).saturated, u64(i32.MAX_VALUE)))
    host.copyCode(account.codeId, frame.memoryAt(destination), offset, u32(size.limb0))
  }
  return CONTINUE
}

/** Returns STOP or a reason to halt. */
export function selfDestruct(frame: Frame, address: Word): i32 {
  if (frame.gasLeft < u64(selfDestructGas)) return HALT_OUT_OF_GAS
  const beneficiary = accountAt(address)
  frame.gasLeft -= selfDestructGas
  if (frame.isStatic) return HALT_STATIC_WRITE
  if (!frame.pay(isWarm(beneficiary) ? 0 : coldBeneficiaryGas)) return HALT_OUT_OF_GAS
  const account = frame.account
  const balance = Word.at(LEFT_OPERAND)
  noteUseOfEther()
  balance.set(account.value)
  warmAccount(beneficiary)
  const creationGas = isNew(beneficiary, !balance.isZero) ? newBeneficiaryGas : 0
  const removable = load<u32>(REMEMBERS_CREATIONS) !== 0 ? CREATED : JUST_CREATED
  const isRemoved = stateRevision < REVISION_CANCUN || account.has(removable)
  if (beneficiary !== account) touch(beneficiary)
  const length = journalLength()
  if (beneficiary !== account) transfer(account, beneficiary, balance)
  else if (isRemoved && !balance.isZero) {
    touch(account)
    balance.negate()
    addEntry(UNDO_BALANCE_RAISED, account).set(balance)
    loadAccount(account)
    account.value.setSum(account.value, balance)
  }
  if (!account.has(JUST_DESTROYED)) frame.refund += selfDestructRefund
  if (isRemoved) raiseFlags(account, TOUCHED | DESTROYED | JUST_DESTROYED)
  joinSince(length)
  return frame.pay(creationGas) ? Op.Stop : HALT_OUT_OF_GAS
}
