import type { Family } from '../define.ts'
import { type Declaration, readDeclarations } from '../precompiles/events.ts'
import type { PrecompileInterface } from '../precompiles/types.ts'
import { type Parameter, SignatureParser } from '../signature.ts'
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

function declareEventOrError(
  kind: string,
  { name, inputs }: Declaration,
  scope: TypeScope,
  family: Family,
): string[] {
  const taken = new Set<string>()
  const parameters = inputs.map((input) => {
    const type = scope.spell(input, name + capitalize(input.name || 'argument'), family)
    return [type, input.isIndexed && 'indexed', freeName(input.name, taken)]
      .filter(Boolean)
      .join(' ')
  })
  return [`${kind} ${name}(${parameters.join(', ')});`]
}

/** The lines of a precompile's interface. */
export function declarePrecompile(
  { family, events, errors }: PrecompileInterface,
  name: string,
): string[] {
  const scope = new TypeScope([family])
  const parser = new SignatureParser(family.types)
  const declareAll = (kind: 'event' | 'error', texts: readonly string[]): string[][] =>
    Array.from(readDeclarations(parser, kind, texts).values(), (one) =>
      declareEventOrError(kind, one, scope, family),
    )
  const members = [
    ...declareAll('event', events),
    ...declareAll('error', errors),
    ...entriesOf(family).map((entry) => declareFunction(entry, scope)),
  ]
  return [`interface ${name} {`, ...indent(spaced([...scope.declarations, ...members])), '}']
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
