// Tests compare these messages, as in `rejectedWith("reverted with custom error 'Locked()'")`.

import {
  type AbiField,
  type AbiType,
  type AbiValue,
  type RevertDecoder,
  tupleMembers,
} from '#cheatcodes'
import {
  type Address,
  checksumAddress,
  type FailureReason,
  type Fault,
  type TransactionResult,
  toHex,
} from '#evm'
import type { Diagnosis } from '#runtime'

const EXCEPTION = 'VM Exception while processing transaction: '

const PANICS: Record<string, string> = {
  '0x1': 'Assertion error',
  '0x11': 'Arithmetic operation overflowed outside of an unchecked block',
  '0x12': 'Division or modulo division by zero',
  '0x21': 'Tried to convert a value into an enum, but the value was too big or negative',
  '0x22': 'Incorrectly encoded storage byte array',
  '0x31': '.pop() was called on an empty array',
  '0x32': 'Array accessed at an out-of-bounds or negative index',
  '0x41': 'Too much memory was allocated, or an array was created that is too large',
  '0x51': 'Called a zero-initialized variable of internal function type',
}

function describeHalt(reason: FailureReason): string {
  if (/OOG|OutOfGas/.test(reason)) return 'Transaction ran out of gas'
  if (reason === 'InvalidFEOpcode' || reason === 'OpcodeNotFound')
    return `${EXCEPTION}invalid opcode`
  if (reason !== 'CreateContractSizeLimit') return 'Transaction reverted'
  return 'Transaction reverted: trying to deploy a contract whose code is too large'
}

function formatAll(fields: readonly AbiField[], values: readonly AbiValue[]): string {
  return fields.map(({ type }, at) => format(type, values[at] as AbiValue)).join(', ')
}

function format(type: AbiType, value: AbiValue): string {
  if (type.kind === 'tuple')
    return `[${formatAll(type.fields, tupleMembers(type.fields, value as AbiValue[]))}]`
  if (type.kind === 'array')
    return `[${(value as AbiValue[]).map((item) => format(type.element, item)).join(', ')}]`
  if (type.kind === 'address') return `"${checksumAddress(value as Address)}"`
  return typeof value === 'string' ? `"${value}"` : String(value)
}

/** Undefined for data that is no known error, and for a cheatcode's, which Hardhat does not have. */
function describeRevert(output: Uint8Array, decoder: RevertDecoder): string | undefined {
  const error = decoder.decode(output)
  if (!error || error.name === 'CheatcodeError') return undefined
  const { name, inputs, values } = error
  if (name === 'Error') return `reason string '${values[0]}'`
  if (name !== 'Panic') return `custom error '${name}(${formatAll(inputs, values)})'`
  const code = `0x${(values[0] as bigint).toString(16)}`
  return `panic code ${code} (${PANICS[code] ?? 'Unknown panic code'})`
}

function describeRefusal(diagnosis: Diagnosis): string | undefined {
  const { call, cause } = diagnosis.findRefusal() ?? {}
  if (!call) return undefined
  if (cause === 'notPayable') return `non-payable function was called with value ${call.value}`
  const missing = call.data.length === 0 ? 'fallback nor receive' : 'fallback'
  return `function selector was not recognized and there's no ${missing} function`
}

/** It adds the runtime's own words where those know more: a cheatcode's error, or the remedy for a limit. */
export function describeFailure(result: TransactionResult, diagnosis: Diagnosis): string {
  const { reason, output } = result
  const explain = (): string => diagnosis.describe(result)
  if (reason) return `${describeHalt(reason)} (${explain()})`
  const known = describeRevert(output, diagnosis.decoder)
  if (known) return `${EXCEPTION}reverted with ${known}`
  const data = toHex(output)
  const refusal = data === '0x' && describeRefusal(diagnosis)
  if (refusal) return `Transaction reverted: ${refusal}`
  if (data === '0x') return `Transaction reverted without a reason string (${explain()})`
  const unknown = `${EXCEPTION}reverted with an unrecognized custom error (return data: ${data})`
  return output.length % 32 === 4 ? `${unknown}: ${explain()}` : unknown
}

/** Undefined where the runtime's own words serve. */
export function describeFault(fault: Fault): string | undefined {
  if (!('given' in fault)) return undefined
  const { rule, given, bound } = fault
  if (rule === 'intrinsicGas') return `Transaction requires at least ${bound} gas but got ${given}`
  if (rule === 'nonce') {
    return `Nonce too ${given < bound ? 'low' : 'high'}. Expected nonce to be ${bound} but got ${given}.`
  }
  if (rule === 'baseFee') {
    return `Transaction maxFeePerGas (${given}) is too low for the next block, which has a baseFeePerGas of ${bound}`
  }
  if (rule !== 'funds') return undefined
  return `Sender doesn't have enough funds to send tx. The max upfront cost is: ${bound} and the sender's balance is: ${given}.`
}
