import {
  type AbiField,
  type AbiValue,
  CONSOLE_ADDRESS,
  canonicalSignature,
  type Dispatcher,
  fieldsOf,
  findConsoleEntry,
  hashSignature,
  parseAbiFields,
  selectorOf,
  tryDecode,
} from '#cheatcodes'
import type { Build, Contract } from '#compiler'
import { type Address, type Call, type Hex, type Log, toHex } from '#evm'
import { tryFindFunction } from '#project'

export interface FunctionSignature {
  /** Such as `transfer(address,uint256)`. */
  readonly text: string
  readonly inputs: readonly AbiField[]
  readonly outputs: readonly AbiField[]
}

interface EventSignature {
  readonly name: string
  readonly inputs: readonly (AbiField & { readonly isIndexed: boolean })[]
}

interface DecodedEvent extends EventSignature {
  /** As the log holds them. A value is undefined if its topic does not fit its type. */
  readonly args: readonly { field: AbiField; topic?: Uint8Array; value: AbiValue | undefined }[]
}

/** An indexed value of such a type is only a hash. */
const HASHED = ['array', 'tuple', 'string', 'bytes']
const [{ type: HASH }] = fieldsOf('bytes32') as [AbiField]

/** forge's names for the precompiles, with their words of input and output where those are fixed. */
const PRECOMPILES: Record<number, [name: string, inputs?: string[], outputs?: string[]]> = {
  1: ['ecrecover', ['bytes32', 'uint8', 'uint256', 'uint256'], ['address']],
  2: ['sha256'],
  3: ['ripemd'],
  4: ['identity'],
  5: ['modexp'],
  6: ['ecadd', ['uint256', 'uint256', 'uint256', 'uint256'], ['uint256', 'uint256']],
  7: ['ecmul', ['uint256', 'uint256', 'uint256'], ['uint256', 'uint256']],
  8: ['ecpairing'],
  9: ['blake2f'],
  10: ['pointEvaluation'],
  11: ['bls12G1Add'],
  12: ['bls12G1Msm'],
  13: ['bls12G2Add'],
  14: ['bls12G2Msm'],
  15: ['bls12PairingCheck'],
  16: ['bls12MapFpToG1'],
  17: ['bls12MapFp2ToG2'],
  256: ['p256Verify', ['bytes32', 'uint256', 'uint256', 'uint256', 'uint256'], ['bool']],
}

export function precompileSignature(address: Address): FunctionSignature | undefined {
  const [name, inputs = [], outputs = []] = PRECOMPILES[Number(address)] ?? []
  if (name === undefined) return undefined
  return { text: `${name}(${inputs})`, inputs: fieldsOf(...inputs), outputs: fieldsOf(...outputs) }
}

export function cheatSignature(
  { table }: Dispatcher,
  address: Address,
  data: Uint8Array,
): FunctionSignature | undefined {
  const selector = selectorOf(data)
  if (selector === undefined) return undefined
  const entry =
    address === CONSOLE_ADDRESS ? findConsoleEntry(selector) : table.find(address, selector)
  return entry && { outputs: [], ...entry, text: canonicalSignature(entry.name, entry.inputs) }
}

/** The signature of the contract's function that calldata selects. */
export function ownSignature({ selectors }: Contract, data: Uint8Array): string | undefined {
  const selector = toHex(data.subarray(0, 4))
  return Object.keys(selectors).find((signature) => selectors[signature] === selector)
}

/** Such as `view`, for the contract's function that calldata selects. */
export function mutabilityOf(
  build: Build,
  contract: Contract,
  data: Uint8Array,
): string | undefined {
  const signature = ownSignature(contract, data)
  const functions = build.details(contract).abi.filter((item) => item.type === 'function')
  return functions.find(
    ({ name, inputs }) => canonicalSignature(name, parseAbiFields(inputs)) === signature,
  )?.stateMutability
}

/** `receive()` or `fallback()`, if the contract has one for calldata that selects no function. */
export function catchAllOf(build: Build, contract: Contract, data: Uint8Array): string | undefined {
  const kinds = data.length === 0 ? ['receive', 'fallback'] : ['fallback']
  const kind = kinds.find((one) => build.details(contract).abi.some(({ type }) => type === one))
  return kind && `${kind}()`
}

/** Why a contract reverts before any of its functions runs. */
export function refusalOf(
  build: Build,
  contract: Contract,
  { data, value }: Pick<Call, 'data' | 'value'>,
): 'unknownSelector' | 'notPayable' | undefined {
  if (!ownSignature(contract, data))
    return catchAllOf(build, contract, data) ? undefined : 'unknownSelector'
  const mutability = value > 0n && mutabilityOf(build, contract, data)
  return mutability && mutability !== 'payable' ? 'notPayable' : undefined
}

/** The functions and events of all of a build's contracts. */
export class Signatures {
  private readonly build: Build
  private readonly functions = new Map<Hex, { contract: Contract; text: string }>()
  private readonly events = new Map<string, EventSignature>()

  constructor(build: Build) {
    this.build = build
    for (const contract of build.contracts) {
      for (const [text, selector] of Object.entries(contract.selectors)) {
        if (!this.functions.has(selector)) this.functions.set(selector, { contract, text })
      }
    }
    for (const { name, inputs: parameters, anonymous } of build.errorsAndEvents().events) {
      const inputs = parseAbiFields(parameters).map((field, index) => ({
        ...field,
        isIndexed: parameters[index]?.indexed === true,
      }))
      const topicCount = 1 + inputs.filter(({ isIndexed }) => isIndexed).length
      const key = `${toHex(hashSignature(name, inputs))} ${topicCount}`
      if (!anonymous && !this.events.has(key)) this.events.set(key, { name, inputs })
    }
  }

  /** The contract's own function if it has that selector, or else anyone's. */
  function(data: Uint8Array, owner?: Contract): FunctionSignature | undefined {
    const own = owner && ownSignature(owner, data)
    const found = own
      ? { contract: owner, text: own }
      : this.functions.get(toHex(data.subarray(0, 4)))
    if (!found) return undefined
    const { contract, text } = found
    // A library's ABI leaves out functions that write, and its signatures name their structs.
    return { inputs: [], outputs: [], ...tryFindFunction(this.build, contract, text), text }
  }

  /** Undefined for an event that the project does not declare, or whose data does not fit. */
  event({ topics: [first, ...topics], data }: Log): DecodedEvent | undefined {
    const event = first && this.events.get(`${toHex(first)} ${topics.length + 1}`)
    const plain = event?.inputs.filter(({ isIndexed }) => !isIndexed)
    const inData = plain && tryDecode(plain, data)
    if (!event || !inData) return undefined
    const args = event.inputs.map((input) => {
      if (!input.isIndexed) return { field: input, value: inData.shift() }
      const field = HASHED.includes(input.type.kind) ? { ...input, type: HASH } : input
      const topic = topics.shift() as Uint8Array
      return { field, topic, value: tryDecode([field], topic)?.[0] }
    })
    return { ...event, args }
  }
}
