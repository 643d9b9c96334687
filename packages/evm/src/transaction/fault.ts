import type { Address } from '../bytes.ts'

/** Why no block could hold a transaction. Where a rule compares two figures, it has both. */
export type Fault =
  | { readonly rule: 'blobCreation' | 'blobVersion' | 'authorizedCreation' | 'noAuthorizations' }
  | { readonly rule: 'type'; readonly type: bigint }
  | { readonly rule: 'contractSender' | 'nonceOverflow'; readonly sender: Address }
  | { readonly rule: Comparison; readonly given: bigint; readonly bound: bigint }

export type Comparison =
  | 'chainId'
  | 'gasCap'
  | 'priorityFee'
  | 'baseFee'
  | 'blobFee'
  | 'blobCount'
  | 'blockGasLimit'
  | 'initCodeSize'
  | 'intrinsicGas'
  | 'gasFloor'
  | 'nonce'
  | 'funds'

const TYPE_NEEDS = [
  'access lists need the Berlin hardfork',
  'EIP-1559 fees need the London hardfork; give a gasPrice instead',
  'blobs need the Cancun hardfork',
  'authorizations need the Prague hardfork',
]

// ethers and viem recognise a wrong nonce, too little gas and a lack of funds by these words.
function describe(fault: Fault): string {
  switch (fault.rule) {
    case 'type':
      return TYPE_NEEDS[Number(fault.type) - 1] ?? `there is no type ${fault.type}`
    case 'chainId':
      return `it is for chain ${fault.given}, and this is chain ${fault.bound}`
    case 'gasCap':
      return `its gas limit, ${fault.given}, is above the cap of ${fault.bound} (EIP-7825)`
    case 'priorityFee':
      return 'its priority fee is above its maximum fee'
    case 'baseFee':
      return `max fee per gas less than block base fee: ${fault.given} < ${fault.bound}`
    case 'blobFee':
      return `its blob fee, ${fault.given}, is below the block's, ${fault.bound}`
    case 'blobCount':
      return `it must carry 1 to ${fault.bound} blobs`
    case 'blobCreation':
      return 'a blob transaction cannot create a contract'
    case 'blobVersion':
      return 'a blob hash does not start with 0x01'
    case 'authorizedCreation':
      return 'a transaction with authorizations cannot create a contract'
    case 'noAuthorizations':
      return 'its list of authorizations is empty'
    case 'blockGasLimit':
      return `its gas limit, ${fault.given}, is above the block's, ${fault.bound}`
    case 'initCodeSize':
      return `its ${fault.given} bytes of init code exceed the limit of ${fault.bound}`
    case 'intrinsicGas':
    case 'gasFloor':
      return `intrinsic gas too low: it needs ${fault.bound} gas, and its limit is ${fault.given}`
    case 'contractSender':
      return `its sender, ${fault.sender}, has code (EIP-3607)`
    case 'nonceOverflow':
      return "its sender's nonce cannot go higher"
    case 'nonce':
      return `nonce too ${fault.given < fault.bound ? 'low' : 'high'}: it is ${fault.given}, and the sender's is ${fault.bound}`
    case 'funds':
      return `insufficient funds for gas * price + value: its sender has ${fault.given} wei and needs ${fault.bound}`
  }
}

/** A transaction that no block could hold. Nothing of it has been applied. */
export class InvalidTransaction extends Error {
  override readonly name = 'InvalidTransaction'
  /** Undefined for one that cannot even be decoded. */
  readonly fault: Fault | undefined

  constructor(fault: Fault | string, options?: ErrorOptions) {
    super(`invalid transaction: ${typeof fault === 'string' ? fault : describe(fault)}`, options)
    this.fault = typeof fault === 'string' ? undefined : fault
  }
}
