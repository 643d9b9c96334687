import { type AbiField, type AbiValue, canonicalType } from '../../../cheatcodes/src/index.ts'
import type { Fixtures } from '../suite/fixtures.ts'
import { type Generator, generatorFor } from './generators.ts'
import type { Random } from './random.ts'

const FIXTURE_PERCENT = 40

/** Where a campaign's inputs come from. */
export interface InputSource {
  next(): AbiValue[]
}

function parameterGenerator({ name, type }: AbiField, fixtures: Fixtures): Generator {
  const generate = generatorFor(type)
  const fixture = fixtures.forParameter(name)
  if (!fixture?.values.length || canonicalType(fixture.type) !== canonicalType(type)) {
    return generate
  }
  return (random) =>
    random.chance(FIXTURE_PERCENT) ? random.pick(fixture.values) : generate(random)
}

/** Draws each input on its own, from random values, edge values and the suite's fixtures. */
export function randomInputs(
  parameters: readonly AbiField[],
  fixtures: Fixtures,
  random: Random,
): InputSource {
  const generators = parameters.map((parameter) => parameterGenerator(parameter, fixtures))
  return { next: () => generators.map((generate) => generate(random)) }
}
