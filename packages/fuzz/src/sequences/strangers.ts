// A unit test may act as anyone, such as an owner whose address comes from a key. A campaign may not.

import { digest } from '#compiler'
import type { Fuzzer } from '../fuzzer.ts'
import { type Input, memberOf, type Shape, type Value } from '../shapes.ts'
import type { Senders } from './senders.ts'
import type { Step, StepInput } from './steps.ts'

/** Puts a stranger in the place of each address that the campaign could not draw, always the same one. */
export function withStrangers(
  { action, input }: Step,
  { fuzzer, senders }: { fuzzer: Fuzzer; senders: Senders },
  hasCode: (address: bigint) => boolean,
): Step {
  const replace = (shape: Shape, value: Value): Value => {
    if (shape.kind === 'blob') return value
    if (shape.kind !== 'scalar')
      return (value as Input).map((member, index) => replace(memberOf(shape, index), member))
    if (shape.role !== 'address' && shape.role !== 'sender') return value
    const address = value as bigint
    // A contract that the sequence has made can be named, but sends nothing.
    if (fuzzer.isInTheOpen(address) || (shape.role === 'address' && hasCode(address)))
      return address
    if (senders.targeted.length > 0) return senders.standInFor(address)
    return senders.standInFor(BigInt(`0x${digest(String(address))}`))
  }
  return { action, input: replace(action.shape, input) as unknown as StepInput }
}
