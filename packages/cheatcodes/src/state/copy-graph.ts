const COLLECTIONS: readonly (new () => object)[] = [Array, Map, Set]

function emptyLike(value: object): object {
  const kind = COLLECTIONS.find((collection) => value instanceof collection)
  return Object.setPrototypeOf(kind ? new kind() : {}, Object.getPrototypeOf(value))
}

/**
 * A deep copy of a user's state, which keeps classes, cycles and objects that it holds twice.
 * Frozen objects are shared.
 */
export function copyGraph<Value>(value: Value, copies = new Map<unknown, object>()): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value
  const known = copies.get(value)
  if (known) return known as Value
  const result = copyOpaque(value) ?? emptyLike(value)
  copies.set(value, result)
  if (ArrayBuffer.isView(value)) return result as Value
  const copy = (inner: unknown): unknown => copyGraph(inner, copies)
  if (value instanceof Map)
    for (const [key, entry] of value) (result as typeof value).set(copy(key), copy(entry))
  if (value instanceof Set) for (const entry of value) (result as typeof value).add(copy(entry))
  for (const [key, field] of Object.entries(value)) Reflect.set(result, key, copy(field))
  return result as Value
}

/** Undefined unless the contents are out of reach of `Object.entries`. */
function copyOpaque(value: object): object | undefined {
  if (value instanceof Uint8Array) return Uint8Array.prototype.slice.call(value)
  const isOpaque = [Date, RegExp, ArrayBuffer].some((kind) => value instanceof kind)
  return isOpaque || ArrayBuffer.isView(value) ? structuredClone(value) : undefined
}
