import type { AbiFunction } from 'abitype'
import { type AbiField, selectorOf, tryDecode } from '#cheatcodes'
import type { Contract, InvariantConfig } from '#compiler'
import { type Address, fromHex, type Hex, toAddress, toHex } from '#evm'
import { encodeCall } from '../calldata.ts'
import { type Fixtures, fixtureValues } from '../fixture-values.ts'
import type { SavedCall } from '../saved-failures.ts'
import {
  fromAbiValues,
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
]

/** One call of a sequence. */
export interface Step {
  readonly action: Action
  readonly input: StepInput
}

export interface PlayedStep extends Step {
  readonly hasReverted: boolean
  /** The calls that `call_override` made during it, as people read them. */
  readonly reentries: readonly string[]
}

export const SENDER = scalar('sender', 160)

/** A limit of 10 allows delays up to 9, as in forge. */
function below(limit = 0): Scalar {
  return { ...scalar('number', 32), max: BigInt(Math.max(0, limit - 1)) }
}

/** A target, made ready for drawing and sending calls. */
export class Action {
  readonly target: Target
  readonly parameters: Tuple
  /** The shape of a StepInput, so that guidance and shrinking work on senders and delays too. */
  readonly shape: Tuple
  /** Whether it has more to choose than a sender. */
  readonly hasChoices: boolean
  readonly fixtures: readonly (readonly Value[])[]
  readonly counts: Record<'calls' | 'reverts' | 'discards', number>
  /** Keeps its comparisons apart from those of other functions. */
  readonly context: number
  /** Inputs that showed something new. */
  readonly corpus: StepInput[] = []
  private readonly selector: Uint8Array

  constructor(
    target: Target,
    config: InvariantConfig,
    fixtures: Fixtures,
    counts: Action['counts'],
  ) {
    const { method } = target
    this.target = target
    this.parameters = shapeOfFields(method.inputs)
    this.shape = tuple([
      this.parameters,
      SENDER,
      below(config.maxTimeDelay),
      below(config.maxBlockDelay),
      below(config.callOverride ? 2 ** 32 : 0),
    ])
    this.hasChoices =
      method.inputs.length > 0 || Boolean(config.maxTimeDelay || config.maxBlockDelay)
    this.fixtures = fixtureValues(method.inputs, fixtures)
    this.counts = counts
    this.selector = fromHex(method.selector)
    this.context = selectorOf(this.selector) as number
  }

  calldata(args: Input): Uint8Array {
    return encodeCall(this.selector, this.parameters, args)
  }
}

export function toSavedCall({ action, input }: Step): SavedCall {
  const [args, sender, warp, roll, reentrySeed] = input
  return {
    sender: toAddress(sender),
    target: action.target.address,
    calldata: toHex(action.calldata(args)),
    ...(warp > 0n && { warp: String(warp) }),
    ...(roll > 0n && { roll: String(roll) }),
    ...(reentrySeed > 0n && { reentrySeed: String(reentrySeed) }),
  }
}

/** Undefined unless the call is to one of these actions. */
export function fromSavedCall(call: SavedCall, actions: readonly Action[]): Step | undefined {
  const { sender, target, calldata, warp = 0, roll = 0, reentrySeed = 0 } = call
  const action = actions.find(
    ({ target: { address, method } }) => address === target && calldata.startsWith(method.selector),
  )
  const inputs = action?.target.method.inputs ?? []
  const args = tryDecode(inputs, fromHex(calldata), 4)
  if (!action || !args || !sender) return undefined
  return {
    action,
    input: [
      fromAbiValues(inputs, args),
      BigInt(sender),
      BigInt(warp),
      BigInt(roll),
      BigInt(reentrySeed),
    ],
  }
}
