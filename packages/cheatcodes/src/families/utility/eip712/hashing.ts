import { Buffer } from 'node:buffer'
import { fromHex, type Hex, keccak256 } from '#evm'
import { encodeAbi } from '../../../abi/encode.ts'
import { type AbiType, type AbiValue, tryParseAbiType, tupleMembers } from '../../../abi/types.ts'
import { CheatError } from '../../../cheat-error.ts'
import { resolveType } from '../../data/documents/type-description.ts'

export interface Member {
  readonly type: string
  readonly name: string
}

/** The members of each struct, by its name. */
export type Structs = ReadonlyMap<string, readonly Member[]>

const STRUCT = /([^()]*)\(((?:[^()]|\([^()]*\))*)\)/gy
const MEMBER_SEPARATOR = /,(?![^()]*\))/
const MEMBER = /^\s*(\S+)\s* (\S+)$/
const WORD: AbiType = { kind: 'fixedBytes', size: 32 }
const NO_PROJECT = { structs: (): never[] => [] }

function missingType(name: string): CheatError {
  return new CheatError(`missing type in type resolution: ${name}`)
}

function structsUsedBy(members: readonly Member[]): string[] {
  return members
    .map(({ type }) => type.replace(/\[.*/s, ''))
    .filter((type) => !tryParseAbiType(type))
}

/** Reads `Mail(Person from)Person(string name)`, in any order and with spaces. */
export function parseStructs(definition: string): Structs {
  const structs = new Map<string, Member[]>()
  for (const [, name = '', list = ''] of definition.matchAll(STRUCT)) {
    const members = list === '' ? [] : list.replace(/,$/, '').split(MEMBER_SEPARATOR)
    structs.set(name.trim(), members.map(parseMember))
  }
  return structs
}

function parseMember(text: string): Member {
  const [, type, name] = MEMBER.exec(text) ?? []
  if (type && name) return { type, name }
  throw new CheatError(`cannot read the member "${text}". Write it as "uint256 amount".`)
}

/** The one struct that no other uses. */
export function primaryOf(structs: Structs): string {
  const used = new Set([...structs.values()].flatMap(structsUsedBy))
  const [primary, ...others] = [...structs.keys()].filter((name) => !used.has(name))
  if (primary === undefined) throw missingType('primary component')
  if (others.length === 0) return primary
  throw missingType(`primary component: ${[primary, ...others].sort().join(', ')}`)
}

/** The `encodeType` of EIP-712: the struct, and then those it uses in alphabetical order. */
function encodeType(structs: Structs, primary: string): string {
  const reached = new Set([primary])
  const definitions = new Map<string, string>()
  for (const name of reached) {
    const members = structs.get(name)
    if (!members) throw missingType(name)
    definitions.set(name, `${name}(${members.map(({ type, name }) => `${type} ${name}`).join()})`)
    for (const used of structsUsedBy(members)) reached.add(used)
  }
  const order = [primary, ...[...reached].slice(1).sort()]
  return order.map((name) => definitions.get(name)).join('')
}

export function hashText(text: string): Uint8Array {
  return keccak256(Buffer.from(text))
}

/** As in forge, a number is hashed as the whole word that encodes it, even one beyond its type. */
export function withWholeWords(type: AbiType): AbiType {
  if (type.kind === 'array') return { ...type, element: withWholeWords(type.element) }
  if (type.kind !== 'tuple') return ['uint', 'int', 'fixedBytes'].includes(type.kind) ? WORD : type
  const fields = type.fields.map((field) => ({ ...field, type: withWholeWords(field.type) }))
  return { ...type, fields }
}

/** One struct, with the structs that it uses. */
export class StructHasher {
  readonly type: AbiType
  readonly definition: string
  private readonly structs: Structs

  /** Reverts when a struct is missing or contains itself. */
  constructor(structs: Structs, primary: string) {
    this.structs = structs
    this.definition = encodeType(structs, primary)
    // forge takes a name with a dot for that of a library's enum.
    const plain = this.definition.replace(/(?<=[(,])[\w$]+\.[\w$]+/g, 'uint8').replaceAll('.', ':')
    this.type = resolveType(plain, NO_PROJECT)
  }

  /** The word that stands for a value. For a struct, that is the `hashStruct` of EIP-712. */
  hash(type: AbiType, value: AbiValue): Uint8Array {
    switch (type.kind) {
      case 'string':
        return hashText(value as string)
      case 'bytes':
        return keccak256(fromHex(value as Hex))
      case 'array': {
        const words = (value as AbiValue[]).map((item) => this.hash(type.element, item))
        return keccak256(Buffer.concat(words))
      }
      case 'tuple': {
        const members = tupleMembers(type.fields, value as AbiValue[])
        const words = type.fields.map((field, at) => this.hash(field.type, members[at] as AbiValue))
        const typeHash = hashText(encodeType(this.structs, type.structName ?? ''))
        return keccak256(Buffer.concat([typeHash, ...words]))
      }
      default:
        return encodeAbi([{ name: '', type }], [value])
    }
  }
}
