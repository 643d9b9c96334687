import { expect } from 'chai'
import { toBeHex } from 'ethers'
import { withBuiltInFamilies } from '../../packages/cheatcodes/src/families/index.ts'
import { encodeAbi, formatSelector } from '../../packages/cheatcodes/src/index.ts'
import { entriesOf } from '../../packages/cheatcodes/src/table.ts'
import { fromHex, toHex } from '../../packages/evm/src/index.ts'
import { createRuntime, defineCheatcodes } from '../../packages/runner/src/public.ts'
import { project } from '../compiler/project.ts'
import { BACKENDS, CHEATS, calldata, deployOn, ENGINES, VM } from '../runtime/hosts.ts'

const STRANGER = '0x000000000000000000000000000000000000beef'
const PROBE = '0x5fbdb2315678afecb367f032d93f642f64180aa3'
const CONSOLE = '0x000000000000000000636f6e736f6c652e6c6f67'

/** Taken in turn for a cheatcode's parameters. None names a file, a chain or a server. */
const SAMPLES = [
  { integers: [1n], address: STRANGER, texts: ['1'], bytes: '0x01' },
  { integers: [2n, 3n], address: PROBE, texts: ['{"a":1}', '.a'], bytes: calldata('record()') },
  { integers: [0n], address: PROBE, texts: ['true', 'a = 1'], bytes: '0x' },
]

/** They read the clock or wait for a person, so no two calls need agree. */
const UNREPEATABLE = /^(unixTime|prompt)/

/** `dumpState` writes its file here. */
const { root } = project({ 'foundry.toml': '' })

const dump = defineCheatcodes({
  name: 'dump',
  cheats: (cheat) => [
    cheat('dump() returns (string)', 'Describes the state.', ({ world, block, evm }) => {
      const accounts = [STRANGER, PROBE, CHEATS, VM.toLowerCase()].map((address) => [
        world.balance(address),
        world.nonce(address),
        toHex(world.code(address)),
        [0n, 1n, 2n, 3n].map((slot) => world.storage(address, slot)),
      ])
      const values = { ...block, hashes: [...block.hashes.keys()] }
      return JSON.stringify([accounts, values, evm.hardfork], (_, value) =>
        typeof value === 'bigint' ? String(value) : value,
      )
    }),
  ],
})

function sampleOf(type, sample, index) {
  const pick = (values) => values[index % values.length]
  const values = {
    uint: () => pick(sample.integers),
    int: () => -pick(sample.integers),
    address: () => sample.address,
    bool: () => pick(sample.integers) % 2n === 1n,
    string: () => pick(sample.texts),
    bytes: () => sample.bytes,
    fixedBytes: () => toBeHex(pick(sample.integers), type.size),
    array: () =>
      Array.from({ length: type.length ?? 2 }, () => sampleOf(type.element, sample, index)),
    tuple: () => type.fields.map((field, at) => sampleOf(field.type, sample, at)),
  }
  return values[type.kind]()
}

function callOf({ inputs, selector }, sample) {
  const args = inputs.map(({ type }, index) => sampleOf(type, sample, index))
  return toHex(encodeAbi(inputs, args, fromHex(formatSelector(selector))))
}

async function start(backend, engine, cheatcodes = [dump]) {
  const runtime = await createRuntime({ root, backend, engine, cheatcodes })
  const probe = await deployOn(runtime, 'runtime', 'Probe')
  const reset = runtime.fixture(() => runtime.cheats.deal(PROBE, 100n))
  /** Everything that can be seen of a transaction, from the same starting state. */
  const observe = async (method, ...args) => {
    await reset()
    const ending = await probe.send(method, ...args).catch(({ name, message }) => {
      // A sample that names no endpoint aborts the transaction. Any other throw is a fault.
      expect(name, message).to.equal('ForkError')
      return { reason: message }
    })
    return { ...ending, state: await runtime.cheats.dump() }
  }
  return { runtime, probe, observe }
}

const families = withBuiltInFamilies()

for (const engine of ENGINES) {
  describe(`the two backends on the ${engine} engine`, () => {
    let interceptor
    let precompile
    before(async () => {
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
      it(`agree on the ${shared.length} shared cheatcodes of ${family.name}`, async () => {
        // The engines are compared elsewhere, so the slow one gets one sample.
        for (const sample of engine === 'wasm' ? SAMPLES : SAMPLES.slice(1, 2)) {
          for (const entry of shared) {
            const { reason = '' } = await expectSame(
              entry.canonical,
              'forward',
              family.address,
              callOf(entry, sample),
            )
            expect(reason, entry.canonical).to.not.match(/unknown cheatcode|cannot decode the arg/)
          }
        }
      })
    }

    it('agree on what a reverted frame leaves of each write', async () => {
      const word = toBeHex(3, 32)
      const writes = [
        [CHEATS, calldata('deal(address,uint256)', STRANGER, 5), false],
        [VM, calldata('deal(address,uint256)', STRANGER, 5), true],
        [VM, calldata('setNonce(address,uint64)', STRANGER, 5), true],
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
        const { reason } = await precompile.observe('forward', VM, callOf(entry, SAMPLES[0]))
        expect(reason).to.equal(
          `vm.${entry.name} needs the interceptor backend: it must see other calls, and a precompile sees only its own`,
        )
      }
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
          cheats: (cheat) => [cheat('report()', '', note('report'))],
          enter: note('enter'),
          log: note('log'),
          exit: note('exit'),
        })
        const { probe } = await start(backend, engine, [spy])
        seen.length = 0
        await probe.send('record')
        expect(seen).to.deep.equal(['enter', 'log', 'exit'])
        await probe.send('forward', CHEATS, calldata('report()'))
        expect(seen).to.include('report')
      }
    })
  })
}
