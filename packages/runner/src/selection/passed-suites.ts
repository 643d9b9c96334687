import { digest } from '#compiler'
import { toHex } from '#evm'
import type { Project } from '../open.ts'
import { hasFailure, type SuiteResult } from '../results/results.ts'
import type { Suite } from './discovery.ts'

/** A suite's creation code holds that of all it deploys, but not that of linked libraries. */
function fingerprint({ build }: Project, { contract, tests }: Suite): string {
  const deployed = [contract, ...build.libraries.map((library) => library.contract)]
  const code = deployed.map((one) => toHex(build.details(one).creation.bytes))
  return digest([contract.id, contract.inlineConfig, tests, code])
}

/** Knows which suites have passed, so that a watcher can leave out those that no edit has reached. */
export class PassedSuites {
  private readonly passed = new Set<string>()

  affected(project: Project): Suite[] {
    const prints = project.suites.map((suite) => fingerprint(project, suite))
    // An edit that is taken back counts as an edit.
    const current = new Set(prints)
    for (const print of this.passed) if (!current.has(print)) this.passed.delete(print)
    return project.suites.filter((_, index) => !this.passed.has(prints[index] as string))
  }

  remember(project: Project, results: readonly SuiteResult[]): void {
    for (const suite of project.suites) {
      const own = results.filter(({ id }) => id === suite.contract.id)
      const isSettled = (result: SuiteResult): boolean =>
        !hasFailure(result) &&
        result.tests.length === suite.tests.length &&
        !result.tests.some(({ readsArtifacts }) => readsArtifacts)
      if (own.length > 0 && own.every(isSettled)) this.passed.add(fingerprint(project, suite))
    }
  }
}
