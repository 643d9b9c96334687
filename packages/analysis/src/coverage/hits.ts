import { crc32 } from 'node:zlib'

/** What became of markers, by group and then by index. Plain data, which a worker can send. */
export interface Hits {
  counts: Map<number, number[]>
  /** The first tokens of the functions that ran where a replay could not follow. */
  doubts: Map<number, Set<number>>
}

/** The group of a source's markers. */
export function groupOf(source: string): number {
  return crc32(source)
}

export function noHits(): Hits {
  return { counts: new Map(), doubts: new Map() }
}

export function addCount({ counts }: Hits, group: number, index: number, count: number): void {
  let ofGroup = counts.get(group)
  if (!ofGroup) {
    ofGroup = []
    counts.set(group, ofGroup)
  }
  while (ofGroup.length <= index) ofGroup.push(0)
  ofGroup[index] = (ofGroup[index] as number) + count
}

export function addDoubt({ doubts }: Hits, group: number, index: number): void {
  doubts.set(group, (doubts.get(group) ?? new Set<number>()).add(index))
}

export function addHits(total: Hits, more: Hits): Hits {
  for (const [group, counts] of more.counts) {
    for (const [index, count] of counts.entries())
      if (count > 0) addCount(total, group, index, count)
  }
  for (const [group, indexes] of more.doubts) {
    for (const index of indexes) addDoubt(total, group, index)
  }
  return total
}
