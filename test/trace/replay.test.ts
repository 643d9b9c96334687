import { expect } from 'chai'
import { Interface } from 'ethers'
import { defineCheatcodes, installCheatcodes, VM_ADDRESS } from '#cheatcodes'
import { Chain, fromHex } from '#evm'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'
import { AUTHOR, startAnvil } from '../runtime/anvil.ts'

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

  it('repeats only the last run of a hook that a fork made run twice', async () => {
    const cheatcodes = [
      defineCheatcodes({
        name: 'clock',
        enter({ block }, { depth }) {
          block.timestamp = BigInt(100 + depth)
        },
      }),
      defineCheatcodes({
        name: 'reader',
        enter: ({ world }, { target }) => void world.storage(target, 7n),
      }),
    ]
    const chain = new Chain()
    const { tape } = await installCheatcodes(chain, { cheatcodes })
    const send = (request) => chain.transact({ caller: AUTHOR, gasLimit: 100_000n, ...request })
    const anvil = await startAnvil()
    try {
      const vm = new Interface(['function createSelectFork(string)'])
      const data = fromHex(vm.encodeFunctionData('createSelectFork', [anvil.url]))
      expect(await send({ target: VM_ADDRESS, data })).to.include({ status: 'success' })
      const start = chain.mark()
      const callBeef = () => send({ data: fromHex('0x5f5f5f5f5f61beef5af1') })
      tape.startRecording()
      await callBeef()
      start.rollBack()
      await tape.play(callBeef)
      expect(chain.world.block.timestamp).to.equal(101n)
    } finally {
      anvil.stop()
    }
  })
})
