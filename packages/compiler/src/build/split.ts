import { stat } from '../files.ts'
import { type Source, withImports } from '../sources/graph.ts'

/** Below this many bytes of source, a second compiler costs more to start than it saves. */
const SMALLEST_PART = 60_000

/** Code that is inherited or created is generated again, but only as far as it is used. */
const IMPORT_SHARE = 0.05

function estimateCost(source: Source, sizes: ReadonlyMap<Source, number>): number {
  if (source.file.contracts.length === 0) return 0
  const imported = withImports([source]).reduce((sum, one) => sum + (sizes.get(one) ?? 0), 0)
  return (sizes.get(source) ?? 0) + IMPORT_SHARE * imported
}

/** Divides sources into at most `limit` parts that should take equally long to compile. */
export function splitWork<T extends { source: Source }>(items: readonly T[], limit: number): T[][] {
  const all = withImports(items.map(({ source }) => source))
  const sizes = new Map(all.map((source) => [source, stat(source.path)?.size ?? 0]))
  const costed = items
    .map((item) => ({ item, cost: estimateCost(item.source, sizes) }))
    .sort((left, right) => right.cost - left.cost)
  const total = costed.reduce((sum, { cost }) => sum + cost, 0)
  const count = Math.max(1, Math.min(limit, Math.floor(total / SMALLEST_PART)))
  const parts = Array.from({ length: count }, () => ({ items: [] as T[], cost: 0 }))
  for (const { item, cost } of costed) {
    const lightest = parts.reduce((best, part) => (part.cost < best.cost ? part : best))
    lightest.items.push(item)
    lightest.cost += cost
  }
  return parts.map((part) => part.items).filter((part) => part.length > 0)
}
