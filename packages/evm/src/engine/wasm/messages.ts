// What a message does to accounts before its code runs and after, and how an instruction makes one.
// Messages are made from the same fields in the same order, which keeps their constructor optimised.

import { type ExecResult, Message } from '@ethereumjs/evm'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import type { CallKind } from '../../inspector.ts'
import type { Account } from '../../state/account.ts'
import { Code, MAX_CODE_SIZE } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import { MAX_BALANCE } from '../../transaction/types.ts'
import type { MessageCall } from '../message-call.ts'
import { halt } from '../results.ts'
import type { CoreFrame } from './frame.ts'

const CODE_BYTE_GAS = 200
/** New code may not start with this byte (EIP-3541). */
const RESERVED_PREFIX = 0xef

/** The message that a frame has stopped to send. */
export function messageFrom(frame: CoreFrame, kind: CallKind): Message {
  const self = frame.account.address
  const callee = kind === 'create' || kind === 'create2' ? undefined : frame.callee.address
  const delegatecall = kind === 'delegatecall'
  const borrowsCode = delegatecall || kind === 'callcode'
  return new Message({
    caller: delegatecall ? frame.caller.address : self,
    to: borrowsCode ? self : callee,
    codeAddress: borrowsCode ? callee : undefined,
    value: delegatecall ? frame.value : frame.childValue,
    data: frame.takeData(),
    gasLimit: frame.childGas,
    depth: frame.depth + 1,
    isStatic: frame.isStatic || kind === 'staticcall',
    delegatecall,
    salt: kind === 'create2' ? frame.childSalt : undefined,
  })
}

/** The message that the core has opened a frame for, without the host. */
export function messageOf(frame: CoreFrame, kind: CallKind): Message {
  return new Message({
    caller: frame.caller.address,
    to: frame.account.address,
    codeAddress: frame.codeAccount.address,
    value: frame.value,
    data: frame.callData,
    gasLimit: frame.gasLimit,
    depth: frame.depth,
    isStatic: frame.isStatic,
    delegatecall: kind === 'delegatecall',
    salt: undefined,
  })
}

/** Moves the message's value. Returns a result if it cannot. */
export function transfer(store: Store, message: Message, to: Account): ExecResult | undefined {
  const { value } = message
  if (message.delegatecall || message.caller === message.to) return undefined
  const from = value === 0n ? undefined : store.accountOf(message.caller)
  if (from) store.touch(from)
  store.touch(to)
  if (!from) return undefined
  if (to.balance + value <= MAX_BALANCE) return void store.transfer(from, to, value)
  // forge has taken a call's value from its sender by now, past the journal.
  store.load(from)
  if (message.to) from.balance -= value
  return halt('OverflowPayment', message.gasLimit)
}

/** Readies the account that init code will run in. Returns a result if it cannot. */
export function openAccount(
  store: Store,
  call: MessageCall,
  account: Account,
  hardfork: Hardfork,
): ExecResult | undefined {
  if (account.nonce > 0n || !account.code.isEmpty) {
    return halt('CreateCollision', call.gasLimit, call.gasLimit)
  }
  call.createdAddress = account.hex
  store.markCreated(account)
  // The entry for the creation undoes this too.
  if (isAtLeast(hardfork, 'spuriousDragon')) account.nonce = 1n
  return transfer(store, call.message, account)
}

/** Makes what init code has returned the account's code, and returns the creation's result. */
export function depositCode(
  store: Store,
  frame: CoreFrame,
  result: ExecResult,
  sizeLimit: number,
  hardfork: Hardfork,
): ExecResult {
  const { gasLimit, gasLeft } = frame
  const bytes = result.returnValue
  if (bytes.length > (isAtLeast(hardfork, 'spuriousDragon') ? sizeLimit : MAX_CODE_SIZE)) {
    return halt('CreateContractSizeLimit', gasLimit, gasLeft)
  }
  if (bytes[0] === RESERVED_PREFIX && isAtLeast(hardfork, 'london')) {
    return halt('CreateContractStartingWithEF', gasLimit, gasLeft)
  }
  const depositGas = BigInt(bytes.length * CODE_BYTE_GAS)
  if (depositGas > gasLeft) return halt('OutOfGas', gasLimit, gasLeft)
  store.setCode(frame.account, Code.of(bytes), Code.UNSET)
  result.executionGasUsed += depositGas
  return result
}
