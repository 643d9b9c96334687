import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { createRuntime } from '#api'
import { defineCheatcodes } from '#cheatcodes'
import { cheatvm } from '../cli/cheatvm.ts'
import { attachedVm, CHEATS, calldata, ENGINES, rejection, root } from '../runtime/hosts.ts'
import { SUITE, startNode } from './node.ts'

const PAYEE = `0x${'a1'.repeat(20)}`
const LOGGER = `0x${'a2'.repeat(20)}`
/** PUSH0 PUSH0 LOG0 */
const LOGS = '0x5f5fa0'

let strangers = 0x1000
/** An account that nothing has loaded. */
const stranger = () => toBeHex(strangers++, 20)

const counting = defineCheatcodes({
  name: 'counting',
  state: () => ({ calls: 0n, rounds: 0n }),
  cheats: (cheat) => [
    cheat('callOut(address target)', '', async ({ state, evm, call }, [target]) => {
      const data = new Uint8Array()
      await evm.call({ caller: call.caller, target, data, gasLimit: 100_000n, depth: 1 })
      state.rounds++
    }),
    cheat('counts() returns (uint256)', '', ({ state }) => state.rounds * 100n + state.calls),
    cheat('payAndRead(address other) returns (uint256)', '', ({ world }, [other]) => {
      world.setBalance(PAYEE, world.balance(PAYEE) + 1n, { onRevert: 'keep' })
      return world.balance(other) + world.balance(PAYEE)
    }),
  ],
  enter({ state, world }, call) {
    state.calls++
    world.storage(call.target, 1n)
  },
})

describe('code that is run again once state has loaded', function () {
  this.timeout(300_000)
  let node
  let fork
  before(async () => {
    await cheatvm(['build'], { cwd: SUITE })
    node = await startNode()
    fork = { url: node.url, caches: false }
  })
  after(() => node?.stop())

  const options = { cheatcodes: [counting] }
  const hosts = [
    ...ENGINES.map((engine) => [
      `a fork on the ${engine} engine`,
      () => createRuntime({ root, fork, engine, ...options }),
    ]),
    ['a stock VM', () => attachedVm(options)],
  ]
  for (const [title, start] of hosts) {
    const use = async (host, signature, ...args) =>
      (await host.send({ to: CHEATS, data: calldata(signature, ...args) })).output

    it(`counts once, in the state that a handler holds across a call: ${title}`, async () => {
      const host = await start()
      await use(host, 'callOut(address)', stranger())
      expect(BigInt(await use(host, 'counts()'))).to.equal(101n)
    })

    it(`makes a write that outlasts reverts once: ${title}`, async () => {
      expect(BigInt(await use(await start(), 'payAndRead(address)', stranger()))).to.equal(1n)
    })
  }

  for (const engine of ENGINES) {
    it(`is never a log hook, whose instruction cannot run twice: ${engine}`, async () => {
      const other = stranger()
      const nosy = defineCheatcodes({
        name: 'nosy',
        cheats: () => [],
        log: ({ world }) => void world.balance(other),
      })
      const runtime = await createRuntime({ root, fork, engine, cheatcodes: [nosy] })
      await runtime.cheats.etch(LOGGER, LOGS)
      const { message } = await rejection(runtime.send({ to: LOGGER }))
      expect(message).to.include(`${other} is not loaded`)
    })
  }
})
