import { type AbiField, type AbiType, type AbiValue, canonicalType } from '#cheatcodes'
import { fromAbiValue, type Value } from './shapes.ts'

/** The values that a suite supplies for parameters of one name. */
export interface Fixture {
  type: AbiType
  values: readonly AbiValue[]
}

export interface Fixtures {
  forParameter(name: string): Fixture | undefined
}

/** The suite's values for each parameter. As in forge, a fixture of another type is ignored. */
export function fixtureValues(parameters: readonly AbiField[], fixtures: Fixtures): Value[][] {
  return parameters.map(({ name, type }) => {
    const fixture = fixtures.forParameter(name)
    if (!fixture || canonicalType(fixture.type) !== canonicalType(type)) return []
    return fixture.values.map((value) => fromAbiValue(type, value))
  })
}
