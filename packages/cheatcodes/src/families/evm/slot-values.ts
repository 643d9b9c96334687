import { Buffer, isUtf8 } from 'node:buffer'
import { asBuffer, fromHex, toHex, toWordHex } from '#evm'
import type { AbiType } from '../../abi/types.ts'
import { formatRawValue } from '../../format/values.ts'
import { formatWord, longContent, type SlotRole, WORD_TYPE, wordsIn } from './storage-layout.ts'

export interface Change<Value> {
  previousValue: Value
  newValue: Value
}

/** A slot's role with its values in readable form. */
export interface DecodedSlot extends SlotRole {
  readonly members?: readonly DecodedSlot[]
  readonly decoded?: Change<string>
}

/** Forge reads no more than this many words of a string. */
const MOST_CONTENT_WORDS = 256n

function isByteString({ kind }: AbiType): boolean {
  return kind === 'bytes' || kind === 'string'
}

function formatByteString(type: AbiType, bytes: Uint8Array): string {
  if (type.kind === 'bytes') return toHex(bytes)
  return formatRawValue(type, isUtf8(bytes) ? asBuffer(bytes).toString() : '')
}

function formatSlot(type: AbiType, word: bigint): string | undefined {
  if (type.kind === 'array' && type.length !== undefined) return formatSlot(type.element, word)
  if (!isByteString(type)) return formatWord(type, word)
  if ((word & 1n) === 1n) return undefined
  return formatByteString(type, fromHex(toWordHex(word)).subarray(0, Number(word & 0xffn) / 2))
}

function bitsOf(type: AbiType): number {
  if (type.kind === 'uint' || type.kind === 'int') return type.bits
  if (type.kind === 'fixedBytes') return type.size * 8
  if (type.kind === 'address') return 160
  return type.kind === 'bool' ? 8 : 256
}

function formatBoth(
  format: (side: keyof Change<unknown>) => string | undefined,
): Change<string> | undefined {
  const [previousValue, newValue] = [format('previousValue'), format('newValue')]
  return previousValue === undefined || newValue === undefined
    ? undefined
    : { previousValue, newValue }
}

function decodeMember(member: SlotRole, change: Change<bigint>): DecodedSlot {
  const extract = (word: bigint): bigint =>
    BigInt.asUintN(bitsOf(member.type), word >> BigInt(member.offset * 8))
  return {
    ...member,
    decoded: formatBoth((side) => formatWord(member.type, extract(change[side]))),
  }
}

function contentSlots(slot: bigint, word: bigint): bigint[] {
  const { start = 0n, size = 0n } = longContent(slot, word) ?? {}
  const count = wordsIn(size) < MOST_CONTENT_WORDS ? wordsIn(size) : MOST_CONTENT_WORDS
  return Array.from({ length: Number(count) }, (_, index) => start + BigInt(index))
}

/** A long string is put together from those of its words that the same call wrote. */
function decodeByteString(
  role: SlotRole,
  head: Change<bigint>,
  writes: ReadonlyMap<bigint, Change<bigint>>,
): DecodedSlot {
  const decoded = formatBoth((side) => {
    const size = longContent(role.slot, head[side])?.size
    if (size === undefined) return formatSlot(role.type, head[side])
    const words = contentSlots(role.slot, head[side]).flatMap(
      (slot) => writes.get(slot)?.[side] ?? [],
    )
    const content = Buffer.concat(words.map((word) => fromHex(toWordHex(word))))
    return formatByteString(role.type, content.subarray(0, Number(size)))
  })
  const latestLong = [head.newValue, head.previousValue].find((word) => (word & 1n) === 1n) ?? 0n
  const members = contentSlots(role.slot, latestLong).map((slot, index) => ({
    label: `${role.label}[${index}]`,
    typeLabel: role.typeLabel,
    type: WORD_TYPE,
    offset: 0,
    slot,
  }))
  return { ...role, members, decoded }
}

/** `writes` holds the last write to each slot by the call that last wrote this one. */
export function decodeSlot(
  role: SlotRole,
  change: Change<bigint>,
  writes: ReadonlyMap<bigint, Change<bigint>>,
): DecodedSlot {
  if (isByteString(role.type))
    return decodeByteString(role, writes.get(role.slot) ?? change, writes)
  if (role.members)
    return { ...role, members: role.members.map((member) => decodeMember(member, change)) }
  return { ...role, decoded: formatBoth((side) => formatSlot(role.type, change[side])) }
}
