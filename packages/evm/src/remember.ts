const MOST_REMEMBERED = 4096

/** Adds to a cache, which starts afresh when it is full. */
export function remember<Key, Value>(cache: Map<Key, Value>, key: Key, value: Value): Value {
  if (cache.size >= MOST_REMEMBERED) cache.clear()
  cache.set(key, value)
  return value
}
