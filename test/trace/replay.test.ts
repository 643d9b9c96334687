import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'

/** A draw calls back twice: once in a sandbox, and once for good. */
const DRAW = ['handler', 'nested', 'nested']
const EFFECTS = [...DRAW, ...DRAW, 'file', 'ffi', 'hook', 'price', 'precompile']

describe('a replay', () => {
  for (const command of [
    'test',
    'test -vvvvv --flamegraph',
    'test --engine reference',
    'coverage',
  ]) {
    it(`repeats what users' code did to the EVM, and no side effect, under \`${command}\``, async () => {
      const project = await fixture('replays')
      const run = await project.run(`${command} --json`)
      const [{ reason, stack_trace }] = testsIn(run).values()
      expect(run.stderr).not.to.include('may or may not')
      if (command === 'coverage') expect(run.stderr).to.match(/Effects.t.sol +\| 100.00%/)
      expect(reason).to.equal('reached the end')
      expect(stack_trace.frames.map(({ name }) => name)).to.deep.equal([
        'finish',
        'EffectsTest.test_effects',
      ])
      expect(project.read('effects.txt').trim().split('\n')).to.deep.equal(EFFECTS)
    })
  }
})
