import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { cheatvm, testsIn } from '../cli/cheatvm.ts'

const SUITE = join(import.meta.dirname, '../suites/utility')

describe('console.log, log events and seeded random values', () => {
  it("print forge's lines, which logs.json records", async () => {
    const tests = testsIn(await cheatvm(['test', '--json', '-vv'], { cwd: SUITE }))
    const printed = [...tests]
      .map(([id, { decoded_logs }]) => [id, decoded_logs])
      .filter(([, lines]) => lines.length > 0)
    const recorded = JSON.parse(readFileSync(join(SUITE, 'logs.json'), 'utf8'))
    expect(Object.fromEntries(printed)).to.deep.equal(recorded)
  })
})
