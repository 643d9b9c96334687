import { once } from 'node:events'
import { setImmediate, setTimeout } from 'node:timers/promises'
import { runInNewContext } from 'node:vm'
import { Worker } from 'node:worker_threads'
import { SimpleStateManager } from '@ethereumjs/statemanager'
import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { createRuntime, defineInspector, definePrecompile } from '#api'
import { defineCheatcodes } from '#cheatcodes'
import { blockedMilliseconds, StateMiss } from '#evm'
import { fetchBlocking } from '../../packages/evm/src/fork/blocking-fetch.ts'
import { Reruns } from '../../packages/evm/src/state/reruns.ts'
import { cheatvm } from '../cli/cheatvm.ts'
import { attachedVm, CHEATS, calldata, ENGINES, rejection, root, VM } from '../runtime/hosts.ts'
import { REGISTRY, SUITE, startNode } from './node.ts'
import { startProxy } from './proxy.ts'

const PAYEE = `0x${'a1'.repeat(20)}`
const LOGGER = `0x${'a2'.repeat(20)}`
const PRECOMPILE = toBeHex(0x400, 20)
/** PUSH0 SLOAD PUSH0 LOG0 */
const LOADS_AND_LOGS = '0x5f545fa0'
const HOOKS = ['enter', 'exit', 'step', 'storage', 'log']

class Remote extends SimpleStateManager {
  getStorage(...args) {
    return super.getStorage(...args)
  }
}

/** Its `pry()` reads a slot, and gives 7 if that throws. */
const forgiving = defineCheatcodes({
  name: 'forgiving',
  cheats: (cheat) => [
    cheat('pry() returns (uint256)', '', ({ world }) => {
      try {
        return world.storage(REGISTRY, 77n)
      } catch {
        return 7n
      }
    }),
  ],
})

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
      (given = options) => createRuntime({ root, fork, engine, ...given }),
    ]),
    ['a stock VM', (given = options) => attachedVm(given)],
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

  /** Each piece of it counts its runs outside the EVM, and then reads what nothing has loaded. */
  function nosy() {
    const runs = {}
    const pry = (name) => (context) => {
      const { world } = context
      runs[name] = (runs[name] ?? 0) + 1
      const other = stranger()
      world.setStorage?.(other, 1n, 2n)
      return world.balance(other) + world.storage(other, 3n) + world.nonce(REGISTRY)
    }
    const inLogger = (name) => (context, event) => {
      const isOwn = (event.target ?? event.address) === LOGGER
      if (isOwn && (event.programCounter ?? 0) === 0) pry(name)({ world: readOnly(context.world) })
    }
    const readOnly = ({ balance, storage, nonce }) => ({ balance, storage, nonce })
    const hooks = (prefix) => Object.fromEntries(HOOKS.map((it) => [it, inLogger(prefix + it)]))
    const family = defineCheatcodes({
      name: 'nosy',
      cheats: (cheat) => [
        cheat('pry() returns (uint256)', '', pry('handler')),
        cheat('pryLater() returns (uint256)', '', async (context) => {
          const { evm, call } = context
          pry('before a call')(context)
          const data = new Uint8Array()
          await evm.call({ caller: call.caller, target: LOGGER, data, gasLimit: 99_999n, depth: 1 })
          return pry('after a call')(context)
        }),
      ],
      ...hooks('family '),
    })
    const run = (_, context) => toBeHex(pry('precompile')(context), 32)
    const extensions = {
      cheatcodes: [family],
      inspectors: [defineInspector({ name: 'nosy', ...hooks('inspector ') })],
      precompiles: [definePrecompile({ address: PRECOMPILE, gas: 0n, run })],
    }
    return { runs, extensions }
  }

  const PRY = { to: CHEATS, data: calldata('pry()') }
  for (const [title, start] of hosts) {
    it(`is never a user's handler, hook, inspector or precompile: ${title}`, async () => {
      const { runs, extensions } = nosy()
      const host = await start({ root, ...extensions })
      await host.send({ to: VM, data: calldata('etch(address,bytes)', LOGGER, LOADS_AND_LOGS) })
      for (const message of [
        PRY,
        { to: CHEATS, data: calldata('pryLater()') },
        { to: PRECOMPILE },
      ]) {
        const { output } = await host.send(message)
        expect(BigInt(output)).to.equal(host.vm ? 0n : 1n)
      }
      const hooks = HOOKS.flatMap((name) => [`family ${name}`, `inspector ${name}`])
      const names = ['handler', 'before a call', 'after a call', 'precompile', ...hooks]
      expect(runs).to.deep.equal(Object.fromEntries(names.map((name) => [name, 1])))
    })
  }

  it('is refused, and not repeated, if this thread serves the endpoint', async () => {
    const proxy = await startProxy(node.url)
    try {
      const { runs, extensions } = nosy()
      const runtime = await createRuntime({
        root,
        fork: { ...fork, url: proxy.url },
        ...extensions,
      })
      expect((await rejection(runtime.send(PRY))).message).to.include('served by the same thread')
      expect(runs).to.deep.equal({ handler: 1 })
    } finally {
      proxy.stop()
    }
  })

  it('is refused on a VM whose state must be awaited, unless the user allows it', async () => {
    let runs = 0
    const peek = ({ world }) => BigInt(++runs) + world.storage(PAYEE, 0n)
    const cheats = (cheat) => [cheat('pry() returns (uint256)', '', peek)]
    const cheatcodes = [defineCheatcodes({ name: 'peeking', cheats })]
    const send = async (options) =>
      (await attachedVm({ cheatcodes, ...options }, { stateManager: new Remote() })).send(PRY)
    expect((await rejection(send())).message).to.include('`rerunsHandlers: true`')
    expect(runs).to.equal(1)
    expect(BigInt((await send({ rerunsHandlers: true })).output)).to.equal(3n)
  })

  it('cannot put a value of its own in the place of one that has not loaded', async () => {
    const cheatcodes = [forgiving]
    const send = async (options) =>
      (await attachedVm({ cheatcodes, ...options }, { stateManager: new Remote() })).send(PRY)
    expect((await rejection(send())).message).to.include('cannot wait for slot 77')
    expect(BigInt((await send({ rerunsHandlers: true })).output)).to.equal(0n)
  })

  it('is not a `step` hook that reads nothing, before an instruction that does', async () => {
    const seen = []
    const step = (_, { opcode }) => void seen.push(opcode)
    const cheatcodes = [defineCheatcodes({ name: 'quiet', cheats: () => [], step, storage() {} })]
    const { send } = await attachedVm({ cheatcodes }, { stateManager: new Remote() })
    await send({ to: VM, data: calldata('roll(uint256)', 5) })
    // PUSH0 SLOAD BLOCKHASH
    await send({ to: VM, data: calldata('etch(address,bytes)', LOGGER, '0x5f5440') })
    expect((await send({ to: LOGGER })).status).to.equal('success')
    expect(seen).to.deep.equal([0x5f, 0x54, 0x40])
  })

  it('leaves the clock of the timeouts running if it is stopped while it waits', async () => {
    // This thread serves it, so no answer comes during the wait.
    const proxy = await startProxy(node.url)
    const query = { kind: 'slot', address: REGISTRY, slot: 0n }
    const wait = () => fetchBlocking({ url: proxy.url, retries: 0 }, 1n, query)
    expect(() => runInNewContext('wait()', { wait }, { timeout: 200 })).to.throw('timed out')
    proxy.stop()
    await setImmediate()
    const blocked = blockedMilliseconds()
    await setTimeout(2)
    expect(blockedMilliseconds()).to.equal(blocked)
  })

  /** A runtime whose `pry()` reads a slot, from an endpoint on another thread that runs `onSlot` first. */
  async function pryThrough(onSlot, options) {
    const server = new Worker(
      `const { parentPort } = require('node:worker_threads')
      const server = require('node:http').createServer(async (request, response) => {
        const body = await require('node:stream/consumers').text(request)
        if (body.includes('${REGISTRY}') && body.includes('eth_getStorageAt')) { ${onSlot} }
        const headers = { 'content-type': 'application/json' }
        response.end(await (await fetch('${node.url}', { method: 'POST', headers, body })).text())
      }).listen(0, '127.0.0.1', () => parentPort.postMessage(server.address().port))`,
      { eval: true, execArgv: [] },
    )
    try {
      const url = `http://127.0.0.1:${await once(server, 'message')}`
      const read = async ({ world }) => {
        await setImmediate()
        const value = world.storage(REGISTRY, 77n)
        await setTimeout(10)
        return value
      }
      const cheats = (cheat) => [cheat('pry() returns (uint256)', '', read)]
      const cheatcodes = [defineCheatcodes({ name: 'slow', cheats })]
      const runtime = await createRuntime({ root, fork: { ...fork, url }, cheatcodes, ...options })
      return await runtime.send(PRY)
    } finally {
      await server.terminate()
    }
  }

  it('has a wait for the endpoint left out of its timeouts', async () => {
    const pause = 'await new Promise((resolve) => setTimeout(resolve, 3000))'
    expect((await pryThrough(pause, { timeout: 2 })).status).to.equal('success')
  })

  it("fails with the endpoint's error", async () => {
    const refuse = `return response.end('{"error":{"code":-32000,"message":"missing trie node"}}')`
    const { name, message } = await rejection(pryThrough(refuse))
    expect(name).to.equal('ForkError')
    expect(message).to.include('an archive node is needed')
    const caught = await rejection(pryThrough(refuse, { cheatcodes: [forgiving] }))
    expect(caught.message).to.equal(message)
  })
})

describe('work that a miss would start over', () => {
  const miss = () => {
    throw new StateMiss('a slot', Promise.resolve())
  }
  for (const [title, effect] of [
    ["a user's hook", (reruns) => reruns.once(() => {})],
    ['an external cheatcode', (reruns) => reruns.barOuter()],
  ]) {
    it(`waits for its reads, or fails, once ${title} has run inside it`, () => {
      const reruns = new Reruns('Remedy.')
      const outer = () => {
        expect(reruns.areBarred).to.equal(false)
        void reruns.guard(() => effect(reruns))
        expect(reruns.areBarred).to.equal(true)
        expect(() => reruns.guard(miss)).to.throw(StateMiss)
        miss()
      }
      expect(() => reruns.guard(outer)).to.throw(/cannot wait for a slot .* Remedy/)
      expect(reruns.areBarred).to.equal(false)
    })
  }
})
