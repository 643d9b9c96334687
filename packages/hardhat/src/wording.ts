// Tests compare these messages, as in `rejectedWith("reverted with custom error 'Locked()'")`.

import { AbiCoder, type ErrorFragment, type Interface } from 'ethers'
import { type FailureReason, type Fault, type TransactionResult, toHex } from '#evm'

const EXCEPTION = 'VM Exception while processing transaction: '
const ERROR = '0x08c379a0'
const PANIC = '0x4e487b71'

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

function format(value: unknown): string {
  if (Array.isArray(value)) return `[${Array.from(value, format).join(', ')}]`
  return typeof value === 'string' ? `"${value}"` : String(value)
}

/** The custom errors of the contracts that any connection has asked for, by selector. */
const errors = new Map<string, ErrorFragment>()

export function learnErrors(abi: Interface): void {
  abi.forEachError((error) => errors.set(error.selector, error))
}

/** Undefined for data that is no known error. */
function describeRevert(data: string): string | undefined {
  const selector = data.slice(0, 10)
  const error = errors.get(selector)
  const types = error?.inputs ?? { [ERROR]: ['string'], [PANIC]: ['uint256'] }[selector]
  try {
    const values = types && [...AbiCoder.defaultAbiCoder().decode(types, `0x${data.slice(10)}`)]
    if (!values) return undefined
    if (error) return `custom error '${error.name}(${values.map(format).join(', ')})'`
    if (selector === ERROR) return `reason string '${values[0]}'`
    const code = `0x${values[0].toString(16)}`
    return `panic code ${code} (${PANICS[code] ?? 'Unknown panic code'})`
  } catch {
    // The arguments are malformed.
    return undefined
  }
}

/** `explain` gives the runtime's own words, which know cheatcodes' errors and the remedy for a limit. */
export function describeFailure(
  { reason, output }: TransactionResult,
  explain: () => string,
): string {
  if (reason) return `${describeHalt(reason)} (${explain()})`
  const data = toHex(output)
  const known = describeRevert(data)
  if (known) return `${EXCEPTION}reverted with ${known}`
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
  if (rule !== 'funds') return undefined
  return `Sender doesn't have enough funds to send tx. The max upfront cost is: ${bound} and the sender's balance is: ${given}.`
}
