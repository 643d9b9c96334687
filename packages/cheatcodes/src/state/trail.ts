/** A list for family state that only grows. It is frozen, so copies of the state share it. */
export type Trail<Item> = { readonly last: Item; readonly earlier: Trail<Item> } | null

export function append<Item>(earlier: Trail<Item>, last: Item): Trail<Item> {
  return Object.freeze({ last, earlier })
}

export function itemsOf<Item>(trail: Trail<Item>): Item[] {
  const items: Item[] = []
  for (let rest = trail; rest; rest = rest.earlier) items.push(rest.last)
  return items.reverse()
}
