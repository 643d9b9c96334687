import { type AbiField, type AbiType, tryParseAbiType } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import type { CheatSettings } from '../../../settings.ts'
import { MAX_NESTING, MAX_TYPE_MEMBERS } from '../limits.ts'
import { structsOf } from './struct-definitions.ts'

const NAME = /^[a-z_$][\w$:]*$/i

function invalid(): CheatError {
  return new CheatError(
    'type description should be a valid Solidity type or a EIP712 `encodeType` string',
  )
}

/** Cuts a list after each `mark` that stands outside parentheses. */
function cutAfter(text: string, mark: string): string[] {
  const parts: string[] = []
  let start = 0
  let depth = 0
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '(') depth++
    if (text[index] === ')') depth--
    if (text[index] !== mark || depth !== 0) continue
    parts.push(text.slice(start, index + 1))
    start = index + 1
  }
  return start < text.length ? [...parts, text.slice(start)] : parts
}

function members(list: string): string[] {
  return cutAfter(list.trim(), ',').map((member) => member.replace(/,$/, '').trim())
}

/** The members of each struct in an EIP-712 `encodeType` string, as type texts by name. */
function readStructs(description: string): Map<string, Map<string, string>> {
  const structs = new Map<string, Map<string, string>>()
  for (const part of cutAfter(description, ')')) {
    const [, name = '', list = ''] = /^([^(]*)\((.*)\)$/s.exec(part) ?? []
    const fields = members(list).map((member) => /^(.+) (\S+)$/s.exec(member))
    if (!NAME.test(name.trim()) || !fields.every((field) => field !== null)) break
    structs.set(name.trim(), new Map(fields.map(([, type = '', key = '']) => [key, type.trim()])))
  }
  return structs
}

class TypeResolver {
  private readonly structs: Map<string, Map<string, string>>
  private readonly settings: Pick<CheatSettings, 'structs'>
  private readonly openStructs: string[] = []
  private memberCount = 0

  constructor(description: string, settings: Pick<CheatSettings, 'structs'>) {
    this.structs = readStructs(description)
    this.settings = settings
  }

  get mainStruct(): string | undefined {
    return this.structs.keys().next().value
  }

  resolve(text: string, depth: number): AbiType {
    if (depth > MAX_NESTING || ++this.memberCount > MAX_TYPE_MEMBERS) {
      const limits = `${MAX_NESTING} levels and ${MAX_TYPE_MEMBERS} members`
      throw new CheatError(`the type description is past the limit of ${limits}`)
    }
    const [, element, length] = /^(.+)\[\s*([1-9]\d{0,8})?\s*\]$/s.exec(text) ?? []
    if (element !== undefined) {
      const size = length === undefined ? undefined : Number(length)
      return { kind: 'array', element: this.resolve(element, depth + 1), length: size }
    }
    const list = /^(?:tuple)?\((.*)\)$/s.exec(text)?.[1]
    if (list !== undefined) {
      const types = members(list).map((member) => this.resolve(member, depth + 1))
      return { kind: 'tuple', fields: types.map((type) => ({ name: '', type })) }
    }
    if (!NAME.test(text)) throw invalid()
    return (this.structs.has(text) ? undefined : tryParseAbiType(text)) ?? this.struct(text, depth)
  }

  private struct(name: string, depth: number): AbiType {
    const types = this.structs.get(name)
    if (this.structs.size === 0) throw invalid()
    if (!types) throw new CheatError(`missing type in type resolution: ${name}`)
    if (this.openStructs.includes(name)) {
      throw new CheatError(`circular dependency: ${this.mainStruct}`)
    }
    this.openStructs.push(name)
    // A struct of that name in the project decides which fields there are, and their order.
    const order = structsOf(this.settings).fieldsOf(name) ?? [...types.keys()]
    const fields = order.map((field): AbiField => {
      const type = types.get(field)
      if (type !== undefined) return { name: field, type: this.resolve(type, depth + 1) }
      throw new CheatError(
        `mismatch between struct definition and type description: field '${field}' not found in provided type for struct '${name}'`,
      )
    })
    this.openStructs.pop()
    return { kind: 'tuple', fields, structName: name }
  }
}

/** Reads a Solidity type such as `(uint256,bool)[]`, or an EIP-712 string such as `Pair(uint8 a)`. */
export function resolveType(
  description: string,
  settings: Pick<CheatSettings, 'structs'>,
): AbiType {
  const resolver = new TypeResolver(description, settings)
  const isTuple = /^(?:tuple)?\(/.test(description)
  return resolver.resolve(isTuple ? description : (resolver.mainStruct ?? description), 0)
}
