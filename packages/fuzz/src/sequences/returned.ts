// Ids, handles and receipts cannot be guessed, but the call that made one has returned it.

import { tryDecode } from '#cheatcodes'
import { equalBytes } from '#evm'
import type { Generator } from '../generator.ts'
import { isPlainText, type Knob, knobsOf, replaceAt } from '../knobs.ts'
import { fits, fromAbiValues, type Input, shapeOfFields } from '../shapes.ts'
import type { Action } from './steps.ts'

const MAX_ELEMENTS = 8
const MAX_CALLS_BACK = 32
const MAX_DRAWS = 3

/** What a call of a sequence has returned, linked to what the calls before it did. */
export class Returned {
  readonly previous: Returned | undefined
  private readonly action: Action
  private readonly output: Uint8Array
  private decoded: Knob[] | undefined = undefined

  constructor(action: Action, output: Uint8Array, previous: Returned | undefined) {
    this.action = action
    this.output = output
    this.previous = previous
  }

  get values(): Knob[] {
    if (!this.decoded) {
      const { outputs } = this.action.target.method
      const values = tryDecode(outputs, this.output)
      const input = values && fromAbiValues(outputs, values)
      this.decoded = input ? knobsOf(shapeOfFields(outputs), input, MAX_ELEMENTS) : []
    }
    return this.decoded
  }

  /** Whether this call or an earlier one has returned the value. */
  has(wanted: bigint | Uint8Array): boolean {
    const isWanted = ({ kind, value }: Knob): boolean =>
      kind === 'blob' && typeof wanted !== 'bigint' ? equalBytes(value, wanted) : value === wanted
    for (let call: Returned | undefined = this; call; call = call.previous)
      if (call.values.some(isWanted)) return true
    return false
  }
}

function suits(parameter: Knob, given: Knob, { sources }: Generator): boolean {
  if (parameter.kind === 'blob' && given.kind === 'blob')
    return parameter.shape.isText ? given.shape.isText && isPlainText(given.value) : true
  if (parameter.kind !== 'scalar' || given.kind !== 'scalar') return false
  return (
    parameter.shape.role === given.shape.role &&
    parameter.shape.bits > 1 &&
    fits(parameter.shape, given.value) &&
    !sources.isReserved(given.value)
  )
}

/** The same arguments, with one replaced by a value of its type that an earlier call has returned. */
export function withReturnedValue(
  generator: Generator,
  { parameters }: Action,
  args: Input,
  last: Returned,
): Input {
  const { random } = generator.sources
  const knobs = knobsOf(parameters, args, MAX_ELEMENTS)
  let source = last
  for (let draws = 0; draws < MAX_DRAWS && knobs.length > 0; draws++) {
    const distance = random.below(random.chance(50) ? 2 : MAX_CALLS_BACK)
    for (let left = distance; left > 0; left--) source = source.previous ?? last
    const knob = random.pick(knobs)
    const suitable = source.values.filter((given) => suits(knob, given, generator))
    if (suitable.length > 0) return replaceAt(args, knob.path, random.pick(suitable).value)
  }
  return args
}
