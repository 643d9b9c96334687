import { IMAGE_SIZE, KIND_ACCOUNT, OWNER_KIND, RECORD_SIZE } from '../../src/state/protocol'
import { Word } from '../word'
import { Region } from './region'

/** Where the part that changes begins, with the flags. */
const CHANGING: usize = RECORD_SIZE - IMAGE_SIZE + 4

/**
 * An account, a slot or a contract's code. The host's records.ts reads these fields by offset: keep
 * their order. Outside the working set, a record's values are the same as its stored ones.
 */
@unmanaged
export class StateRecord {
  keyLow!: v128
  keyHigh!: v128
  owner!: u32
  nextInBucket!: u32
  stamp!: u32
  isListed!: u32
  /** An account's slots are a chain from it through each of them, newest first. */
  nextSlot!: u32
  /** The local record of an account's address, which has the traits. */
  localId!: u32
  traits!: u32
  flags!: u32
  valueLow!: v128
  valueHigh!: v128
  nonce!: u64
  codeId!: u32
  /** Whether an account's stored values have been fetched or written. */
  isKnown!: u32
  storedNonce!: u64
  storedCodeId!: u32
  storedFlags!: u32

  @inline static at(id: u32): StateRecord {
    return changetype<StateRecord>(Region.records.start + id)
  }

  @inline get address(): usize {
    return changetype<usize>(this)
  }

  @inline get id(): u32 {
    return u32(this.address - Region.records.start)
  }

  @inline get kind(): u32 {
    return this.owner & OWNER_KIND
  }

  @inline get isAccount(): bool {
    return this.kind === KIND_ACCOUNT
  }

  @inline get space(): u32 {
    return this.owner >> 2
  }

  @inline get local(): StateRecord {
    return StateRecord.at(this.localId)
  }

  @inline get code(): CodeRecord {
    return CodeRecord.at(this.codeId)
  }

  /** An account's address, or a slot's number. */
  @inline get key(): Word {
    return Word.at(this.address)
  }

  /** An account's balance, or what a slot holds. */
  @inline get value(): Word {
    return Word.at(this.address + 64)
  }

  /** What a slot held when it was last warmed, which is what prices SSTORE (EIP-2200). */
  @inline get original(): Word {
    return Word.at(this.address + 96)
  }

  /** The value between transactions. */
  @inline get stored(): Word {
    return Word.at(this.address + 128)
  }

  /** In the sense of EIP-161. */
  @inline get isEmpty(): bool {
    return this.nonce === 0 && this.value.isZero && this.code.size === 0
  }

  @inline has(flags: u32): bool {
    return (this.flags & flags) !== 0
  }

  @inline saveTo(image: usize): void {
    store<u32>(image, this.id)
    copyChanging(image + 4, this.address + CHANGING)
  }

  @inline restoreFrom(image: usize): void {
    copyChanging(this.address + CHANGING, image + 4)
  }

  /** A view of an image, of which only the part that changes can be read. */
  @inline static inImage(image: usize): StateRecord {
    return changetype<StateRecord>(image + 4 - CHANGING)
  }
}

function copyChanging(to: usize, from: usize): void {
  store<u32>(to, load<u32>(from))
  for (let at: usize = 4; at < usize(IMAGE_SIZE - 4); at += 32) {
    v128.store(to + at, v128.load(from + at))
    v128.store(to + at, v128.load(from + at, 16), 16)
  }
}

/** The record of some code, which the host fills in. It never changes, but for where it is placed. */
@unmanaged
export class CodeRecord {
  @inline static at(id: u32): CodeRecord {
    return changetype<CodeRecord>(Region.records.start + id + 64)
  }

  /** The address whose code runs in its place (EIP-7702). */
  @inline get delegate(): Word {
    return Word.at(changetype<usize>(this) + 32)
  }

  size!: u32
  isDelegation!: u32
  /** These hold while it has the translator's generation. */
  generation!: u32
  start!: usize
  blockTable!: usize
}
