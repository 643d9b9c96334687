/** The first `count` items of an array that may have grown since. */
interface Stretch<Item> {
  readonly items: readonly Item[]
  readonly count: number
  readonly earlier: Stretch<Item> | undefined
}

/**
 * A list for family state that only grows. A copy costs the same at any length, since it shares what
 * is there already: never change an item.
 */
export class Trail<Item> {
  length = 0
  private shared: Stretch<Item> | undefined = undefined
  private readonly own: Item[] = []

  push(item: Item): void {
    this.own.push(item)
    this.length++
  }

  copy(): Trail<Item> {
    const { own, shared } = this
    const copy = new Trail<Item>()
    copy.length = this.length
    copy.shared = own.length === 0 ? shared : { items: own, count: own.length, earlier: shared }
    return copy
  }

  toArray(): Item[] {
    const stretches = [this.own]
    for (let rest = this.shared; rest; rest = rest.earlier) {
      stretches.push(rest.items.slice(0, rest.count))
    }
    return stretches.reverse().flat() as Item[]
  }
}
