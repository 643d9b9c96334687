// The TypeScript types of ABI values, as ethers takes and gives them.

import type { AbiEventParameter, AbiParameter } from 'abitype'

export type Way = 'input' | 'output'

/** Longer fixed arrays are typed as plain ones. */
const LONGEST_TUPLE = 32

const ELEMENTARY: [RegExp, Record<Way, string>][] = [
  [/^u?int/, { input: '$.IntegerInput', output: 'bigint' }],
  [/^address$/, { input: '$.AddressInput', output: 'string' }],
  [/^bool$/, { input: 'boolean', output: 'boolean' }],
  [/^string$/, { input: 'string', output: 'string' }],
  [/^bytes/, { input: '$.BytesLike', output: 'string' }],
]

/** Words that can name a parameter in Solidity, but not in a TypeScript module. */
const RESERVED =
  /^(arguments|await|class|const|debugger|eval|export|extends|finally|instanceof|package|protected|super|this|throw|void|with|yield)$/

export function parameterName(name: string | undefined, index: number): string {
  return name?.replace(RESERVED, '$&_') || `arg${index}`
}

/** An indexed array, struct, string or `bytes` is logged as its hash. */
function isHashed(parameter: AbiEventParameter): boolean {
  return Boolean(parameter.indexed) && /^(string|bytes|tuple|.*\])$/.test(parameter.type)
}

/** Writes types, and gathers the aliases that they refer to. */
export class TypeWriter {
  readonly declarations: string[] = []
  private readonly taken = new Set(['$', 'Cheatvm', 'Promise'])
  private readonly structs = new Map<string, string>()

  /** Exports a type under the wanted name, or a similar one that is free. Returns that name. */
  declare(wanted: string, type: string): string {
    // A word in lower case may be a keyword.
    const stem = wanted.replace(/[^\w$]|^(?=\d)/g, '_').replace(/^[a-z]+$/, '$&_')
    let name = stem
    for (let count = 2; this.taken.has(name); count++) name = `${stem}_${count}`
    this.taken.add(name)
    this.declarations.push(`export type ${name} = ${type}`)
    return name
  }

  /** A tuple with labels, such as `[to: string, value: bigint]`. */
  list(parameters: readonly AbiParameter[], way: Way): string {
    const members = parameters.map(
      (one, at) => `${parameterName(one.name, at)}: ${this.of(one, way)}`,
    )
    return `[${members.join(', ')}]`
  }

  decoded(parameters: readonly AbiParameter[]): string {
    return `$.Decoded<${this.list(parameters, 'output')}, ${this.record(parameters, 'output')}>`
  }

  of(parameter: AbiParameter, way: Way): string {
    const [, element, length] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? []
    if (way === 'output' && isHashed(parameter)) return '$.Indexed'
    if (element !== undefined) {
      const type = this.of({ ...parameter, type: element }, way)
      const isTuple = length !== '' && Number(length) <= LONGEST_TUPLE
      const array = isTuple
        ? `[${Array(Number(length)).fill(type).join(', ')}]`
        : `${type.startsWith('readonly ') ? `(${type})` : type}[]`
      return way === 'input' ? `readonly ${array}` : array
    }
    if ('components' in parameter) return this.struct(parameter, parameter.components, way)
    return ELEMENTARY.find(([pattern]) => pattern.test(parameter.type))?.[1][way] ?? 'unknown'
  }

  private record(parameters: readonly AbiParameter[], way: Way): string {
    const fields = parameters.flatMap((one) =>
      one.name ? `${one.name}: ${this.of(one, way)}` : [],
    )
    return `{ ${fields.join('; ')} }`
  }

  private struct(
    { internalType }: AbiParameter,
    fields: readonly AbiParameter[],
    way: Way,
  ): string {
    const name = /^struct (?:\S+\.)?([\w$]+)/.exec(internalType ?? '')?.[1] ?? 'Unnamed'
    const type =
      way === 'input'
        ? `${this.record(fields, way)} | readonly ${this.list(fields, way)}`
        : this.decoded(fields)
    const alias =
      this.structs.get(name + type) ??
      this.declare(`${name}Struct${way === 'output' ? 'Output' : ''}`, type)
    this.structs.set(name + type, alias)
    return alias
  }
}
