// How a frame makes a message, and what a creation leaves when its frame has ended.
// Messages are made from the same fields in the same order, which keeps their constructor optimised.

import { type ExecResult, Message } from '@ethereumjs/evm'
import { type Hardfork, isAtLeast } from '../../hardfork.ts'
import type { CallKind } from '../../inspector.ts'
import { Code, MAX_CODE_SIZE } from '../../state/code.ts'
import type { Store } from '../../state/store.ts'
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
