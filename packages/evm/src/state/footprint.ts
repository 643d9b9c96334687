import { allocateBytes } from '../bytes.ts'
import type { Account } from './account.ts'
import type { Code } from './code.ts'
import { HAS_USED_ETHER, KNOWN, OPERANDS } from './protocol.ts'
import { IS_KNOWN, KEY, STORED, STORED_CODE, STORED_FLAGS, STORED_NONCE } from './records.ts'
import type { Store } from './store.ts'
import { copyWord, equalWords } from './words.ts'

// The cells of an entry: a slot's key, the stored value or balance, and its account's place in the list.
const VALUE_AT = 8
const OWNER_AT = 16
const IS_SLOT = 17
/** On a fork, whether it had been fetched or written. */
const KNOWN_AT = 18
/** An account's other stored fields follow, but for its code, whose record a rollback may free. */
const FIELDS_AT = 19
const FIELDS = [STORED_NONCE, STORED_NONCE + 1, STORED_FLAGS]
const ENTRY_SIZE = FIELDS_AT + FIELDS.length

/**
 * The accounts and slots that a transaction has used, reverted frames included. It compares what
 * they hold, so it stays right across rollbacks and whatever writes to them.
 */
export class Footprint {
  /** Whether it ran TIMESTAMP, NUMBER or BLOCKHASH. */
  readonly readsClock: boolean
  private readonly usesEther: boolean
  private readonly store: Store
  private readonly space: number
  private readonly accounts: Account[] = []
  private readonly codes: Code[] = []
  private readonly entries: Int32Array

  /** Make it as the transaction ends, while its working set is there. */
  constructor(store: Store, readsClock: boolean) {
    const records = store.loadedRecords().filter((record) => store.ownerOf(record))
    const { accounts } = this
    this.store = store
    this.space = store.view.space
    this.readsClock = readsClock
    this.usesEther = store.cell(HAS_USED_ETHER) !== 0
    const { buffer, byteOffset, length } = allocateBytes(records.length * ENTRY_SIZE * 4)
    this.entries = new Int32Array(buffer, byteOffset, length / 4)
    let at = 0
    for (const record of records) {
      const owner = store.ownerOf(record)!
      const place = accounts.indexOf(owner)
      copyWord(store.heap.words, store.cellOf(record) + KEY, this.entries, at)
      this.entries[at + OWNER_AT] = place < 0 ? accounts.push(owner) - 1 : place
      this.entries[at + IS_SLOT] = Number(record !== owner.record)
      at += ENTRY_SIZE
    }
  }

  /** Takes note of what they hold now. Call it between transactions. */
  remember(): void {
    const { store, entries } = this
    for (let at = 0; at < entries.length; at += ENTRY_SIZE) {
      const record = this.recordOf(at)
      copyWord(store.heap.words, store.cellOf(record) + STORED, entries, at + VALUE_AT)
      entries[at + KNOWN_AT] = this.knownFlag(at, record)
      if (entries[at + IS_SLOT]) continue
      this.codes[entries[at + OWNER_AT]!] = store.codeAt(store.field(record, STORED_CODE))
      for (let index = 0; index < FIELDS.length; index++) {
        entries[at + FIELDS_AT + index] = store.field(record, FIELDS[index]!)
      }
    }
  }

  /** Whether they all hold what they did at `remember`. */
  isUnchanged(): boolean {
    if (this.store.view.space !== this.space) return false
    for (let at = 0; at < this.entries.length; at += ENTRY_SIZE) if (!this.isSame(at)) return false
    return true
  }

  private isSame(at: number): boolean {
    const { store, entries } = this
    const record = this.recordOf(at)
    const hasValue = equalWords(
      store.heap.words,
      store.cellOf(record) + STORED,
      entries,
      at + VALUE_AT,
    )
    if (!hasValue && this.heedsValue(at)) return false
    if (entries[at + KNOWN_AT] !== this.knownFlag(at, record)) return false
    if (entries[at + IS_SLOT]) return true
    for (let index = 0; index < FIELDS.length; index++) {
      if (entries[at + FIELDS_AT + index] !== store.field(record, FIELDS[index]!)) return false
    }
    return this.codes[entries[at + OWNER_AT]!] === store.codeAt(store.field(record, STORED_CODE))
  }

  /** Merely calling a contract does not show its balance. Without code, the balance says if it exists. */
  private heedsValue(at: number): boolean {
    const { entries, codes } = this
    return this.usesEther || entries[at + IS_SLOT] !== 0 || codes[entries[at + OWNER_AT]!]!.isEmpty
  }

  /** A rollback may have freed the record that it had. */
  private recordOf(at: number): number {
    const { store, entries, accounts } = this
    const place = entries[at + OWNER_AT]!
    if (!accounts[place]!.isLive) {
      accounts[place] = store.accountIn(this.space, store.localAccount(accounts[place]!.hex))
    }
    const { record } = accounts[place]!
    if (!entries[at + IS_SLOT]) return record
    copyWord(entries, at, store.heap.words, OPERANDS >> 2)
    return store.core.slotOf(record)
  }

  /** What is missing is empty on the local chain, and unknown on a fork. */
  private knownFlag(at: number, record: number): number {
    const { store } = this
    if (!store.view.source) return 0
    return this.entries[at + IS_SLOT]
      ? store.flagsOf(record) & KNOWN
      : store.field(record, IS_KNOWN)
  }
}
