// The changes of the running transaction, which a failed frame takes back. Snapshots and forks each
// keep the journal as it stood, so its entries form a tree, and none that they need is overwritten.
//
// Its length is what a frame's checkpoint is. Entries count as revm's do, since a frame that has
// changed forks or restored a snapshot reverts another journal to that number.

import {
  JOURNAL_LENGTH,
  JOURNAL_PINNED,
  JOURNAL_TOP,
  LOADED,
  SPACE,
  UNDO_BALANCE_RAISED,
  UNDO_CODE,
  UNDO_FLAGS_RAISED,
  UNDO_NONCE,
  UNDO_NONCE_RAISED,
  UNDO_SLOT_WARMED,
  WARM,
} from '../../src/state/protocol'
import { Word } from '../word'
import { StateRecord } from './record'
import { Region } from './region'
import { recordIn } from './table'
import { edit } from './undo-log'

const ENTRY_SIZE: u32 = 40
const KIND_MASK: u32 = 15
/** Marks an entry that counts as part of the one before it. */
const JOINED: u32 = 16

@unmanaged
class Entry {
  /** A record's offset, whose low five bits are free for the kind and JOINED. */
  tag!: u32
  previous!: u32

  @inline static at(offset: u32): Entry {
    return changetype<Entry>(Region.journal.start + offset)
  }

  @inline get word(): Word {
    return Word.at(changetype<usize>(this) + 8)
  }

  @inline get isJoined(): bool {
    return (this.tag & JOINED) !== 0
  }
}

export function journalLength(): u32 {
  return load<u32>(JOURNAL_LENGTH)
}

/** Adds an entry, and returns its word for the caller to fill. */
export function addEntry(kind: u32, subject: StateRecord): Word {
  const offset = Region.journal.size
  const entry = changetype<Entry>(Region.journal.take(ENTRY_SIZE))
  entry.tag = subject.id | kind
  entry.previous = load<u32>(JOURNAL_TOP)
  store<u32>(JOURNAL_TOP, offset)
  store<u32>(JOURNAL_LENGTH, journalLength() + 1)
  return entry.word
}

/** Makes the entries since the journal had that length count as one. */
export function joinSince(length: u32): void {
  let entry = Entry.at(load<u32>(JOURNAL_TOP))
  for (; journalLength() > length + 1; entry = Entry.at(entry.previous)) {
    if (!entry.isJoined) store<u32>(JOURNAL_LENGTH, journalLength() - 1)
    entry.tag |= JOINED
  }
}

export function revertTo(length: u32): void {
  while (journalLength() > length) {
    const offset = load<u32>(JOURNAL_TOP)
    // A journal can move to another fork with its working set, so its subjects are looked up there.
    const named = StateRecord.at(Entry.at(offset).tag & ~(KIND_MASK | JOINED))
    const subject = recordIn(load<u32>(SPACE), named)
    if (subject.has(LOADED)) edit(subject)
    const entry = Entry.at(offset)
    if (subject.has(LOADED)) undo(entry.tag & KIND_MASK, subject, entry.word)
    if (!entry.isJoined) store<u32>(JOURNAL_LENGTH, journalLength() - 1)
    store<u32>(JOURNAL_TOP, entry.previous)
    if (offset >= load<u32>(JOURNAL_PINNED)) Region.journal.size = offset
  }
}

function undo(kind: u32, subject: StateRecord, word: Word): void {
  switch (kind) {
    case UNDO_SLOT_WARMED:
      subject.flags &= ~WARM
      break
    case UNDO_FLAGS_RAISED:
      subject.flags &= ~u32(word.limb0)
      break
    case UNDO_BALANCE_RAISED:
      // A `deal` may have left less than is taken back. forge wraps around too.
      subject.value.setDifference(subject.value, word)
      break
    case UNDO_NONCE_RAISED:
      subject.nonce -= word.isNegative ? word.limb0 : min(subject.nonce, word.limb0)
      break
    case UNDO_NONCE:
      subject.nonce = word.limb0
      break
    case UNDO_CODE:
      subject.codeId = u32(word.limb0)
      break
    default:
      subject.value.set(word)
  }
}

/** Keeps the entries that there are now from being overwritten. */
export function pinJournal(): void {
  store<u32>(JOURNAL_PINNED, Region.journal.size)
}

/** Goes on from a position that has been pinned. */
export function loadJournal(top: u32, length: u32): void {
  store<u32>(JOURNAL_TOP, top)
  store<u32>(JOURNAL_LENGTH, length)
  Region.journal.size = load<u32>(JOURNAL_PINNED)
}
