import { Buffer } from 'node:buffer'
import { type Address, keccak256 } from '../../evm/src/index.ts'
import { selectorOf } from './abi/decode.ts'
import { canonicalSignature } from './abi/types.ts'
import type { Cheat, Family } from './define.ts'
import { type Signature, SignatureParser } from './signature.ts'

/** A cheatcode with what its signature says worked out. */
export interface TableEntry extends Signature {
  readonly selector: number
  /** Such as `deal(address,uint256)`. */
  readonly canonical: string
  readonly cheat: Cheat
  readonly family: Family
}

/** The cheatcodes of each cheat address, by selector. */
export type DispatchTable = ReadonlyMap<Address, ReadonlyMap<number, TableEntry>>

const entriesByFamily = new WeakMap<Family, readonly TableEntry[]>()

export function formatSelector(selector: number): string {
  return `0x${selector.toString(16).padStart(8, '0')}`
}

/** Throws a TypeError for a signature that cannot be read. */
export function entriesOf(family: Family): readonly TableEntry[] {
  let entries = entriesByFamily.get(family)
  if (!entries) {
    const parser = new SignatureParser(family.types)
    entries = family.cheats.map((cheat) => {
      const { name, inputs, outputs, mutability } = parser.parse(cheat.signature)
      const canonical = canonicalSignature(name, inputs)
      const selector = selectorOf(keccak256(Buffer.from(canonical))) ?? 0
      return { name, inputs, outputs, mutability, canonical, selector, cheat, family }
    })
    entriesByFamily.set(family, entries)
  }
  return entries
}

/** Throws when two cheatcodes at one address share a selector. */
export function buildTable(families: readonly Family[]): DispatchTable {
  const table = new Map<Address, Map<number, TableEntry>>()
  for (const family of families) {
    const entries = table.get(family.address) ?? new Map<number, TableEntry>()
    table.set(family.address, entries)
    for (const entry of entriesOf(family)) {
      const rival = entries.get(entry.selector)
      if (rival) {
        throw new TypeError(
          `"${entry.canonical}" in the family "${family.name}" and "${rival.canonical}" in the ` +
            `family "${rival.family.name}" share the selector ${formatSelector(entry.selector)}. ` +
            'Rename one, or give its family another address.',
        )
      }
      entries.set(entry.selector, entry)
    }
  }
  return table
}
