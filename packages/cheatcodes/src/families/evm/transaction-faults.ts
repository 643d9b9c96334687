import {
  type Fault,
  InvalidTransaction,
  type Machine,
  type NestedTransactionRequest,
  type Outcome,
  type Terms,
} from '#evm'
import { CheatError } from '../../cheat-error.ts'

const EIPS_OF_TYPES = [2930, 1559, 4844, 7702]

/** forge checks neither the sender's code nor Osaka's cap on gas, unless a cheatcode says so. */
export const FORGE_TERMS: Terms = { paysFees: true, hasRealSender: true, settlesAsCheated: true }

export function inRevmsWords(fault: Fault): string {
  switch (fault.rule) {
    case 'type':
      return `Eip${EIPS_OF_TYPES[Number(fault.type) - 1]} is not supported`
    case 'chainId':
      return 'invalid chain ID'
    case 'gasCap':
      return `transaction gas limit (${fault.given}) is greater than the cap (${fault.bound})`
    case 'priorityFee':
      return 'priority fee is greater than max fee'
    case 'baseFee':
      return 'gas price is less than basefee'
    case 'blobFee':
      return `blob gas price (${fault.bound}) is greater than max fee per blob gas (${fault.given})`
    case 'blobCount':
      if (fault.given === 0n) return 'empty blobs'
      return `too many blobs, have ${fault.given}, max ${fault.bound}`
    case 'blobCreation':
      return 'blob create transaction'
    case 'blobVersion':
      return 'blob version not supported'
    case 'authorizedCreation':
      return 'authorization list tx has invalid fields'
    case 'noAuthorizations':
      return 'empty authorization list'
    case 'blockGasLimit':
      return 'caller gas limit exceeds the block gas limit'
    case 'initCodeSize':
      return 'create initcode size limit'
    case 'intrinsicGas':
      return `call gas cost (${fault.bound}) exceeds the gas limit (${fault.given})`
    case 'gasFloor':
      return `gas floor (${fault.bound}) exceeds the gas limit (${fault.given})`
    case 'contractSender':
      return 'reject transactions from senders with deployed code'
    case 'nonceOverflow':
      return 'nonce overflow in transaction'
    case 'nonce':
      return `nonce ${fault.given} too ${fault.given < fault.bound ? 'low' : 'high'}, expected ${fault.bound}`
    case 'funds':
      return `lack of funds (${fault.given}) for max fee (${fault.bound})`
  }
}

/** Runs a transaction inside the test's. An invalid one fails the cheatcode, after `prefix`. */
export async function runOrFail(
  evm: Machine,
  request: NestedTransactionRequest,
  terms: Terms,
  prefix = '',
): Promise<Outcome> {
  try {
    return await evm.callAsTransaction(request, terms)
  } catch (error) {
    if (!(error instanceof InvalidTransaction && error.fault)) throw error
    throw new CheatError(`${prefix}transaction validation error: ${inRevmsWords(error.fault)}`)
  }
}
