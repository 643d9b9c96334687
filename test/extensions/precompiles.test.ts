import { expect } from 'chai'
import { Interface, id, toBeHex, ZeroAddress } from 'ethers'
import { createRuntime, definePrecompile } from '#api'
import { generateCustomCheatcodes } from '#cheatcodes'
import { startAnvil } from '../fork/node.ts'
import { calldata, deployOn, ENGINES, HOSTS, rejection, root } from '../runtime/hosts.ts'

const ADDRESS = '0x0000000000000000000000000000000000000500'
const RAW = '0x0000000000000000000000000000000000000501'

const hub = definePrecompile({
  name: 'hub',
  address: ADDRESS,
  gas: 10n,
  types: ['struct Pair { address who; uint8 rank; }'],
  events: ['Noted(string indexed topic, address indexed, Pair pair)'],
  errors: ['Refused(uint256 code)'],
  functions: (declare) => [
    declare('get() view returns (uint256)', 'Reads.', ({ world }) => world.storage(ADDRESS, 0n)),
    declare('add(uint256 amount) payable', 'Adds.', ({ world, useGas }, [amount]) => {
      const held = world.storage(ADDRESS, 0n)
      useGas(held * 1000n)
      world.setStorage(ADDRESS, 0n, held + amount)
    }),
    declare('note()', 'Logs.', ({ emit }) =>
      emit('Noted', ['news', ADDRESS, { who: ZeroAddress, rank: 7n }]),
    ),
    declare(
      'relay(address target, bytes data, uint8 mode) returns (string ending)',
      'Calls between two logs. Mode 1 makes the call static, and mode 2 reverts after it.',
      async ({ log, send, error }, [target, data, mode]) => {
        log([], '0x01')
        const { status, reason } = await send({
          target,
          data,
          gasLimit: 200_000n,
          isStatic: mode === 1n,
        })
        log([], '0x02')
        if (mode === 2n) throw error('Refused', [2n])
        return reason ?? status
      },
    ),
    declare('stubborn(bool pays)', 'Catches its own halt.', ({ world, useGas }, [pays]) => {
      try {
        if (pays) useGas(1n << 60n)
        else world.setBalance(ADDRESS, 1n)
      } catch {}
    }),
    declare('misfire()', 'Has a bug.', ({ emit }) => emit('Noted', ['news', 5n, {}])),
  ],
})
const raw = definePrecompile({
  address: RAW,
  gas: 1n,
  run(input, { world }) {
    world.setStorage(RAW, 0n, 1n)
    return input
  },
})
const abi = new Interface([
  'function relay(address, bytes, uint8) returns (string)',
  'event Noted(string indexed, address indexed, (address, uint8))',
  'error Refused(uint256)',
])
const precompiles = [hub, raw]

function behavesOn(title, start) {
  describe(`a precompile with signatures: ${title}`, () => {
    let host
    let probe
    const send = (data, value) => host.send({ to: ADDRESS, data, value })
    const relayed = (...args) => abi.encodeFunctionData('relay', args)
    const endingOf = async (...args) =>
      abi.decodeFunctionResult('relay', (await send(relayed(...args))).output)[0]
    before(async () => {
      host = await start({ precompiles })
      probe = await deployOn(host, 'runtime', 'Probe')
    })

    it('keeps state, and charges by it', async () => {
      const first = await send(calldata('add(uint256)', 3n))
      const second = await send(calldata('add(uint256)', 3n), 1n)
      const third = await send(calldata('add(uint256)', 3n))
      // The first pays the floor price of its calldata.
      expect([first, second, third].map(({ gasUsed }) => gasUsed)).to.deep.equal([
        21_510n,
        21_204n + 10n + 3000n,
        21_204n + 10n + 6000n,
      ])
      expect((await send(calldata('get()'))).output).to.equal(toBeHex(9, 32))
    })

    it('emits events', async () => {
      const { logs } = await probe.send('forward', ADDRESS, calldata('note()'))
      const expected = abi.encodeEventLog('Noted', ['news', ADDRESS, [ZeroAddress, 7]])
      expect(logs).to.deep.equal([{ address: ADDRESS, ...expected }])
    })

    it('calls back, with the logs in order, and loses all of it in a revert', async () => {
      const data = (mode) => relayed(probe.address, calldata('record()'), mode)
      const kinds = ({ logs }) => logs.map(({ topics, data }) => topics[0] ?? data)
      const expected = ['0x01', id('Seen(address,address,uint256,uint256)'), '0x02']
      const direct = await send(data(0))
      expect(kinds(direct)).to.deep.equal(expected)
      expect(direct.logs[1].data.slice(0, 66)).to.equal(toBeHex(ADDRESS, 32))
      expect(direct.gasUsed > 21_000n + 22_100n).to.equal(true)
      expect(kinds(await probe.send('forward', ADDRESS, data(0)))).to.deep.equal(expected)
      const { logs } = await probe.send('survive', ADDRESS, data(2))
      expect(logs.map((log) => [...probe.abi.parseLog(log).args])).to.deep.equal([
        [false, abi.encodeErrorResult('Refused', [2])],
      ])
      expect(await probe.use('count')).to.equal(3n)
    })

    it('is halted by a write in a static call, or by too high a price, even if it catches that', async () => {
      const writes = [
        [ADDRESS, calldata('add(uint256)', 1n)],
        [ADDRESS, calldata('note()')],
        [ADDRESS, calldata('stubborn(bool)', false)],
        [RAW, '0x'],
      ]
      for (const [target, data] of writes)
        expect(await endingOf(target, data, 1)).to.equal('StateChangeDuringStaticCall')
      expect(await endingOf(ADDRESS, calldata('get()'), 1)).to.equal('success')
      expect(await endingOf(ADDRESS, calldata('stubborn(bool)', true), 0)).to.equal('PrecompileOOG')
    })

    it('refuses what a contract would, and DELEGATECALL', async () => {
      expect((await send(calldata('note()'), 1n)).reason).to.equal('hub.note is not payable')
      expect((await send('0x12345678')).reason).to.equal('hub has no function 0x12345678')
      const short = calldata('add(uint256)', 1n).slice(0, 12)
      expect((await send(short)).reason).to.include('hub.add: cannot decode the arguments')
      const { logs } = await probe.send('delegate', ADDRESS, calldata('note()'))
      expect(logs.map((log) => probe.abi.parseLog(log).args[0])).to.deep.equal([false])
    })

    it('fails the transaction for a bug', async () => {
      const { message } = await rejection(probe.send('survive', ADDRESS, calldata('misfire()')))
      expect(message).to.include('an argument of Noted has the wrong type')
    })
  })
}

for (const { title, start } of HOSTS) behavesOn(title, start)

describe('on a fork', () => {
  let node
  before(async () => {
    node = await startAnvil([])
    await node.request('anvil_setCode', ADDRESS, '0xfe')
    await node.request('anvil_setStorageAt', ADDRESS, toBeHex(1, 32), toBeHex(42, 32))
    await node.request('evm_mine')
  })
  after(() => node?.stop())
  const fork = () => ({ url: node.url, caches: false })

  for (const engine of ENGINES)
    behavesOn(engine, (options) => createRuntime({ root, engine, fork: fork(), ...options }))

  it("has code, and the chain's storage", async () => {
    const reader = definePrecompile({
      address: ADDRESS,
      gas: 0n,
      hasCode: true,
      run: (_, { world }) => toBeHex(world.storage(ADDRESS, 1n), 1),
    })
    const { call, provider } = await createRuntime({ root, fork: fork(), precompiles: [reader] })
    expect((await call({ to: ADDRESS })).output).to.equal('0x2a')
    const code = await provider.request({ method: 'eth_getCode', params: [ADDRESS, 'latest'] })
    expect(code).not.to.equal('0x')
  })
})

describe('declaring a precompile', () => {
  it('gives an interface', () => {
    expect(generateCustomCheatcodes([], 'x', precompiles))
      .to.include('event Noted(string indexed topic, address indexed, Pair pair);')
      .and.include('error Refused(uint256 code);')
      .and.include('function add(uint256 amount) external payable;')
      .and.include(`HubPrecompile constant hub = HubPrecompile(${ADDRESS});`)
  })

  it('is refused for what cannot work', () => {
    const sound = { name: 'a', address: ADDRESS, functions: () => [] }
    const twice = (declare) => [0, 1].map(() => declare('f()', '', () => {}))
    for (const [fields, message] of [
      [{ name: undefined }, 'the name of the precompile'],
      [{ run: () => '0x' }, 'left out beside `functions`'],
      [{ functions: twice }, 'share the selector'],
      [{ events: ['A(uint256[] indexed list)'] }, 'cannot be indexed'],
      [{ events: ['A()', 'A(bool)'] }, 'another event has that name'],
      [{ errors: ['A(bool indexed)'] }, 'only an event can have indexed'],
    ]) {
      expect(() => definePrecompile({ ...sound, ...fields })).to.throw(message)
    }
  })
})
