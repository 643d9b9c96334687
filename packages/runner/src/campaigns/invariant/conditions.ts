import { Catalog, codeAt } from '#analysis'
import type { Branches, Jump } from '#evm'
import { isDependency } from '#project'
import type { SearchReport } from '../../results/results.ts'
import type { TestContext } from '../../suite/context.ts'

/** How the source of a jump starts or reads if its author wrote it, and would like to see it turn. */
const CONDITION = /^(if|while|for|do|require)\b|^(?!function\b|assert\b)[^{;]*?(\?|&&|\|\|)/

/** Where a campaign's calls have been: all their branches, and the project's own conditions. */
export function surveyBranches(
  { executor, project, findings }: TestContext,
  branches: Branches,
): Pick<SearchReport, 'branches' | 'conditions'> {
  const { build, config } = project
  const catalog = Catalog.of(build)
  const jumpsByCode = new Map<number, Jump[]>()
  const survey: ReturnType<typeof surveyBranches> = { branches: new Map(), conditions: new Map() }
  for (const jump of branches.jumps()) {
    if (!jumpsByCode.get(jump.code)?.push(jump)) jumpsByCode.set(jump.code, [jump])
    survey.branches.set(`${jump.code} ${jump.position}`, jump.ways)
  }

  // Deployed code has its immutables and its own address, which may be part of its identity.
  const codes = [
    ...[...findings.contracts.keys()].map((address) => codeAt(executor.chain.world, address)),
    ...build.contracts.flatMap((each) =>
      each.hasCode && !isDependency(config, each.source) ? build.details(each).deployed.bytes : [],
    ),
  ]
  for (const code of codes) {
    const identity = branches.identify(code)
    const jumps = jumpsByCode.get(identity)
    const known = jumps && catalog.identify(code)
    if (!jumps || !known) continue
    jumpsByCode.delete(identity)
    const program = catalog.program(known)
    for (const { position, ways } of jumps) {
      const { file, start, end } = program[position]?.place ?? { start: 0, end: 0 }
      if (!file || isDependency(config, file.name) || !CONDITION.test(file.text(start, end)))
        continue
      const key = `${file.name}:${file.position(start).line} ${start} ${end}`
      survey.conditions.set(key, ways | (survey.conditions.get(key) ?? 0))
    }
  }
  return survey
}
