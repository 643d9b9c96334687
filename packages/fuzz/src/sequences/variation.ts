import { isDeepStrictEqual } from 'node:util'
import type { Fuzzer } from '../fuzzer.ts'
import { knobsOf, replaceAt } from '../knobs.ts'
import { mutate } from '../mutation.ts'
import type { Random } from '../random.ts'
import { type Input, type Value, wrap } from '../shapes.ts'
import type { Planner } from './planner.ts'
import { type Action, inputWith, type Step } from './steps.ts'

const MAX_ELEMENTS = 8
const IMITATION_PERCENT = 75

/** Code compares its arguments with each other and with small numbers, and overflows near the ends. */
function relate({ random, generator }: Fuzzer, { action, input: [args] }: Step): Input {
  const numbers = knobsOf(action.parameters, args, MAX_ELEMENTS).flatMap((knob) =>
    knob.kind === 'scalar' && knob.shape.role === 'number' ? knob : [],
  )
  if (numbers.length === 0) return mutate(generator, action.parameters, args)
  let related = args
  do {
    const { shape, path } = random.pick(numbers)
    const near = random.chance(40) ? random.pick(numbers).value : 0n
    const distance = random.bits(random.below(near === 0n ? 8 : 4))
    const value = wrap(shape, near + (random.chance(near === 0n ? 75 : 50) ? distance : -distance))
    if (!generator.sources.isReserved(value)) related = replaceAt(related, path, value)
  } while (random.chance(40))
  return related
}

/** A call of the same function that differs in a place or two. */
export function varyStep(fuzzer: Fuzzer, planner: Planner, step: Step): Step {
  const { random, generator } = fuzzer
  const { action, input } = step
  if (action.parameters.members.length === 0 || random.chance(10)) {
    const fresh = planner.fresh(action).input
    return { action, input: random.chance(30) ? fresh : inputWith(fresh, 0, input[0]) }
  }
  const args = random.chance(50)
    ? relate(fuzzer, step)
    : mutate(generator, action.parameters, input[0])
  return { action, input: inputWith(input, 0, args) }
}

/** Mostly gives a call the sender and delays of a model, and the arguments that have the same types. */
export function imitate(random: Random, { action, input }: Step, model: Step): Step {
  const nameOf = ({ target }: Action, index: number): string | undefined =>
    target.method.abi.inputs[index]?.name
  const args = action.parameters.members.map((shape, index): Value => {
    const alike = model.action.parameters.members.flatMap((other, at) =>
      isDeepStrictEqual(other, shape) ? at : [],
    )
    if (alike.length === 0 || !random.chance(IMITATION_PERCENT)) return input[0][index] as Value
    const name = nameOf(action, index)
    const namesake = alike.find((at) => name && nameOf(model.action, at) === name)
    return model.input[0][namesake ?? random.pick(alike)] as Value
  })
  const [, sender, warp, roll] = random.chance(IMITATION_PERCENT) ? model.input : input
  return { action, input: [args, sender, warp, roll, input[4], input[5]] }
}
