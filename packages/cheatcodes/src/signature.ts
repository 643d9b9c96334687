import { type AbiField, type AbiType, checkLimits, tryParseAbiType } from './abi/types.ts'

/** A Solidity function header such as `load(address target, bytes32 slot) view returns (bytes32)`. */
export interface Signature {
  readonly name: string
  readonly inputs: readonly Parameter[]
  readonly outputs: readonly Parameter[]
  readonly mutability: 'pure' | 'view' | 'payable' | undefined
}

export interface Parameter extends AbiField {
  /** The type without its brackets, as written: a name, or the members of an inline tuple. */
  readonly base: string | readonly Parameter[]
  /** Such as `[2][]`. */
  readonly brackets: string
}

export type TypeDeclaration =
  | { readonly kind: 'struct'; readonly name: string; readonly fields: readonly Parameter[] }
  | { readonly kind: 'enum'; readonly name: string; readonly members: readonly string[] }

// signature-types.ts reads the same grammar.
const HEADER =
  /^(?:function )?([A-Za-z_$][\w$]*)\((.*?)\)(?: external)?(?: (pure|view|payable))?(?: returns ?\((.*)\))?$/s
const PARAMETER =
  /^(?:([\w$]+)|\((.*)\))((?:\[(?:[1-9]\d*)?\])*)(?: (?:calldata|memory))?(?: ([A-Za-z_$][\w$]*))?$/s
const TYPE_DECLARATION = /^(struct|enum) ([A-Za-z_$][\w$]*) \{(.*)\}$/s
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/
const MAX_ENUM_MEMBERS = 256

class GrammarError extends Error {}

/** Splits at each separator that stands outside parentheses. */
function splitList(list: string, separator: string): string[] {
  const items: string[] = []
  let isOpen = false
  for (const piece of list.split(separator)) {
    const item: string = isOpen ? items.pop() + separator + piece : piece
    items.push(item)
    isOpen = item.includes('(') && item.split('(').length > item.split(')').length
  }
  if (items.at(-1)?.trim() === '') items.pop()
  return items
}

function checkMembers(names: readonly string[]): void {
  if (names.length === 0) throw new GrammarError('a struct, tuple or enum needs a member')
  const repeated = names.find((name, index) => name !== '' && names.indexOf(name) < index)
  if (repeated) throw new GrammarError(`two members are named "${repeated}"`)
}

function reading<Result>(what: string, text: string, read: (text: string) => Result): Result {
  try {
    return read(text.trim())
  } catch (error) {
    if (!(error instanceof GrammarError || error instanceof RangeError)) throw error
    throw new TypeError(`cannot read the ${what} "${text}": ${error.message}.`)
  }
}

/** Reads signatures in which the given structs and enums may appear by name. Throws TypeErrors. */
export class SignatureParser {
  readonly declarations: TypeDeclaration[] = []
  private readonly types = new Map<string, AbiType>()
  /** Overloads repeat their parameters, and every run reads hundreds of signatures. */
  private readonly known = new Map<string, Parameter>()

  /** Each declaration may use the ones before it. */
  constructor(declarations: readonly string[]) {
    for (const text of declarations) reading('type', text, (trimmed) => this.declare(trimmed))
  }

  parse(text: string): Signature {
    return reading('signature', text, (trimmed) => this.header(trimmed))
  }

  private header(text: string): Signature {
    const match = HEADER.exec(text)
    if (!match) throw new GrammarError('write it as "name(uint256 amount) view returns (bool)"')
    return {
      name: match[1] ?? '',
      inputs: this.parameters(match[2] ?? '', ','),
      outputs: this.parameters(match[4] ?? '', ','),
      mutability: match[3] as Signature['mutability'],
    }
  }

  private declare(text: string): void {
    const [, kind, name, body = ''] = TYPE_DECLARATION.exec(text) ?? []
    if (name === undefined) {
      throw new GrammarError(
        'write it as "struct Pair { address a; address b; }" or "enum Side { Buy, Sell }"',
      )
    }
    if (this.types.has(name) || tryParseAbiType(name)) {
      throw new GrammarError(`there is already a type named "${name}"`)
    }
    if (kind === 'enum') this.declareEnum(name, body)
    else this.declareStruct(name, body)
  }

  private declareEnum(name: string, body: string): void {
    const members = splitList(body, ',').map((member) => member.trim())
    checkMembers(members)
    if (members.length > MAX_ENUM_MEMBERS || !members.every((member) => IDENTIFIER.test(member))) {
      throw new GrammarError(`an enum is a list of at most ${MAX_ENUM_MEMBERS} names`)
    }
    this.types.set(name, { kind: 'uint', bits: 8 })
    this.declarations.push({ kind: 'enum', name, members })
  }

  private declareStruct(name: string, body: string): void {
    const fields = this.members(body, ';')
    if (fields.some((field) => field.name === '')) {
      throw new GrammarError('each member of a struct needs a name')
    }
    this.types.set(name, checkLimits({ kind: 'tuple', fields, structName: name }))
    this.declarations.push({ kind: 'struct', name, fields })
  }

  private members(list: string, separator: string): Parameter[] {
    const members = this.parameters(list, separator)
    checkMembers(members.map((member) => member.name))
    return members
  }

  private parameters(list: string, separator: string): Parameter[] {
    if (list === '') return []
    return splitList(list, separator).map((text) => this.known.get(text) ?? this.parameter(text))
  }

  private parameter(text: string): Parameter {
    const match = PARAMETER.exec(text.trim())
    if (!match) throw new GrammarError(`"${text.trim()}" is not a parameter such as "uint8 count"`)
    const base = match[1] ?? this.members(match[2] ?? '', ',')
    const brackets = match[3] ?? ''
    let type: AbiType =
      typeof base === 'string' ? this.named(base) : { kind: 'tuple', fields: base }
    for (const length of brackets.split(']').slice(0, -1)) {
      type = { kind: 'array', element: type, length: Number(length.slice(1)) || undefined }
    }
    const parameter = { name: match[4] ?? '', type: checkLimits(type), base, brackets }
    this.known.set(text, parameter)
    return parameter
  }

  private named(name: string): AbiType {
    const type = this.types.get(name) ?? tryParseAbiType(name)
    if (!type || type.kind === 'function') {
      throw new GrammarError(
        `"${name}" is not a known type. Declare a struct or enum under \`types\`, before its first use`,
      )
    }
    this.types.set(name, type)
    return type
  }
}
