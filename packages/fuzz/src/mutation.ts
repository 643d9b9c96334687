import { type Generator, MAX_LENGTH } from './generator.ts'
import { isPlainText, type Knob, knobsOf, replaceAt } from './knobs.ts'
import { bitLength, type Input, type Scalar, type Tuple, type Value, wrap } from './shapes.ts'

const MAX_ELEMENTS = 16

/** The same few inputs are changed over and over. */
const knobsByParent = new WeakMap<Input, Knob[]>()

function mutateNumber(generator: Generator, shape: Scalar, value: bigint): bigint {
  const { random } = generator.sources
  const sign = random.chance(50) ? 1n : -1n
  switch (random.below(4)) {
    case 0:
      return value + sign * BigInt(1 + random.below(8))
    case 1:
      return value ^ (1n << BigInt(random.below(shape.bits)))
    case 2:
      return value + sign * random.bits(1 + random.below(bitLength(value) + 1))
    default:
      return sign > 0n ? value * 2n : value / 2n
  }
}

/** Removes, inserts, repeats or replaces one item. */
function edit<Item>(generator: Generator, items: readonly Item[], fresh: Item): Item[] {
  const { random } = generator.sources
  const at = random.below(items.length + 1)
  const choice = random.below(4)
  if (choice === 0 || items.length >= MAX_LENGTH) return items.toSpliced(at, 1)
  const isRepeat = choice === 1 && items.length > 0
  return items.toSpliced(at, random.below(2), isRepeat ? random.pick(items) : fresh)
}

function mutateKnob(generator: Generator, knob: Knob): Value {
  const { random, isReserved } = generator.sources
  if (knob.kind === 'list') {
    return edit(generator, knob.value, generator.element(knob.shape.element))
  }
  if (random.chance(40)) return generator.value(knob.shape)
  if (knob.kind === 'blob') {
    const [fresh = 0] = generator.filler(knob.shape, 1)
    const bytes = Buffer.from(edit(generator, [...knob.value], fresh))
    return !knob.shape.isText || isPlainText(bytes) ? bytes : generator.value(knob.shape)
  }
  if (knob.shape.role === 'address') return generator.value(knob.shape)
  const value = wrap(knob.shape, mutateNumber(generator, knob.shape, knob.value))
  return isReserved(value) ? knob.value : value
}

/** An input that differs from the given one in a place or two. */
export function mutate(generator: Generator, shape: Tuple, input: Input): Input {
  const { random } = generator.sources
  if (!knobsByParent.has(input)) knobsByParent.set(input, knobsOf(shape, input, MAX_ELEMENTS))
  let mutant = input
  do {
    const knobs = knobsByParent.get(mutant) ?? knobsOf(shape, mutant, MAX_ELEMENTS)
    if (knobs.length === 0) break
    const knob = random.pick(knobs)
    mutant = replaceAt(mutant, knob.path, mutateKnob(generator, knob))
  } while (random.chance(30))
  return mutant
}
