import { fromHex, keccak256, toBigInt, toWordHex } from '#evm'
import { type AbiType, parseAbiType } from '../../abi/types.ts'
import { tryDecode } from '../../format/decoding.ts'
import { formatRawValue } from '../../format/values.ts'
import { type AccountMappings, entryAt } from './mapping-slots.ts'

/** A state variable or struct member in solc's `storageLayout` output. */
export interface StorageVariable {
  readonly label: string
  readonly offset: number
  readonly slot: string
  readonly type: string
}

export interface StorageType {
  readonly label: string
  readonly encoding: 'inplace' | 'mapping' | 'dynamic_array' | 'bytes'
  readonly numberOfBytes: string
  readonly key?: string
  readonly value?: string
  readonly members?: readonly StorageVariable[]
}

export interface StorageLayout {
  readonly storage: readonly StorageVariable[]
  readonly types: Readonly<Record<string, StorageType>> | null
}

/** What a slot holds, as far as the layout tells. */
export interface SlotRole {
  readonly label: string
  /** The type in Solidity's words. */
  readonly typeLabel: string
  /** The type by which the value is read. */
  readonly type: AbiType
  readonly offset: number
  readonly slot: bigint
  /** The members of a struct that fits in the slot. */
  readonly members?: readonly SlotRole[]
  /** The mapping keys that lead to the slot, outermost first. */
  readonly keys?: readonly string[]
}

export const WORD_TYPE: AbiType = { kind: 'fixedBytes', size: 32 }

export function typeOf(layout: StorageLayout, id: string | undefined): StorageType {
  const type = id === undefined ? undefined : layout.types?.[id]
  if (!type) throw new TypeError(`solc's storage layout does not describe the type ${id}`)
  return type
}

export function wordsIn(byteCount: bigint): bigint {
  return (byteCount + 31n) / 32n
}

/** Where the content of a string or bytes value lies, unless it fits in the slot itself. */
export function longContent(
  slot: bigint,
  word: bigint,
): { start: bigint; size: bigint } | undefined {
  if ((word & 1n) === 0n) return undefined
  return { start: toBigInt(keccak256(fromHex(toWordHex(slot)))), size: word >> 1n }
}

/** Undefined for structs, enums, contracts and mappings, whose labels are not ABI types. */
function asAbiType(label: string): AbiType | undefined {
  const isAbiType = /^(u?int\d+|bytes\d*|address|bool|string)(\[\d*\])*$/.test(label)
  return isAbiType ? parseAbiType({ type: label }) : undefined
}

/** Like forge, it reads an integer from the whole word, whatever its neighbours in the slot. */
export function formatWord(type: AbiType, word: bigint): string | undefined {
  const wide = type.kind === 'uint' || type.kind === 'int' ? { ...type, bits: 256 } : type
  const [value] = tryDecode([{ name: '', type: wide }], fromHex(toWordHex(word))) ?? []
  return value === undefined ? undefined : formatRawValue(wide, value)
}

function plainRole(
  type: StorageType,
  label: string,
  offset: number,
  slot: bigint,
): SlotRole | undefined {
  const abiType = asAbiType(type.label)
  return abiType && { label, typeLabel: type.label, type: abiType, offset, slot }
}

function isFixedArray(type: AbiType): type is AbiType & { element: AbiType; length: number } {
  return type.kind === 'array' && type.length !== undefined
}

function firstIndices(type: AbiType): string {
  return isFixedArray(type) ? `[0]${firstIndices(type.element)}` : ''
}

/** Forge counts slots rather than elements, and in two dimensions at most. */
function laterIndices(element: AbiType, index: bigint): string {
  if (!isFixedArray(element)) return `[${index}]`
  const width = BigInt(element.length)
  return `[${index / width}][${index % width}]`
}

function findInVariable(
  type: StorageType,
  variable: StorageVariable,
  slot: bigint,
): SlotRole | undefined {
  const role = plainRole(type, variable.label, variable.offset, slot)
  const index = slot - BigInt(variable.slot)
  if (!role || index < 0n || index >= wordsIn(BigInt(type.numberOfBytes))) return undefined
  if (!isFixedArray(role.type)) return role
  const indices = index === 0n ? firstIndices(role.type) : laterIndices(role.type.element, index)
  return { ...role, label: role.label + indices }
}

function packedStruct(
  layout: StorageLayout,
  type: StorageType,
  { label, offset }: StorageVariable,
  slot: bigint,
): SlotRole {
  const members = (type.members ?? []).flatMap(
    (member) => plainRole(typeOf(layout, member.type), member.label, member.offset, slot) ?? [],
  )
  const fields = members.map((member) => ({ name: member.label, type: member.type }))
  const tuple: AbiType = { kind: 'tuple', fields, structName: type.label.slice('struct '.length) }
  return { label, typeLabel: type.label, type: tuple, offset, slot, members }
}

function findInStruct(
  layout: StorageLayout,
  struct: StorageVariable,
  slot: bigint,
): SlotRole | undefined {
  const type = typeOf(layout, struct.type)
  const { members = [] } = type
  if (slot === BigInt(struct.slot) && members.every((member) => member.slot === '0')) {
    return packedStruct(layout, type, struct, slot)
  }
  for (const member of members) {
    const memberSlot = BigInt(struct.slot) + BigInt(member.slot)
    const label = `${struct.label}.${member.label}`
    const memberType = typeOf(layout, member.type)
    if (memberType.members) {
      const role = findInStruct(layout, { ...member, label, slot: String(memberSlot) }, slot)
      if (role || memberSlot === slot) return role
    } else if (memberSlot === slot) {
      return plainRole(memberType, label, member.offset, slot)
    }
  }
  return undefined
}

function findInMapping(
  layout: StorageLayout,
  mapping: StorageVariable,
  slot: bigint,
  mappings: AccountMappings,
): SlotRole | undefined {
  const words: bigint[] = []
  for (let current = slot; current !== BigInt(mapping.slot); ) {
    const entry = entryAt(mappings, current)
    if (!entry?.isWritten) return undefined
    words.unshift(entry.key)
    current = entry.parent
  }
  if (words.length === 0) return undefined

  const keyTypes: (AbiType | undefined)[] = []
  let valueType = typeOf(layout, mapping.type)
  const typeLabel = valueType.label
  while (valueType.encoding === 'mapping') {
    keyTypes.push(asAbiType(typeOf(layout, valueType.key).label))
    valueType = typeOf(layout, valueType.value)
  }
  const keys = words.map(
    (word, index) => formatWord(keyTypes[index] ?? WORD_TYPE, word) ?? toWordHex(word),
  )
  const label = mapping.label + keys.map((key) => `[${key}]`).join('')
  const type = asAbiType(valueType.label) ?? { kind: 'bytes' }
  return { label, typeLabel, type, offset: mapping.offset, slot, keys }
}

function findInLongContent(
  type: StorageType,
  variable: StorageVariable,
  slot: bigint,
  word: bigint,
): SlotRole | undefined {
  const content = longContent(BigInt(variable.slot), word)
  if (!content || slot < content.start || slot >= content.start + wordsIn(content.size))
    return undefined
  const label = `${variable.label}[${slot - content.start}]`
  return { label, typeLabel: type.label, type: WORD_TYPE, offset: 0, slot }
}

/**
 * Names a slot. `mappings` leads from hashed slots back to their keys, and `written` gives the
 * slots written alongside, which tell how long strings are.
 */
export function identifySlot(
  layout: StorageLayout,
  slot: bigint,
  mappings: AccountMappings | undefined,
  written: ReadonlyMap<bigint, bigint>,
): SlotRole | undefined {
  for (const variable of layout.storage) {
    const type = typeOf(layout, variable.type)
    let role: SlotRole | undefined
    if (type.members) role = findInStruct(layout, variable, slot)
    else if (type.encoding === 'mapping')
      role = mappings && findInMapping(layout, variable, slot, mappings)
    else role = findInVariable(type, variable, slot)
    if (!role && type.encoding === 'bytes') {
      role = findInLongContent(type, variable, slot, written.get(BigInt(variable.slot)) ?? 0n)
    }
    if (role) return role
  }
  return undefined
}
