import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { createRuntime } from '#api'
import { CheatError, defineCheatcodes, definePrecompile } from '#cheatcodes'
import { CHEATS, calldata, deployOn, HOSTS, rejection, root, VM } from './hosts.ts'

const PRECOMPILE = '0x0000000000000000000000000000000000000400'
const fault = new RangeError('a bug in the handler')

const misfits = defineCheatcodes({
  name: 'misfits',
  cheats: (cheat) => [
    cheat('throws()', '', ({ world, call }) => {
      world.setStorage(call.caller, 0n, 77n)
      throw fault
    }),
    cheat('rejects()', '', () => Promise.reject(fault)),
    cheat('hangs()', '', () => new Promise(() => {})),
    cheat('mistypes() returns (uint8)', '', () => 256n),
    cheat('mistypesLater() returns (address)', '', async () => undefined),
    cheat('overdraws()', '', ({ world, call }) => world.setBalance(call.caller, -1n)),
    cheat('misdates()', '', ({ block }) => {
      block.timestamp = 1.5
    }),
    cheat('writesLoosely()', '', ({ world, call }) =>
      world.setStorage(call.caller.toUpperCase(), 0, 40),
    ),
    cheat('refusesWithHex()', '', () => {
      throw new CheatError('unused', { data: '0xdeadbeef' })
    }),
    cheat('pauses()', '', () => new Promise((resolve) => setImmediate(resolve))),
    cheat('forgetsAwait()', '', ({ evm, call }) => {
      const data = calldata('pauses()')
      void evm.call({ caller: call.caller, target: CHEATS, data, gasLimit: 1000, depth: 2 })
    }),
    cheat('startsAnew()', '', async ({ evm, call }) => {
      await evm.call({ caller: call.caller, target: CHEATS, data: '0x', gasLimit: 1000, depth: 0 })
    }),
    cheat('refuses()', '', async ({ world, call }) => {
      world.setStorage(call.caller, 0n, 77n)
      throw new CheatError('not today')
    }),
    cheat('callsBack(bytes data) returns (bytes)', '', async ({ evm, call, world }, [data]) => {
      await new Promise((resolve) => setImmediate(resolve))
      world.setStorage(call.caller, 0n, world.storage(call.caller, 0n) + 10n)
      const { output } = await evm.call({
        caller: call.caller,
        target: call.caller,
        data: Buffer.from(data.slice(2), 'hex'),
        gasLimit: 1_000_000n,
        depth: call.depth + 1,
      })
      return output
    }),
  ],
})

const moody = definePrecompile({
  address: PRECOMPILE,
  gas: (input) => (input === '0x05' ? 1n << 40n : 700n),
  run(input, { call, world }) {
    if (input === '0x01') throw new CheatError('bad input')
    if (input === '0x02') return Promise.reject(fault)
    if (input === '0x03') return 3
    if (input === '0x04') return new Promise(() => {})
    if (input === '0x06') world.setNonce(call.caller, 1n << 64n)
    return toBeHex(world.storage(call.caller, 0n), 32)
  },
})

for (const { title, start, backend } of HOSTS) {
  describe(`a user's code: ${title}`, () => {
    let host
    let probe
    before(async () => {
      host = await start({ cheatcodes: [misfits], precompiles: [moody], timeout: 2 })
    })
    beforeEach(async () => {
      probe = await deployOn(host, 'runtime', 'Probe')
    })

    const survive = async (target, data) => {
      const { logs } = await probe.send('survive', target, data)
      return probe.abi.parseLog(logs.at(-1)).args.toArray()
    }

    /** The caller catches every revert, and still the transaction must fail and leave nothing. */
    const abortOf = async (target, data) => {
      const error = await rejection(survive(target, data))
      expect(await probe.use('count')).to.equal(0n)
      return error
    }

    it('aborts the transaction with what a handler throws or rejects with', async () => {
      expect(await abortOf(CHEATS, calldata('throws()'))).to.equal(fault)
      expect(await abortOf(CHEATS, calldata('rejects()'))).to.equal(fault)
      expect(await abortOf(PRECOMPILE, '0x02')).to.equal(fault)
    })

    it('aborts it for a result of the wrong type', async () => {
      expect((await abortOf(CHEATS, calldata('mistypes()'))).message).to.equal(
        'cheats.mistypes returned the wrong type: expected uint8, got 256n',
      )
      expect((await abortOf(CHEATS, calldata('mistypesLater()'))).message).to.include(
        'expected address, got undefined',
      )
      expect((await abortOf(PRECOMPILE, '0x03')).message).to.equal(
        `the result of the precompile at ${PRECOMPILE} must be whole bytes of hex, but is 3`,
      )
    })

    it('aborts it for a write that the state cannot hold', async () => {
      const messages = [
        await abortOf(CHEATS, calldata('overdraws()')),
        await abortOf(CHEATS, calldata('misdates()')),
        await abortOf(PRECOMPILE, '0x06'),
      ].map(({ message }) => message)
      expect(messages).to.deep.equal([
        'setBalance: balance must be an unsigned integer of up to 256 bits, but is -1n',
        'timestamp must be an unsigned integer of up to 256 bits, but is 1.5',
        `setNonce: nonce must be an unsigned integer of up to 64 bits, but is ${1n << 64n}n`,
      ])
    })

    it('takes numbers, addresses in any case and hex for bytes', async () => {
      await survive(CHEATS, calldata('writesLoosely()'))
      expect(await probe.use('count')).to.equal(40n)
      expect(await survive(CHEATS, calldata('refusesWithHex()'))).to.deep.equal([
        false,
        '0xdeadbeef',
      ])
    })

    it('aborts it for a nested call that is not awaited', async () => {
      const { message, stack } = await rejection(survive(CHEATS, calldata('forgetsAwait()')))
      expect(message).to.match(/^missing await/)
      expect(stack).to.include('handlers.test.ts')
      host = await start({ cheatcodes: [misfits], precompiles: [moody] })
    })

    it('aborts it for a handler that never settles', async () => {
      host = await start({ cheatcodes: [misfits], precompiles: [moody], timeout: 0.05 })
      probe = await deployOn(host, 'runtime', 'Probe')
      expect((await abortOf(CHEATS, calldata('hangs()'))).message).to.match(/cheats.hangs.*settle/)
      expect((await abortOf(PRECOMPILE, '0x04')).message).to.match(/precompile.*settle/)
      host = await start({ cheatcodes: [misfits], precompiles: [moody] })
    })

    it("turns a CheatError into a revert, which undoes the handler's writes", async () => {
      const [success] = await survive(CHEATS, calldata('refuses()'))
      expect([success, await probe.use('count')]).to.deep.equal([false, 1n])
      expect((await probe.send('forward', CHEATS, calldata('refuses()'))).reason).to.equal(
        'cheats.refuses: not today',
      )
      expect((await probe.send('forward', PRECOMPILE, '0x01')).reason).to.equal('bad input')
    })

    it('lets a handler call back into the EVM, and into itself', async () => {
      const inner = calldata('callsBack(bytes)', calldata('record()'))
      const outer = calldata('callsBack(bytes)', calldata('forward(address,bytes)', CHEATS, inner))
      const [success] = await survive(CHEATS, outer)
      expect([success, await probe.use('count')]).to.deep.equal([true, 22n])
    })

    it('aborts the transaction for a throw inside a nested call', async () => {
      const inner = calldata('survive(address,bytes)', CHEATS, calldata('throws()'))
      expect(await abortOf(CHEATS, calldata('callsBack(bytes)', inner))).to.equal(fault)
    })

    it('aborts it for a nested call that would pass for a transaction', async () => {
      const { message } = await abortOf(CHEATS, calldata('startsAnew()'))
      expect(message).to.include('depth must be at least 1')
    })

    it('gives a precompile the state, and charges its price', async () => {
      expect(await survive(PRECOMPILE, '0x')).to.deep.equal([true, toBeHex(1, 32)])
      expect(await survive(PRECOMPILE, '0x05')).to.deep.equal([false, '0x'])
      expect((await host.send({ to: PRECOMPILE })).gasUsed).to.equal(21_700n)
    })

    it("runs a family's enter hook", async () => {
      const seen = []
      const enter = (_, { target }) => void seen.push(target)
      const watched = await start({ cheatcodes: [defineCheatcodes({ name: 'watcher', enter })] })
      await watched.send({ to: PRECOMPILE })
      expect(seen).to.deep.equal([PRECOMPILE])
    })

    if (backend !== 'interceptor') return

    it('does not let expectRevert swallow a throw', async () => {
      await host.send({ to: VM, data: calldata('expectRevert()') })
      const data = calldata('forward(address,bytes)', CHEATS, calldata('throws()'))
      expect(await rejection(probe.send('forward', probe.address, data))).to.equal(fault)
      // The call that has failed has used the expectation up.
      expect((await probe.send('failSilently')).status).to.equal('revert')
    })
  })
}

describe("a user's code", () => {
  it('times out when it waits for the runtime that is running it, which then carries on', async () => {
    const greedy = defineCheatcodes({
      name: 'greedy',
      cheats: (cheat) => [cheat('reenter()', '', () => runtime.cheats.getBlockNumber())],
    })
    const runtime = await createRuntime({ root, cheatcodes: [greedy], timeout: 0.05 })
    expect((await rejection(runtime.cheats.reenter())).message).to.match(/cheats.reenter.*settle/)
    expect(await runtime.cheats.getBlockTimestamp()).to.equal(1n)
  })

  it('is stopped when it never returns, and its runtime then refuses more work', async () => {
    const spin = () => {
      // If nothing stops it, the test should fail and not hang.
      for (const end = Date.now() + 30_000; Date.now() < end; );
    }
    const endless = defineCheatcodes({
      name: 'endless',
      cheats: (cheat) => [cheat('spin()', '', spin)],
    })
    const runtime = await createRuntime({ root, cheatcodes: [endless], timeout: 0.2 })
    const error = await rejection(runtime.cheats.spin())
    expect(error.message).to.include('ran for more than 0.2 s without a pause')
    expect((await rejection(runtime.cheats.getBlockNumber())).message).to.equal(error.message)
  })

  it('reaches a test through ethers as it was thrown', async () => {
    const runtime = await createRuntime({ root, cheatcodes: [misfits] })
    const probe = await runtime.deploy('Probe')
    expect(await rejection(probe.survive(CHEATS, calldata('throws()')))).to.equal(fault)
    expect(await rejection(probe.survive.staticCall(CHEATS, calldata('throws()')))).to.equal(fault)
  })

  it('fails with the Solidity lines and the call tree, and is not run again for them', async () => {
    let runs = 0
    const fail = () => {
      throw new RangeError(`run ${++runs}`)
    }
    const cheatcodes = [
      defineCheatcodes({
        name: 'buggy',
        cheats: (cheat) => [cheat('now()', '', fail), cheat('later()', '', async () => fail())],
        enter: (_, { target }) => (BigInt(target) === 0xdeadn ? async () => fail() : undefined),
      }),
    ]
    const precompiles = [definePrecompile({ address: PRECOMPILE, gas: 1n, run: fail })]
    const probe = await (await createRuntime({ root, cheatcodes, precompiles })).deploy('Probe')
    const calls = [
      [CHEATS, calldata('now()')],
      [CHEATS, calldata('later()')],
      [PRECOMPILE, '0x'],
      [toBeHex(0xdead, 20), '0x'],
    ]
    for (const [index, call] of calls.entries()) {
      expect((await rejection(probe.survive(...call))).stack)
        .to.match(new RegExp(`^RangeError: run ${index + 1}\\n`))
        .and.match(/at Probe.survive .*Probe.sol:58:[\s\S]*handlers.test.ts[\s\S]*Probe::survive/)
    }
    expect(runs).to.equal(calls.length)
  })

  it("has its family's hooks checked as those of `inspect` are", async () => {
    const sendWith = async (hooks) => {
      const family = defineCheatcodes({ name: 'hooked', ...hooks })
      const runtime = await createRuntime({ root, cheatcodes: [family] })
      return runtime.send({ data: '0x5f545f5fa0' })
    }
    const seen = []
    const push = (_, event) => seen.push(event)
    const { status } = await sendWith({ enter: push, exit: push, log: push, storage: push })
    expect([status, seen.length]).to.deep.equal(['success', 4])
    for (const [hooks, message] of [
      [{ storage: () => Promise.reject(fault) }, 'the storage hook returned a promise'],
      [{ exit: () => ({ status: 'success', output: '0x' }) }, 'the exit hook must answer with'],
      [{ enter: () => async () => {} }, 'the enter hook must answer with'],
    ]) {
      expect((await rejection(sendWith(hooks))).message).to.include(message)
    }
  })

  it('gets back all of its state, with classes, cycles and objects that are held twice', async () => {
    class Tally {
      count = 0n
      self = this
      members = new Set([this])
      byOwner = new Map([[this, new Uint8Array(1)]])
      next() {
        for (const member of this.members) member.count++
        return [this.self.count, ++this.byOwner.get(this)[0]]
      }
    }
    const tally = defineCheatcodes({
      name: 'tally',
      state: () => new Tally(),
      cheats: (cheat) => [
        cheat('next() returns (uint256, uint8)', '', ({ state }) => state.next()),
      ],
    })
    const { cheats, fixture } = await createRuntime({ root, cheatcodes: [tally] })
    const restore = fixture(() => cheats.next())
    for (const _ of ['first', 'again']) {
      await restore()
      expect(await cheats.next()).to.deep.equal([2n, 2n])
    }
  })

  it('is checked when a precompile is declared', () => {
    const sound = { address: PRECOMPILE, gas: 1n, run: () => '0x' }
    expect(() => definePrecompile({ ...sound, address: '0x400' })).to.throw('must be an address')
    expect(() => definePrecompile({ ...sound, gas: -1n })).to.throw('the gas of the precompile')
    expect(() => definePrecompile({ ...sound, run: undefined })).to.throw('must be a function')
  })
})
