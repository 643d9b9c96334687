import { type AbiField, canonicalType } from '../../../cheatcodes/src/index.ts'
import type { Fixtures } from '../suite/fixtures.ts'
import { fromAbiValue, type Value } from './shapes.ts'

/** The suite's values for each parameter. As in forge, a fixture of another type is ignored. */
export function fixtureValues(parameters: readonly AbiField[], fixtures: Fixtures): Value[][] {
  return parameters.map(({ name, type }) => {
    const fixture = fixtures.forParameter(name)
    if (!fixture || canonicalType(fixture.type) !== canonicalType(type)) return []
    return fixture.values.map((value) => fromAbiValue(type, value))
  })
}
