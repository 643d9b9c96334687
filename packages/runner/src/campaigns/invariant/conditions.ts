import { Catalog, codeAt } from '#analysis'
import type { Branches, Jump } from '#evm'
import { isDependency } from '#project'
import type { SearchReport } from '../../results/results.ts'
import type { TestContext } from '../../suite/context.ts'

/** How the source of a jump starts or reads if its author wrote it, and would like to see it turn. */
const CONDITION = /^(if|while|for|do|require)\b|^(?!function\b|assert\b)[^{;]*?(\?|&&|\|\|)/

/** Deployed code has its immutables and its own address, which may be part of its identity. */
function* candidateCodes({ executor, project, findings }: TestContext): Iterable<Uint8Array> {
  const { build, config } = project
  for (const address of findings.contracts.keys()) yield codeAt(executor.chain.world, address)
  for (const each of build.contracts) {
    if (each.hasCode && !isDependency(config, each.source)) yield build.details(each).deployed.bytes
  }
}

/** Where a campaign's calls have been: all their branches, and the project's own conditions. */
export function surveyBranches(
  context: TestContext,
  branches: Branches,
): Pick<SearchReport, 'branches' | 'conditions'> {
  const { build, config } = context.project
  const isOwn = (source: string): boolean => !isDependency(config, source)
  const catalog = Catalog.of(build)
  const jumpsByCode = new Map<number, Jump[]>()
  const survey: ReturnType<typeof surveyBranches> = { branches: new Map(), conditions: new Map() }
  for (const jump of branches.jumps()) {
    if (!jumpsByCode.get(jump.code)?.push(jump)) jumpsByCode.set(jump.code, [jump])
    survey.branches.set(`${jump.code} ${jump.position}`, jump.ways)
  }

  for (const code of candidateCodes(context)) {
    const identity = branches.identify(code)
    const jumps = jumpsByCode.get(identity)
    const known = jumps && catalog.identify(code)
    if (!jumps || !known) continue
    jumpsByCode.delete(identity)
    const places = catalog.places(known, new Set(jumps.map(({ position }) => position)), isOwn)
    for (const { position, ways } of jumps) {
      const { file, start, end } = places.get(position) ?? { start: 0, end: 0 }
      if (!file || !CONDITION.test(file.text(start, end))) continue
      const key = `${file.name}:${file.position(start).line} ${start} ${end}`
      survey.conditions.set(key, ways | (survey.conditions.get(key) ?? 0))
    }
    if (jumpsByCode.size === 0) break
  }
  return survey
}
