import type { Family } from '../define.ts'
import type { Parameter } from '../signature.ts'
import { entriesOf, type TableEntry } from '../table.ts'
import {
  capitalize,
  declareParameter,
  freeName,
  generatedFile,
  indent,
  type Location,
  natSpec,
  spaced,
} from './source-text.ts'
import { TypeScope } from './type-scope.ts'

export interface InterfaceOptions {
  /** The name of the interface. */
  name: string
  /** A sentence for its NatSpec. */
  description: string
  /** The command that rewrites the file, for its header. */
  command: string
}

function declareFunction(entry: TableEntry, scope: TypeScope): string[] {
  const { name, inputs, outputs, mutability, cheat, family } = entry
  const taken = new Set<string>()
  const list = (parameters: readonly Parameter[], role: string, location: Location): string =>
    parameters
      .map((parameter) => {
        const type = scope.spell(parameter, name + capitalize(parameter.name || role), family)
        return declareParameter(parameter.type, type, location, freeName(parameter.name, taken))
      })
      .join(', ')
  const header = `function ${name}(${list(inputs, 'argument', 'calldata')})`
  const returns = outputs.length > 0 && `returns (${list(outputs, 'result', 'memory')})`
  return [
    natSpec(cheat.description),
    ...(cheat.replacedBy ? [`/// @custom:deprecated Use \`${cheat.replacedBy}\`.`] : []),
    `${[header, 'external', mutability, returns].filter(Boolean).join(' ')};`,
  ]
}

/** The lines of an interface with the cheatcodes of `families` and the types that they use. */
export function declareInterface(families: readonly Family[], name: string): string[] {
  const scope = new TypeScope(families)
  const functions = families.flatMap(entriesOf).map((entry) => declareFunction(entry, scope))
  const members = [
    [natSpec('What a misused cheatcode reverts with.'), 'error CheatcodeError(string message);'],
    ...scope.declarations,
    ...functions,
  ]
  return [`interface ${name} {`, ...indent(spaced(members)), '}']
}

/** The source of a Solidity file with one interface for the cheatcodes of `families`. */
export function generateInterface(
  families: readonly Family[],
  { name, description, command }: InterfaceOptions,
): string {
  return generatedFile(command, [natSpec(description), ...declareInterface(families, name)])
}
