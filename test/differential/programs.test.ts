// A short run of the generated programs. `npm run differential` makes a long one.

import { expect } from 'chai'
import { compare } from '../../scripts/differential/compare.ts'
import { generate } from '../../scripts/differential/generate.ts'
import { stepsOf } from '../../scripts/differential/program.ts'
import { describeComparison } from '../../scripts/differential/report.ts'
import { CRASH, Rig } from '../../scripts/differential/rig.ts'
import { shrink } from '../../scripts/differential/shrink.ts'
import { CASES, callTo, cheat, programOf } from './cases.ts'

/** Programs in which a frame changes forks and reverts, which undoes entries of another journal. */
const ACROSS_JOURNALS = [1590, 1776, 5123, 5317]
/** A constructor that has selected a fork goes on while gas is paused. */
const FORK_IN_CONSTRUCTOR = 4177
/** A contract returns from a fork that does not have it, and is not taken for a missing one. */
const OFF_ITS_FORK = 12_317

const call = (...body) => callTo('test', body)

describe('generated programs, beside forge', () => {
  let rig
  before(async () => {
    rig = await Rig.start({ seats: 60 })
  })
  after(() => rig?.stop())

  it('give the same verdicts, gas and values', async () => {
    const seeds = [
      ...Array.from({ length: 150 }, (_, at) => at + 1),
      ...ACROSS_JOURNALS,
      FORK_IN_CONSTRUCTOR,
      OFF_ITS_FORK,
    ]
    const compared = await compare(
      rig,
      seeds.map((seed) => generate(seed)),
    )
    const different = compared.filter(({ difference }) => difference)
    expect(different.map(describeComparison).join('\n')).to.equal('')
    expect(compared.filter(({ listedAs }) => listedAs).length).to.be.below(15)
  })

  describe('agree on', () => {
    let compared
    before(async () => {
      compared = await compare(rig, Object.values(CASES).flat())
    })

    for (const [name, programs] of Object.entries(CASES)) {
      it(name, () => {
        const own = compared.filter(({ program }) => programs.includes(program))
        const different = own.filter(({ difference, listedAs }) => difference || listedAs)
        expect(different.map(describeComparison).join('\n')).to.equal('')
      })
    }
  })

  it('agree on the reference engine after `cool`, and after a deep call has changed forks', async () => {
    const create = { op: 'create', value: 0, body: [] }
    const fork = cheat('createSelectFork(string,uint256)', 'node', 1)
    const cooling = [
      cheat('store(address,bytes32,bytes32)', 'test', 0, 2),
      cheat('cool(address)', 'test'),
    ]
    const forking = callTo('second', [callTo('first', [fork], { gas: 2e6 })], { gas: 8e6 })
    const programs = [
      { ...programOf(), stages: [cooling, [{ op: 'sload', key: 0 }]] },
      { ...programOf(), startsOnFork: true, stages: [[create, { ...create }, forking], []] },
    ]
    const reference = await Rig.start({ seats: 60, engine: 'reference' })
    const compared = await compare(reference, programs).finally(() => reference.stop())
    expect(compared.filter(({ difference }) => difference).map(describeComparison)).to.deep.equal(
      [],
    )
  })

  it('lose only the program that crashes forge', async () => {
    // The revert undoes a write to a slot that `copyStorage` has dropped.
    const write = { op: 'sstore', key: 0, value: 1 }
    const crashing = programOf(
      call(write, cheat('copyStorage(address,address)', 'alice', 'test'), { op: 'revert' }),
    )
    const programs = [programOf(write), crashing, programOf({ op: 'revert' })]
    const results = await rig.run('forge', programs)
    const endings = programs.map(
      (program) => results.get(program).get('status') ?? [...results.get(program).keys()][0],
    )
    expect(endings).to.deep.equal(['Success', CRASH, 'Failure'])
  })

  it('are shrunk to the step that differs', async () => {
    const culprit = cheat('getNonce(address)', 'alice')
    // A stand-in for the two tools, of which one fails every program with that step.
    const answer = (programs, verdict) =>
      new Map(programs.map((program) => [program, new Map([['status', verdict(program)]])]))
    const tools = {
      askForge: async (programs) => answer(programs, () => 'Success'),
      run: async (_, programs) =>
        answer(programs, ({ stages }) =>
          stepsOf(stages.flat()).includes(culprit) ? 'Failure' : 'Success',
        ),
    }
    const program = {
      ...programOf({ op: 'gas' }, call({ op: 'context' }, call(culprit)), { op: 'gas' }),
      isolate: true,
    }
    const [smallest] = await shrink(tools, await compare(tools, [program]))
    expect(smallest.program).to.deep.equal(programOf(culprit))
  })
})
