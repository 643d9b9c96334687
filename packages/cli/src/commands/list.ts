import { printable } from '#project'
import { type Suite, splitSuiteId } from '#runner'
import { print, printJson } from '../output.ts'

/** The names of the tests, by source file and contract. */
type Listing = Record<string, Record<string, string[]>>

/** Prints the names of the tests, as `forge test --list` does. */
export function listTests(suites: readonly Suite[], asJson = false): void {
  const files: Listing = {}
  const sorted = suites.toSorted((left, right) => (left.contract.id < right.contract.id ? -1 : 1))
  for (const { contract, tests } of sorted) {
    const names = tests.map(({ name }) => name)
    files[contract.source] = { ...files[contract.source], [splitSuiteId(contract.id).name]: names }
  }
  if (asJson) printJson(files)
  else print(outline(files))
}

function outline(files: Listing): string[] {
  return Object.entries(files).flatMap(([source, contracts]) => [
    printable(source),
    ...Object.entries(contracts).flatMap(([contract, names]) => [
      `  ${contract}`,
      ...names.map((name) => `    ${name}`),
      '',
    ]),
  ])
}
