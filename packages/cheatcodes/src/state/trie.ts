interface Entry<Value> {
  readonly key: string
  readonly value: Value
  readonly position: number
}

/** Never changed once it is in a tree. It stands for the first `end` characters of `key`. */
interface Node<Value> {
  readonly key: string
  readonly end: number
  entry: Entry<Value> | undefined
  /** Each goes on with another character at `end`, whose code is its `branch`. */
  readonly children: Node<Value>[]
  readonly branch: number
}

const EMPTY: Node<never> = { key: '', end: 0, entry: undefined, children: [], branch: 0 }

/** Each test lists the labels of `setUp`, so a listing is kept as long as its tree. */
const listings = new WeakMap<object, unknown[]>()

function childOf<Value>({ children, end }: Node<Value>, key: string): Node<Value> | undefined {
  const branch = key.length > end ? key.charCodeAt(end) : -1
  for (const child of children) if (child.branch === branch) return child
  return undefined
}

function copyOf<Value>({ key, end, entry, children }: Node<Value>, branch: number): Node<Value> {
  return { key, end, entry, children: children.slice(), branch }
}

/** Where `key` leaves the text of a node, or the end of that text. */
function endOfShared(node: Node<unknown>, key: string, start: number): number {
  if (key.slice(start, node.end) === node.key.slice(start, node.end)) return node.end
  let end = start
  while (key[end] === node.key[end]) end++
  return end
}

/**
 * A map for family state that may grow large. Its copies share their nodes, so a copy costs the
 * same at any size. They share their values too: replace a value, and never change it.
 */
export class Trie<Key extends string, Value> {
  size = 0
  private root: Node<Value> = EMPTY

  copy(): Trie<Key, Value> {
    const copy = new Trie<Key, Value>()
    copy.size = this.size
    copy.root = this.root
    return copy
  }

  clear(): void {
    this.size = 0
    this.root = EMPTY
  }

  get(key: Key): Value | undefined {
    let node: Node<Value> | undefined = this.root
    while (node && node.end < key.length) node = childOf(node, key)
    return node?.entry?.key === key ? node.entry.value : undefined
  }

  /** The keys that `text` starts with, the longest first. */
  prefixesOf(text: Key): Key[] {
    const keys: Key[] = []
    for (let node: Node<Value> | undefined = this.root; node; node = childOf(node, text)) {
      if (node.entry && text.startsWith(node.entry.key)) keys.push(node.entry.key as Key)
    }
    return keys.reverse()
  }

  set(key: Key, value: Value): this {
    let node = copyOf(this.root, 0)
    this.root = node
    while (node.end < key.length) {
      const branch = key.charCodeAt(node.end)
      const old = childOf(node, key)
      const end = old ? endOfShared(old, key, node.end) : key.length
      const isWhole = old?.end === end
      const next: Node<Value> = isWhole
        ? copyOf(old, branch)
        : { key, end, entry: undefined, children: [], branch }
      if (old && !isWhole) next.children.push(copyOf(old, old.key.charCodeAt(end)))
      node.children[old ? node.children.indexOf(old) : node.children.length] = next
      node = next
    }
    node.entry = { key, value, position: node.entry?.position ?? this.size++ }
    return this
  }

  /** In a trie of tries, gives the inner one to be changed now. */
  open(key: Key): Value {
    const inner = ((this.get(key) as Trie<string, unknown> | undefined)?.copy() ??
      new Trie()) as Value
    this.set(key, inner)
    return inner
  }

  keys(): Key[] {
    return Array.from(this, ([key]) => key)
  }

  /** In the order in which the keys were first set. */
  [Symbol.iterator](): Iterator<[Key, Value]> {
    let listing = listings.get(this.root)
    if (!listing) {
      listing = Array(this.size)
      const nodes = [this.root]
      for (const { entry, children } of nodes) {
        if (entry) listing[entry.position] = [entry.key, entry.value]
        nodes.push(...children)
      }
      listings.set(this.root, listing)
    }
    return (listing as [Key, Value][]).values()
  }
}
