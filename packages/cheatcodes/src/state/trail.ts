/** Never changed. A class tells `copy` so, since freezing each one takes longer than the rest of a hook. */
export class Link<Item> {
  readonly last: Item
  readonly earlier: Trail<Item>

  constructor(earlier: Trail<Item>, last: Item) {
    this.last = last
    this.earlier = earlier
  }
}

/** A list for family state that only grows. Copies of the state share it. */
export type Trail<Item> = Link<Item> | null

export function append<Item>(earlier: Trail<Item>, last: Item): Trail<Item> {
  return new Link(earlier, last)
}

export function itemsOf<Item>(trail: Trail<Item>): Item[] {
  const items: Item[] = []
  for (let rest = trail; rest; rest = rest.earlier) items.push(rest.last)
  return items.reverse()
}
