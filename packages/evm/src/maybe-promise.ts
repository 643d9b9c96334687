/** Execution is synchronous until something must be waited for: an await costs as much as a call. */
export type MaybePromise<Value> = Value | Promise<Value>

/** Continues at once with a value, or later with a promised one. */
export function andThen<Value, Result>(
  value: MaybePromise<Value>,
  next: (value: Value) => MaybePromise<Result>,
): MaybePromise<Result> {
  return value instanceof Promise ? value.then(next) : next(value)
}

/** `try` and `finally` for work that may or may not return a promise. */
export function andFinally<Value>(
  work: () => MaybePromise<Value>,
  cleanUp: () => void,
): MaybePromise<Value> {
  let value: MaybePromise<Value> | undefined
  try {
    value = work()
    return value instanceof Promise ? value.finally(cleanUp) : value
  } finally {
    if (!(value instanceof Promise)) cleanUp()
  }
}
