// How a frame makes a message, and what a creation leaves when its frame has ended.

import type { ExecResult, Message } from '@ethereumjs/evm'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import type { CallKind } from '../../inspector.ts'
import { Code, MAX_CODE_SIZE } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
import { CallMessage } from '../light-message.ts'
import { halt } from '../results.ts'
import type { CoreFrame } from './frame.ts'

const CODE_BYTE_GAS = 200
/** New code may not start with this byte (EIP-3541). */
const RESERVED_PREFIX = 0xef

/** The message that a frame has stopped to send. */
export function messageFrom(frame: CoreFrame, kind: CallKind): Message {
  const self = frame.account.address
  const callee = kind === 'create' || kind === 'create2' ? undefined : frame.callee.address
  const { childValue, childGas, depth } = frame
  const message = new CallMessage(self, callee, childValue, frame.takeData(), childGas, depth + 1)
  message.isStatic = kind === 'staticcall' || frame.isStatic
  if (kind === 'create2') message.salt = frame.childSalt
  if (kind !== 'delegatecall' && kind !== 'callcode') return message
  message.to = self
  message._codeAddress = callee
  if (kind === 'callcode') return message
  message.delegatecall = true
  message.caller = frame.caller.address
  message.value = frame.value
  return message
}

/** The message that the core has opened a frame for, without the host. */
export function messageOf(frame: CoreFrame, kind: CallKind): Message {
  const { caller, account, value, callData, gasLimit, depth } = frame
  const message = new CallMessage(caller.address, account.address, value, callData, gasLimit, depth)
  message._codeAddress = frame.codeAccount.address
  message.isStatic = frame.isStatic
  message.delegatecall = kind === 'delegatecall'
  return message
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
