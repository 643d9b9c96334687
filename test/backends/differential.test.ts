import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { createRuntime } from '#api'
import { defineCheatcodes, encodeAbi, formatSelector } from '#cheatcodes'
import { fromHex, toHex } from '#evm'
import { withBuiltInFamilies } from '../../packages/cheatcodes/src/families/index.ts'
import { entriesOf } from '../../packages/cheatcodes/src/table.ts'
import { AUTHOR, startAnvil } from '../fork/node.ts'
import { BACKENDS, CHEATS, calldata, deployOn, ENGINES, rejection, VM } from '../runtime/hosts.ts'
import {
  boxArtifact,
  configure,
  folder,
  PROBE,
  preludeOf,
  resetFiles,
  STRANGER,
  sampleOf,
  soundArguments,
} from './samples.ts'

const CONSOLE = '0x000000000000000000636f6e736f6c652e6c6f67'

/** They read the clock or wait for a person, so no two calls need agree. */
const UNREPEATABLE = /^(unixTime|prompt)/

const { root } = folder

const dump = defineCheatcodes({
  name: 'dump',
  cheats: (cheat) => [
    cheat('actAsTest()', 'Gives cheatcodes what they know in a Solidity test.', ({ settings }) => {
      const box = boxArtifact()
      Object.assign(settings, {
        runningArtifact: box,
        artifacts: () => [box],
        knowsArtifacts: true,
      })
    }),
    cheat('dump() returns (string)', 'Describes the state.', ({ world, block, evm }) => {
      const accounts = [STRANGER, PROBE, CHEATS, VM.toLowerCase()].map((address) => [
        world.balance(address),
        world.nonce(address),
        toHex(world.code(address)),
        [0n, 1n, 2n, 3n].map((slot) => world.storage(address, slot)),
      ])
      const values = { ...block, hashes: [...block.hashes.given.keys()] }
      return JSON.stringify([accounts, values, evm.hardfork], (_, value) =>
        typeof value === 'bigint' ? String(value) : value,
      )
    }),
  ],
})

function callOf({ inputs, selector }, args = inputs.map(({ type }) => sampleOf(type, 0))) {
  return toHex(encodeAbi(inputs, args, fromHex(formatSelector(selector))))
}

async function start(backend, engine, cheatcodes = [dump]) {
  const runtime = await createRuntime({ root, backend, engine, cheatcodes })
  const probe = await deployOn(runtime, 'runtime', 'Probe')
  await runtime.cheats.actAsTest()
  const reset = runtime.fixture(() => runtime.cheats.deal(PROBE, 100n))
  /** Everything that can be seen of a transaction, from the same starting state. */
  const observeAfter = async (prelude, method, ...args) => {
    await reset()
    resetFiles()
    for (const data of prelude)
      expect(await runtime.send({ to: VM, data })).to.include({ status: 'success' })
    const [to, data] = args
    const ending = await (method === 'direct'
      ? runtime.send({ to, data })
      : probe.send(method, ...args))
    return { ...ending, state: await runtime.cheats.dump() }
  }
  const observe = (...call) => observeAfter([], ...call)
  return { runtime, probe, observe, observeAfter }
}

const families = withBuiltInFamilies()

for (const engine of ENGINES) {
  describe(`the two backends on the ${engine} engine`, () => {
    let interceptor
    let precompile
    let node
    let known
    after(() => node?.stop())
    before(async () => {
      node = await startAnvil([])
      const transaction = await node.request('eth_sendTransaction', { from: AUTHOR, to: STRANGER })
      await node.request('evm_mine')
      configure(node.url)
      await folder.compile()
      known = { transaction, ...boxArtifact() }
      interceptor = await start('interceptor', engine)
      precompile = await start('precompile', engine)
    })

    const expectSame = async (label, ...call) => {
      const seen = await interceptor.observe(...call)
      expect(await precompile.observe(...call), label).to.deep.equal(seen)
      return seen
    }

    for (const family of families) {
      const shared = entriesOf(family).filter(
        ({ cheat, name }) => !cheat.needsInterceptor && !UNREPEATABLE.test(name),
      )
      if (shared.length === 0) continue
      it(`succeed alike with the ${shared.length} shared cheatcodes of ${family.name}`, async () => {
        const failures = []
        for (const entry of shared) {
          const data = callOf(entry, soundArguments(entry, known))
          // The probe's code does not run before Shanghai.
          const method = entry.name === 'difficulty' ? 'direct' : 'forward'
          const call = [preludeOf(entry, known), method, family.address, data]
          const seen = await interceptor.observeAfter(...call)
          expect(await precompile.observeAfter(...call), entry.canonical).to.deep.equal(seen)
          if (seen.status !== 'success') failures.push(`${entry.canonical}: ${seen.reason}`)
        }
        expect(failures.join('\n')).to.equal('')
      })

      // The engines are compared elsewhere. An endpoint that is not there ends the transaction.
      if (engine !== 'wasm' || ['forks', 'rpc'].includes(family.name)) continue
      it(`agree on ${family.name} when every argument is zero, which many refuse`, async () => {
        for (const entry of shared) {
          await expectSame(entry.canonical, 'forward', family.address, callOf(entry))
        }
      })
    }

    it('agree on what a reverted frame leaves of each write', async () => {
      const word = toBeHex(3, 32)
      const writes = [
        [CHEATS, calldata('deal(address,uint256)', STRANGER, 5), false],
        [VM, calldata('deal(address,uint256)', PROBE, 5), true],
        [VM, calldata('setNonce(address,uint64)', PROBE, 5), true],
        // Nothing else touches this account, so the transaction does not store it.
        [VM, calldata('deal(address,uint256)', STRANGER, 5), false],
        [VM, calldata('warp(uint256)', 5), true],
        [VM, calldata('store(address,bytes32,bytes32)', STRANGER, word, word), false],
        [VM, calldata('etch(address,bytes)', STRANGER, '0x00'), false],
      ]
      const { state: untouched } = await interceptor.observe('survive', STRANGER, '0x')
      for (const [target, data, survives] of writes) {
        const reverting = calldata('forwardThenRevert(address,bytes)', target, data)
        const { state } = await expectSame(data, 'survive', PROBE, reverting)
        expect(state !== untouched, data).to.equal(survives)
      }
    })

    it('agree on faulty calls', async () => {
      for (const target of [CHEATS, VM, CONSOLE]) {
        for (const data of [
          '0x',
          '0x1234',
          '0x12345678',
          calldata('deal(address,uint256)', STRANGER, 1).slice(0, 40),
        ]) {
          const { status } = await expectSame(`${target} ${data}`, 'forward', target, data)
          expect(status).to.equal('revert')
        }
      }
    })

    it('both leave ether that is sent to a cheat address with its sender', async () => {
      for (const { runtime, probe } of [interceptor, precompile]) {
        for (const target of [CHEATS, VM]) {
          const deal = calldata('deal(address,uint256)', STRANGER, 1)
          const data = calldata('forward(address,bytes)', target, deal)
          const before = await runtime.cheats.balanceOf(PROBE)
          await runtime.send({ to: probe.address, data, value: 9n })
          expect(await runtime.cheats.balanceOf(PROBE)).to.equal(before + 9n)
          expect(await runtime.cheats.balanceOf(target)).to.equal(0n)
        }
      }
    })

    it('differ in that a precompile refuses, by name, each cheatcode that must see other calls', async () => {
      const refused = families.flatMap(entriesOf).filter(({ cheat }) => cheat.needsInterceptor)
      expect(refused.map(({ name }) => name)).to.include.members([
        'prank',
        'expectRevert',
        'mockCall',
        'record',
      ])
      for (const entry of refused) {
        // The probe catches every revert of the call that it forwards.
        const error = await precompile
          .observe('forward', VM, callOf(entry))
          .catch((thrown) => thrown)
        expect(error.message).to.equal(
          `vm.${entry.name} needs the interceptor backend: it must see other calls, and a precompile sees only its own`,
        )
      }
    })

    it("show the refusal of a user's cheatcode as the end of the call tree", async () => {
      const cheats = (cheat) => [cheat('report()', '', () => {})]
      const spy = defineCheatcodes({ name: 'spy', cheats, enter() {} })
      const { probe } = await start('precompile', engine, [dump, spy])
      const { stack } = await rejection(probe.send('forward', CHEATS, calldata('report()')))
      expect(stack.split('\n').at(-1)).to.include('[Revert] cheats.report needs the interceptor')
    })

    it("differ in that a precompile answers a DELEGATECALL to Foundry's address", async () => {
      const times = []
      for (const { observe, runtime } of [interceptor, precompile]) {
        await observe('delegate', VM, calldata('warp(uint256)', 5))
        times.push(await runtime.cheats.getBlockTimestamp())
      }
      expect(times).to.deep.equal([1n, 5n])
      await expectSame('Cheats', 'delegate', CHEATS, calldata('deal(address,uint256)', STRANGER, 1))
    })

    it("both run a user's hooks, and serve the cheatcodes of their family", async () => {
      for (const backend of BACKENDS) {
        const seen = []
        const note = (hook) => () => void seen.push(hook)
        const spy = defineCheatcodes({
          name: 'spy',
          needsInterceptor: false,
          cheats: (cheat) => [cheat('report()', '', note('report'))],
          enter: note('enter'),
          log: note('log'),
          exit: note('exit'),
        })
        const { probe } = await start(backend, engine, [dump, spy])
        seen.length = 0
        await probe.send('record')
        expect(seen).to.deep.equal(['enter', 'log', 'exit'])
        await probe.send('forward', CHEATS, calldata('report()'))
        expect(seen).to.include('report')
      }
    })
  })
}
