/** A deep copy. Frozen objects are shared, which is how large constant values stay cheap. */
function copy<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value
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

export interface SavedFamilyState {
  readonly value: unknown
  readonly isShared: boolean
}

/** One family's state, copied only when it is first used after a save or restore. */
export class FamilyState {
  private value: unknown
  private isShared = false

  constructor(value: unknown) {
    this.value = value
  }

  get forReading(): unknown {
    return this.value
  }

  get forWriting(): unknown {
    if (this.isShared) {
      this.value = copy(this.value)
      this.isShared = false
    }
    return this.value
  }

  save(): SavedFamilyState {
    const saved = { value: this.value, isShared: this.isShared }
    this.isShared = true
    return saved
  }

  /**
   * Returns whether anything changed. After the last restore of a save the value is no longer
   * shared, so a handler that took `state` before the save still holds the live one.
   */
  restore(saved: SavedFamilyState, isLastUse: boolean): boolean {
    const hasChanged = this.value !== saved.value
    this.value = saved.value
    this.isShared = !isLastUse || saved.isShared
    return hasChanged
  }
}
