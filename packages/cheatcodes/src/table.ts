import { Buffer } from 'node:buffer'
import { type Address, keccak256 } from '#evm'
import { selectorOf } from './abi/decode.ts'
import { canonicalSignature } from './abi/types.ts'
import type { Cheat, Family } from './define.ts'
import { attemptedSelector } from './linked-attempts.ts'
import { notingSecrets } from './secrets/noting.ts'
import { type Signature, SignatureParser } from './signature.ts'
import { VM_SELECTORS } from './vm-selectors.ts'

/** A cheatcode with what its signature says worked out. */
export interface TableEntry extends Signature {
  readonly selector: number
  /** Such as `deal(address,uint256)`. */
  readonly canonical: string
  readonly cheat: Cheat
  readonly family: Family
}

/** What has been read of a family so far. */
interface Reading {
  readonly parser: SignatureParser
  readonly entries: TableEntry[]
}

const readings = new WeakMap<Family, Reading>()

export function formatSelector(selector: number): string {
  return `0x${selector.toString(16).padStart(8, '0')}`
}

function readEntry(parser: SignatureParser, family: Family, cheat: Cheat): TableEntry {
  const signature = parser.parse(cheat.signature)
  const { name, inputs, outputs, mutability } = signature
  const canonical = canonicalSignature(name, inputs)
  const selector = selectorOf(keccak256(Buffer.from(canonical))) ?? 0
  const noting = notingSecrets(cheat, signature)
  return { name, inputs, outputs, mutability, canonical, selector, cheat: noting, family }
}

function entryAt(family: Family, cheat: Cheat, index: number): TableEntry {
  const reading = readings.get(family) ?? { parser: new SignatureParser(family.types), entries: [] }
  readings.set(family, reading)
  reading.entries[index] ??= readEntry(reading.parser, family, cheat)
  return reading.entries[index]
}

/** Throws a TypeError for a signature that cannot be read. */
export function entriesOf(family: Family): TableEntry[] {
  return family.cheats.map((cheat, index) => entryAt(family, cheat, index))
}

function clash(entry: TableEntry, rival: TableEntry): TypeError {
  return new TypeError(
    `"${entry.canonical}" in the family "${entry.family.name}" and "${rival.canonical}" in the ` +
      `family "${rival.family.name}" share the selector ${formatSelector(entry.selector)}. ` +
      'Rename one, or give its family another address.',
  )
}

/**
 * The cheatcodes of each cheat address, by selector. Reading and hashing all of Foundry's takes
 * 13 ms, so each of those is read at its first use. `VM_SELECTORS` says where to look.
 */
export class DispatchTable {
  private readonly families: readonly Family[]
  private readonly found = new Map<Address, Map<number, TableEntry>>()
  private readonly complete = new Set<Address>()

  /** Throws when a cheatcode of a `custom` family cannot be read, or shares its selector. */
  constructor(families: readonly Family[], custom: readonly Family[] = []) {
    this.families = families
    for (const { address } of families) this.found.set(address, new Map())
    for (const { address } of custom) this.readAll(address)
  }

  get addresses(): Address[] {
    return [...this.found.keys()]
  }

  /** Throws when two cheatcodes at one address share a selector. */
  entries(): TableEntry[] {
    return this.addresses.flatMap((address) => [...this.readAll(address).values()])
  }

  find(address: Address, selector: number): TableEntry | undefined {
    const entry = this.found.get(address)?.get(selector)
    if (entry) return entry
    const isComplete = this.complete.has(address)
    const listed = isComplete ? undefined : this.readListed(address, selector)
    if (listed) return listed
    const attempted = attemptedSelector(selector)
    if (attempted !== undefined) return this.find(address, attempted)
    return isComplete ? undefined : this.readAll(address).get(selector)
  }

  private familiesAt(address: Address): Family[] {
    return this.families.filter((family) => family.address === address)
  }

  /** The list is checked, not trusted: while it is stale, it only saves less time. */
  private readListed(address: Address, selector: number): TableEntry | undefined {
    for (const family of this.familiesAt(address)) {
      const index = VM_SELECTORS[family.name]?.indexOf(selector) ?? -1
      const cheat = family.cheats[index]
      const entry = cheat && entryAt(family, cheat, index)
      if (entry?.selector !== selector) continue
      this.found.get(address)?.set(selector, entry)
      return entry
    }
    return undefined
  }

  private readAll(address: Address): ReadonlyMap<number, TableEntry> {
    const entries = new Map<number, TableEntry>()
    for (const entry of this.familiesAt(address).flatMap(entriesOf)) {
      const rival = entries.get(entry.selector)
      if (rival) throw clash(entry, rival)
      entries.set(entry.selector, entry)
    }
    this.found.set(address, entries)
    this.complete.add(address)
    return entries
  }
}
