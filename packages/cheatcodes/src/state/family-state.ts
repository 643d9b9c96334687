import type { Draft } from '#evm'
import { Trail } from './trail.ts'
import { Trie } from './trie.ts'

/** A deep copy of a tree, as built-in states are. Frozen objects are shared, which is how large constant values stay cheap. */
function copy<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value
  if (value instanceof Trie || value instanceof Trail) return value.copy() as Value
  if (Array.isArray(value)) return value.map(copy) as Value
  if (value instanceof Map) {
    const entries = new Map<unknown, unknown>()
    for (const [key, entry] of value) entries.set(key, copy(entry))
    return entries as Value
  }
  if (value instanceof Set) return new Set(value) as Value
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value) as Value
  if (Object.getPrototypeOf(value) !== Object.prototype) return structuredClone(value)
  // structuredClone would do for all of it, but takes microseconds and every fuzz run pays.
  const fields = { ...value }
  for (const key in fields) fields[key] = copy(fields[key])
  return fields
}

/** Gives an object the contents of its earlier copy. */
function overwrite(target: object, earlier: object): void {
  if (target instanceof Map) {
    target.clear()
    for (const [key, entry] of earlier as typeof target) target.set(key, entry)
  } else if (target instanceof Set) {
    target.clear()
    for (const entry of earlier as typeof target) target.add(entry)
  } else {
    if (Array.isArray(target)) target.length = (earlier as unknown[]).length
    for (const key in target) if (!(key in earlier)) Reflect.deleteProperty(target, key)
    Object.assign(target, earlier)
  }
}

/** The open drafts of one EVM's families. A draft copies only the states that are used in it. */
export class Drafts {
  private backups: Map<FamilyState, unknown> | undefined = undefined

  /** Comes before a state may change. */
  protect(state: FamilyState): void {
    if (this.backups?.has(state) === false)
      this.backups.set(state, state.copyValue(state.forReading))
  }

  begin(): Draft {
    const outer = this.backups
    const backups = new Map<FamilyState, unknown>()
    this.backups = backups
    return {
      keep: () => {
        this.backups = outer
        for (const [state, backup] of backups) if (!outer?.has(state)) outer?.set(state, backup)
      },
      discard: () => {
        this.backups = outer
        for (const [state, backup] of backups) state.revertTo(backup)
      },
    }
  }
}

export interface SavedFamilyState {
  readonly value: unknown
  readonly isShared: boolean
}

interface StateEvents {
  onFirstUse(): void
  onRevert(): void
}

/** One family's state, copied only when it is first used after a save or restore. */
export class FamilyState {
  /** What a save from before its first use stands for. */
  readonly unused: SavedFamilyState
  readonly copyValue: (value: unknown) => unknown
  /** Never change it, nor assign to it. */
  forReading: unknown
  private isShared = true
  private isUsed = false
  private readonly drafts: Drafts
  private readonly events: StateEvents

  constructor(value: unknown, drafts: Drafts, events: StateEvents, copyValue = copy) {
    this.unused = { value, isShared: true }
    this.copyValue = copyValue
    this.forReading = value
    this.drafts = drafts
    this.events = events
  }

  get forWriting(): unknown {
    this.drafts.protect(this)
    if (this.isShared) {
      this.forReading = this.copyValue(this.forReading)
      this.isShared = false
      if (!this.isUsed) this.events.onFirstUse()
      this.isUsed = true
    }
    return this.forReading
  }

  /** It keeps the live object, which a handler further out may be holding. */
  revertTo(backup: unknown): void {
    if (this.isShared || backup === this.forReading) this.forReading = backup
    else overwrite(this.forReading as object, backup as object)
    this.events.onRevert()
  }

  save(): SavedFamilyState {
    const saved = { value: this.forReading, isShared: this.isShared }
    this.isShared = true
    return saved
  }

  /**
   * Returns whether anything changed. After the last restore of a save the value is no longer
   * shared, so a handler that took `state` before the save still holds the live one.
   */
  restore(saved: SavedFamilyState, isLastUse: boolean): boolean {
    const hasChanged = this.forReading !== saved.value
    this.forReading = saved.value
    this.isShared = !isLastUse || saved.isShared
    return hasChanged
  }
}
