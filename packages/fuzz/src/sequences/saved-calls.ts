import { tryDecode } from '#cheatcodes'
import { fromHex, toAddress, toHex } from '#evm'
import { adaptArguments, type Recording, type SavedCall } from '../recordings.ts'
import { fromAbiValues, type Input, type Scalar } from '../shapes.ts'
import type { Senders } from './senders.ts'
import type { Action, Sequence, Step, StepInput } from './steps.ts'

function toSavedCall({ action, input }: Step): SavedCall {
  const [args, sender, warp, roll, reentrySeed, value] = input
  return {
    sender: toAddress(sender),
    target: action.target.address,
    function: action.name,
    calldata: toHex(action.calldata(args)),
    ...(warp > 0n && { warp: String(warp) }),
    ...(roll > 0n && { roll: String(roll) }),
    ...(reentrySeed > 0n && { reentrySeed: String(reentrySeed) }),
    ...(value > 0n && { value: String(value) }),
  }
}

export function toRecording({ steps, cheatSeed }: Sequence): Recording {
  return { cheatSeed: String(cheatSeed), calls: steps.map(toSavedCall) }
}

function inputOf(args: Input, call: SavedCall): StepInput {
  const { sender = 0, warp = 0, roll = 0, reentrySeed = 0, value = 0 } = call
  return [args, BigInt(sender), BigInt(warp), BigInt(roll), BigInt(reentrySeed), BigInt(value)]
}

/** The very call that was saved. Undefined if the suite would not make it. */
export function exactStep(
  call: SavedCall,
  actions: readonly Action[],
  senders: Senders,
): Step | undefined {
  const { target, calldata } = call
  const action = actions.find(
    ({ target: { address, method } }) => address === target && calldata.startsWith(method.selector),
  )
  const inputs = action?.target.method.inputs ?? []
  const args = tryDecode(inputs, fromHex(calldata), 4)
  if (!action || !args || !senders.allows(BigInt(call.sender ?? 0))) return undefined
  const input = inputOf(fromAbiValues(inputs, args), call)
  // Only what is turned off counts: shrinking may have added delays up beyond their limit.
  const isTurnedOff = action.shape.members.some(
    (shape, index) => shape.kind === 'scalar' && shape.max === 0n && input[index] !== 0n,
  )
  return isTurnedOff ? undefined : { action, input }
}

/** A function is still itself at another address, in a renamed contract, or with other parameters. */
function likeness({ name, target: { address, method } }: Action, call: SavedCall): number {
  const hasSelector = call.calldata.startsWith(method.selector)
  const isAtAddress = address === call.target
  if (name === call.function) return 2 + 2 * Number(hasSelector) + Number(isAtAddress)
  return Number(hasSelector && isAtAddress)
}

/** The nearest call that the suite would make today, under today's settings. */
export function nearestStep(
  call: SavedCall,
  actions: readonly Action[],
  senders: Senders,
): Step | undefined {
  let [action, best]: [Action | undefined, number] = [undefined, 0]
  for (const each of actions)
    if (likeness(each, call) > best) [action, best] = [each, likeness(each, call)]
  const args =
    action && adaptArguments(call.calldata, action.target.method.inputs, action.parameters)
  if (!action || !args) return undefined
  const [, sender, ...amounts] = inputOf(args, call)
  const bounded = amounts.map((amount, index) => {
    const { max } = action.shape.members[index + 2] as Scalar
    return amount < max ? amount : max
  })
  return { action, input: [args, senders.standInFor(sender), ...bounded] as unknown as StepInput }
}
