import type { AbiFunction } from 'abitype'
import { type AbiField, selectorOf } from '#cheatcodes'
import type { Build, Contract, InvariantConfig } from '#compiler'
import { type Address, fromHex, type Hex } from '#evm'
import { encodeCall } from '../calldata.ts'
import { withEnums } from '../enums.ts'
import { type Fixtures, fixtureValues } from '../fixture-values.ts'
import {
  type Input,
  type Scalar,
  scalar,
  shapeOfFields,
  type Tuple,
  tuple,
  type Value,
} from '../shapes.ts'

export interface Method {
  signature: string
  selector: Hex
  inputs: AbiField[]
  outputs: AbiField[]
  abi: AbiFunction
}

/** A function for the campaign to call. */
export interface Target {
  address: Address
  /** For a function of an interface, the contract that declares it. */
  contract: Contract
  method: Method
}

/**
 * The delays are added to the block's time and number before the call. The seed decides what
 * `call_override` does during it, and zero is nothing.
 */
export type StepInput = readonly [
  args: Input,
  sender: bigint,
  warp: bigint,
  roll: bigint,
  reentrySeed: bigint,
  value: bigint,
]

/** One call of a sequence. */
export interface Step {
  readonly action: Action
  readonly input: StepInput
}

/** The ether that a call was really sent. */
export interface Payment {
  readonly value: bigint
  /** Whether the sender was given it first. */
  readonly isMinted: boolean
}

export interface PlayedStep extends Step {
  readonly hasReverted: boolean
  /** The calls that `call_override` made during it, as people read them. */
  readonly reentries: readonly string[]
  readonly payment: Payment | undefined
}

/** Calls from the state after `setUp`, and the seed that the random cheatcodes have in them. */
export interface Sequence<Kind extends Step = Step> {
  readonly steps: readonly Kind[]
  readonly cheatSeed: bigint
}

export const SENDER = scalar('sender', 160)
/** About all the ether that there is. */
const VALUE = scalar('number', 87)

/** A limit of 10 allows delays up to 9, as in forge. */
function below(limit = 0): Scalar {
  return { ...scalar('number', 32), max: BigInt(Math.max(0, limit - 1)) }
}

export interface ActionSources {
  build: Build
  config: InvariantConfig
  fixtures: Fixtures
}

/** A target, made ready for drawing and sending calls. */
export class Action {
  readonly target: Target
  /** Such as `Pool.put`. */
  readonly name: string
  readonly parameters: Tuple
  /** The shape of a StepInput, so that guidance and shrinking work on senders, delays and ether too. */
  readonly shape: Tuple
  /** Whether it has more to choose than a sender. */
  readonly hasChoices: boolean
  /** The percentage of its calls that are sent ether. */
  readonly payingPercent: number
  readonly fixtures: readonly (readonly Value[])[]
  /** Keeps its comparisons apart from those of other functions. */
  readonly context: number
  /** Inputs that showed something new. */
  readonly corpus: StepInput[] = []
  private readonly selector: Uint8Array

  constructor(target: Target, { build, config, fixtures }: ActionSources) {
    const { contract, method } = target
    const isPayable = method.abi.stateMutability === 'payable' && config.payableValueWeight > 0
    this.target = target
    this.name = `${contract.name}.${method.abi.name}`
    this.parameters = withEnums(build, shapeOfFields(method.inputs), method.abi.inputs)
    this.shape = tuple([
      this.parameters,
      SENDER,
      below(config.maxTimeDelay),
      below(config.maxBlockDelay),
      below(config.callOverride ? 2 ** 32 : 0),
      isPayable ? VALUE : below(0),
    ])
    this.hasChoices =
      method.inputs.length > 0 || isPayable || Boolean(config.maxTimeDelay || config.maxBlockDelay)
    this.payingPercent = isPayable ? config.payableValueWeight : 0
    this.fixtures = fixtureValues(method.inputs, fixtures)
    this.selector = fromHex(method.selector)
    this.context = selectorOf(this.selector) as number
  }

  calldata(args: Input): Uint8Array {
    return encodeCall(this.selector, this.parameters, args)
  }
}

/** The same input with one member replaced. */
export function inputWith<Index extends number>(
  input: StepInput,
  index: Index,
  member: StepInput[Index],
): StepInput {
  return (input as Input).with(index, member) as unknown as StepInput
}
