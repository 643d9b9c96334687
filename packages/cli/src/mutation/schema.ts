import { createRequire } from 'node:module'
import { lineFinder } from '#compiler'
import type { MutatedFile, TestName } from '#mutation'
import { splitSuiteId } from '#runner'
import { testLabel } from './text.ts'

/** A report in the schema of mutation-testing-elements. */
export function schemaReport(files: readonly MutatedFile[]): object {
  const ids = new Map<string, string>()
  const testFiles: Record<string, { tests: { id: string; name: string }[] }> = {}
  const idOf = (test: TestName): string => {
    const key = `${test.suite} ${test.signature}`
    if (!ids.has(key)) {
      const id = String(ids.size)
      const { source } = splitSuiteId(test.suite)
      ids.set(key, id)
      testFiles[source] ??= { tests: [] }
      testFiles[source].tests.push({ id, name: testLabel(test) })
    }
    return ids.get(key) as string
  }

  const fileEntry = ({ source, text, mutants }: MutatedFile): [string, object] => {
    const lineAt = lineFinder(text)
    const position = (offset: number): object => ({
      line: lineAt(offset),
      column: offset - text.lastIndexOf('\n', offset - 1),
    })
    const entries = mutants.map((mutant) => ({
      id: `${source}#${mutant.index}`,
      mutatorName: mutant.kind,
      location: { start: position(mutant.start), end: position(mutant.end) },
      replacement: mutant.text,
      status: mutant.status,
      statusReason: mutant.reason,
      coveredBy: mutant.coveredBy.map(idOf),
      killedBy: mutant.killedBy && [idOf(mutant.killedBy)],
    }))
    return [source, { language: 'solidity', source: text, mutants: entries }]
  }

  const { name, version } = createRequire(import.meta.url)('#package.json')
  return {
    schemaVersion: '2',
    thresholds: { high: 80, low: 60 },
    framework: { name, version },
    files: Object.fromEntries(files.map(fileEntry)),
    testFiles,
  }
}
