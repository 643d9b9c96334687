/** An entry of a list that is never changed, so that snapshots share their common past. */
export interface Link<Self> {
  readonly previous: Self | undefined
  /** How many entries come before it. */
  readonly depth: number
}

export function linkTo<Entry extends Link<Entry>>(previous: Entry | undefined): Link<Entry> {
  return { previous, depth: previous ? previous.depth + 1 : 0 }
}

/** Keeps an index in step with such a list. A move costs only as much as the two lists differ. */
export class Lineage<Entry extends Link<Entry>> {
  private readonly entries: Entry[] = []
  private readonly enter: (entry: Entry) => void
  private readonly leave: (entry: Entry) => void

  constructor(enter: (entry: Entry) => void, leave: (entry: Entry) => void) {
    this.enter = enter
    this.leave = leave
  }

  /** Returns the entries that end with `last`, oldest first. */
  moveTo(last: Entry | undefined): readonly Entry[] {
    const { entries } = this
    if (entries.at(-1) === last) return entries
    const ahead: Entry[] = []
    let shared = last
    for (; shared && entries[shared.depth] !== shared; shared = shared.previous) ahead.push(shared)
    while (entries.length > linkTo(shared).depth) this.leave(entries.pop() as Entry)
    for (const entry of ahead.reverse()) {
      entries.push(entry)
      this.enter(entry)
    }
    return entries
  }
}
