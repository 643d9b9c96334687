import { execFileSync } from 'node:child_process'
import { availableParallelism, getPriority } from 'node:os'
import { expect } from 'chai'

const MODULE = new URL('../../packages/cli/src/priority.ts', import.meta.url)
const SCRIPT = `
  import { readdirSync } from 'node:fs'
  import { getPriority } from 'node:os'
  import { favourTests } from ${JSON.stringify(MODULE)}
  const lowest = () => Math.max(...readdirSync('/proc/self/task').map((id) => getPriority(+id)))
  favourTests(${availableParallelism()})
  const whenFull = lowest()
  favourTests(${availableParallelism() - 1})
  console.log(JSON.stringify([whenFull, lowest(), getPriority()]))
`

describe("V8's threads", () => {
  it('yield to the tests only while those leave a core free', function () {
    if (process.platform !== 'linux') this.skip()
    const args = ['--import=tsx', '--input-type=module', '--eval', SCRIPT]
    const own = getPriority()
    const priorities = JSON.parse(execFileSync(process.execPath, args))
    expect(priorities).to.deep.equal([own, Math.min(own + 6, 19), own])
  })
})
