/** Called through `super`, it makes a subclass put its fields on an object that exists. */
class Borrowed {
  constructor(owner: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose
    return owner
  }
}

export interface HiddenField<Value> {
  get(owner: object): Value | undefined
  /** It does nothing to a frozen object. */
  set(owner: object, value: Value): void
}

/**
 * A WeakMap for short-lived keys, kept as a private field of each. V8's minor collections spare
 * all values of a real one, so whatever a request has put there would be copied to the old heap.
 */
export function hiddenField<Value>(): HiddenField<Value> {
  return class Field extends Borrowed {
    #value: Value | undefined

    static get(owner: object): Value | undefined {
      return #value in owner ? owner.#value : undefined
    }

    static set(owner: object, value: Value): void {
      if (#value in owner) owner.#value = value
      else if (Object.isExtensible(owner)) new Field(owner).#value = value
    }
  }
}
