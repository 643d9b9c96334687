import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'

/** A draw calls back twice: once in a sandbox, and once for good. */
const DRAW = ['handler', 'nested', 'nested']
const EFFECTS = [...DRAW, ...DRAW, 'file', 'ffi', 'hook', 'precompile']

describe('a replay', () => {
  for (const command of [
    'test',
    'test -vvvvv --flamegraph',
    'test --engine reference',
    'coverage',
  ]) {
    it(`repeats no side effect under \`${command}\``, async () => {
      const project = await fixture('replays')
      const [{ reason, stack_trace }] = testsIn(await project.run(`${command} --json`)).values()
      expect(reason).to.equal('reached the end')
      expect(stack_trace.frames.map(({ name }) => name)).to.deep.equal([
        'finish',
        'EffectsTest.test_effects',
      ])
      expect(project.read('effects.txt').trim().split('\n')).to.deep.equal(EFFECTS)
    })
  }
})
