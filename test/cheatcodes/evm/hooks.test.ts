import { expect } from 'chai'
import { Interface } from 'ethers'
import {
  DEFAULT_SENDER,
  installCheatcodes,
  recordedSnapshots,
  unmetExpectation,
  VM_ADDRESS,
} from '#cheatcodes'
import { Chain, fromHex } from '#evm'

const TEST = '0x00000000000000000000000000000000000000aa'
const CALLEE = '0x00000000000000000000000000000000000000bb'

const word = (number) => number.toString(16).padStart(4, '0')

/** Code that makes a call and drops its result. */
function call(target, data = '0x') {
  const bytes = [...fromHex(data)]
  const stores = bytes.map((byte, offset) => `61${word(byte)}61${word(offset)}53`)
  return `${stores.join('')}5f5f61${word(bytes.length)}5f5f73${target.slice(2)}5af150`
}

function cheat(signature, ...args) {
  const data = new Interface([`function ${signature}`]).encodeFunctionData(signature, args)
  return call(VM_ADDRESS, data)
}

/** Runs steps as one test, and notes which hooks are in use during each call to CALLEE. */
async function run(...steps) {
  const chain = new Chain()
  const settings = { runningArtifact: { name: 'Suite' } }
  const cheats = await installCheatcodes(chain, { settings })
  const inUse = () =>
    ['exit', 'log', 'storage', 'step'].filter((hook) => chain.inspectors[`${hook}Watchers`] > 0)
  const duringCalls = []
  const enter = ({ target }) => void (target === CALLEE && duringCalls.push(inUse()))
  chain.inspectors.append('probe', { enter })
  chain.world.setCode(TEST, fromHex(`0x${steps.join('')}`))
  chain.world.setCode(CALLEE, fromHex('0x5f5ffd'))
  const request = { caller: DEFAULT_SENDER, target: TEST, data: fromHex('0x'), gasLimit: 1n << 30n }
  await chain.transact(request)
  return { cheats, duringCalls }
}

describe("the built-in families' hooks", () => {
  it('are idle until a cheatcode needs them', async () => {
    const { duringCalls } = await run(cheat('warp(uint256)', 1), call(CALLEE))
    expect(duringCalls).to.deep.equal([[]])
  })

  it('go idle once a prank or an expectation is used up', async () => {
    for (const step of [cheat('prank(address)', CALLEE), cheat('expectRevert()')]) {
      const { duringCalls } = await run(step, call(CALLEE), call(CALLEE))
      expect(duringCalls).to.deep.equal([['exit'], []])
    }
  })

  it('do not step through calls while gas is paused or measured', async () => {
    const steps = [cheat('pauseGasMetering()'), cheat('startSnapshotGas(string)', 'name')]
    const { duringCalls } = await run(...steps, call(CALLEE))
    expect(duringCalls).to.deep.equal([['exit']])
  })
})

describe('what a report can ask of the cheatcodes', () => {
  it('includes recorded values, by group', async () => {
    const { cheats } = await run(
      cheat('snapshotValue(string,uint256)', 'first', 1),
      cheat('snapshotValue(string,string,uint256)', 'group', 'second', 2),
      cheat('snapshotValue(string,string,uint256)', 'group', 'second', 3),
    )
    const groups = [...recordedSnapshots(cheats)].map(([group, values]) => [group, ...values])
    expect(groups).to.deep.equal([
      ['Suite', ['first', 1n]],
      ['group', ['second', 3n]],
    ])
  })

  it('includes the expectation that was not met', async () => {
    const met = await run(cheat('expectCall(address,bytes)', CALLEE, '0x'), call(CALLEE))
    expect(unmetExpectation(met.cheats)).to.equal(undefined)
    const missed = await run(cheat('expectCall(address,bytes)', CALLEE, '0x01'), call(CALLEE))
    expect(unmetExpectation(missed.cheats)).to.include({ kind: 'call', data: '0x01', seen: 0n })
    const wrong = await run(cheat('expectRevert(address)', TEST), call(CALLEE))
    expect(unmetExpectation(wrong.cheats)).to.include({ reverter: TEST, revertedBy: CALLEE })
  })
})
