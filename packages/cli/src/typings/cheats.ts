// Writes the types of `runtime.cheats` from the declarations, with their descriptions.

import { type AbiType, hasNamedFields, type TableEntry } from '#cheatcodes'
import { parameterName } from './values.ts'

type Way = 'argument' | 'result'

function typeOf(type: AbiType, way: Way, scope: string): string {
  const choose = (argument: string, result: string): string =>
    way === 'argument' ? argument : result
  switch (type.kind) {
    case 'uint':
    case 'int':
      return choose(`${scope}IntegerLike`, 'bigint')
    case 'address':
      return scope + choose('AddressLike', 'Address')
    case 'bool':
      return 'boolean'
    case 'string':
      return 'string'
    case 'array': {
      const element = typeOf(type.element, way, scope)
      return choose(
        `readonly ${element.includes(' ') ? `(${element})` : element}[]`,
        `${element}[]`,
      )
    }
    case 'tuple': {
      const isNamed = hasNamedFields(type.fields)
      const fields = type.fields.map(
        ({ name, type }) => (isNamed ? `${name}: ` : '') + typeOf(type, way, scope),
      )
      return isNamed ? `{ ${fields.join('; ')} }` : `[${fields.join(', ')}]`
    }
    default:
      return scope + choose('BytesLike', 'Hex')
  }
}

function declareMethod({ name, inputs, outputs, cheat }: TableEntry, scope: string): string[] {
  const parameters = inputs.map(
    ({ name, type }, index) => `${parameterName(name, index)}: ${typeOf(type, 'argument', scope)}`,
  )
  const results = outputs.map(({ type }) => typeOf(type, 'result', scope))
  const result = results.length > 1 ? `[${results.join(', ')}]` : (results[0] ?? 'void')
  const comment = cheat.replacedBy ? `@deprecated Use \`${cheat.replacedBy}\`.` : cheat.description
  return [
    `/** ${comment.replaceAll('*/', '*\\/')} */`,
    `${name}(${parameters.join(', ')}): Promise<${result}>`,
  ]
}

/** TypeScript takes the first overload that fits, and any text passes for an address or for bytes. */
function byNameAndBreadth(left: TableEntry, right: TableEntry): number {
  const texts = ({ canonical }: TableEntry): number => canonical.split('string').length
  return left.name.localeCompare(right.name, 'en') || texts(right) - texts(left)
}

/**
 * The lines of an interface with a method for each cheatcode. `scope` goes before the names of
 * cheatvm's own types.
 */
export function declareMethods(entries: readonly TableEntry[], scope: string): string[] {
  return entries.toSorted(byNameAndBreadth).flatMap((entry) => declareMethod(entry, scope))
}
