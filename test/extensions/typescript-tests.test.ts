import { readdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'chai'
import { BrowserProvider } from 'ethers'
import { createRuntime, defineCheatcodes, defineInspector, verifyTest } from '#api'
import { project } from '../compiler/project.ts'
import { startAnvil } from '../fork/node.ts'
import { bundled, entryUrl, MOCHA, node } from '../runtime/bundled.ts'
import {
  attachedVm,
  calldata,
  deployOn,
  ENGINES,
  HOSTS,
  rejection,
  root,
} from '../runtime/hosts.ts'

const counter = defineInspector({
  name: 'counter',
  enter: ({ decodeCall, report }, call) => report(decodeCall(call)?.name ?? 'other'),
  exit({ decodeError, report }, _, { status, output }) {
    if (status !== 'success') report(decodeError(output).text)
  },
  merge: (all) => all,
})

describe('inspectors in TypeScript tests', () => {
  it('count a transaction once, whatever estimates, replays and restores come with it', async () => {
    const runtime = await createRuntime({ root, inspectors: [counter] })
    const reset = runtime.fixture(() => runtime.deploy('Probe'))
    const probe = await reset()
    await probe.connect(await new BrowserProvider(runtime.provider).getSigner()).record()
    await reset()
    expect((await rejection(probe.divide(0n))).stack).to.include('Probe.divide')
    await reset()
    expect(runtime.takeFindings()).to.deep.equal({
      counter: ['other', 'record', 'divide', 'Panic(18)'],
    })
  })

  for (const engine of ENGINES) {
    it(`count a call once when hooks read a fork's state, on ${engine}`, async () => {
      const node = await startAnvil([])
      const fork = { url: node.url, caches: false }
      let stranger = 0x1000
      const read = ({ world }) =>
        void world.balance(`0x${(stranger++).toString(16).padStart(40, '0')}`)
      const cheatcodes = [defineCheatcodes({ name: 'reader', enter: read, exit: read })]
      try {
        const runtime = await createRuntime({
          root,
          engine,
          fork,
          cheatcodes,
          inspectors: [counter],
        })
        const probe = await runtime.deploy('Probe')
        await probe.survive(probe, calldata('divide(uint256)', 0n))
        expect(runtime.takeFindings().counter).to.deep.equal([
          'other',
          'survive',
          'divide',
          'Panic(18)',
        ])
      } finally {
        node.stop()
      }
    })
  }

  const refuse = () => {
    throw new RangeError('no logs')
  }
  const WAYS = {
    'an inspector': {
      inspectors: [defineInspector({ name: 'quiet', log: ({ fail }) => fail('no logs') })],
    },
    'a family': { cheatcodes: [defineCheatcodes({ name: 'quiet', log: refuse })] },
    'runtime.inspect': {},
  }
  for (const [way, options] of Object.entries(WAYS)) {
    it(`show the Solidity lines and the call tree of a failure from ${way}`, async () => {
      const runtime = await createRuntime({ root, ...options })
      const probe = await runtime.deploy('Probe')
      if (way === 'runtime.inspect') runtime.inspect({ log: refuse })
      await runtime.cheats.expectRevert()
      const { message, stack } = await rejection(probe.survive(probe, calldata('record()')))
      expect(message).to.include('no logs')
      expect(stack)
        .to.match(/at Probe.record .*Probe.sol:36:.*\n\s+at Probe.survive .*Probe.sol:58:/)
        .and.include('Probe::record()')
      expect(await probe.count()).to.equal(0n)
    })
  }

  it('fail the test when another client has taken their failure for a revert', async () => {
    const runtime = await createRuntime({ root, ...WAYS['an inspector'] })
    const probe = await runtime.deploy('Probe')
    const foreign = probe.connect(await new BrowserProvider(runtime.provider).getSigner())
    for (const send of [foreign.record, foreign.record.staticCall]) {
      expect((await rejection(send())).code).to.equal('CALL_EXCEPTION')
      expect((await rejection(verifyTest())).message).to.equal('quiet: no logs')
    }
  })

  it('know the running test, whichever copy of cheatvm a loader has given its hooks', async function () {
    const namer = defineInspector({ name: 'namer', startTest: ({ test, report }) => report(test) })
    const { send, takeFindings } = await createRuntime({ inspectors: [namer] })
    await send({ data: '0x' })
    expect(takeFindings().namer).to.deep.equal([
      { suite: this.test.parent.title, name: this.test.title },
    ])
  })

  it("reject for a family's failure on a user's own VM too", async () => {
    const host = await HOSTS.at(-1).start(WAYS['a family'])
    expect((await rejection(host.send({ data: '0x60006000a0' }))).message).to.equal('no logs')
    expect((await host.send({ data: '0x00' })).status).to.equal('success')
  })

  it("watch a user's own VM, and keep nothing of a transaction that they have failed", async function () {
    const quiet = defineInspector({
      name: 'quiet',
      startTest: ({ test, report }) => report(test.name),
      log: ({ fail, stack }) => fail(`${stack()[0].name} logs`),
    })
    const host = await attachedVm({ root, inspectors: [counter, quiet] })
    const probe = await deployOn(host, 'runtime', 'Probe')
    expect((await rejection(probe.send('record'))).message).to.equal('quiet: Probe.record logs')
    await probe.send('divide', 0n)
    expect(host.takeFindings()).to.deep.equal({
      counter: ['other', 'divide', 'Panic(18)'],
      quiet: [this.test.title],
    })
  })

  it('print their findings once for all files of `mocha --parallel`', async () => {
    const entry = await entryUrl('cheatvm')
    const file = (size) => `import { createRuntime, defineInspector } from '${entry}'
      const enter = ({ report }, { data }) => report(data.length)
      const inspectors = [defineInspector({ name: 'sizes', enter, merge: (all) => [all.join()] })]
      it('sends', async () => (await createRuntime({ inspectors })).send({ data: '0x${'00'.repeat(size)}' }))`
    const folder = project({ 'a.mjs': file(1), 'b.mjs': file(2), 'c.mjs': file(3) }).root
    const { stderr, status, pid } = node(
      folder,
      MOCHA,
      '-p',
      '-j',
      '2',
      '-t',
      '0',
      'c.mjs',
      'b.mjs',
      'a.mjs',
    )
    expect([stderr, status]).to.deep.equal(['\nFindings of sizes:\n  1,2,3\n', 0])
    expect(readdirSync(tmpdir()).filter((name) => name.includes(`findings-${pid}-`))).to.deep.equal(
      [],
    )
  })

  for (const [framework, args] of Object.entries({
    mocha: [MOCHA, '--no-config'],
    'node:test': [],
  })) {
    it(`hear each test under ${framework}, can fail it, and print at the end`, async () => {
      const file = join(await bundled([join(root, 'inspected.ts')]), 'inspected.mjs')
      const { stdout, stderr, status } = node(root, ...args, file)
      expect(stderr).to.equal(
        '\nFindings of diary:\n  outer > is quiet: passed\n  outer > is noisy: passed\n  outer > throws: failed\n',
      )
      expect(stdout)
        .to.include('diary: 2 calls')
        .and.match(/1 passing|pass 1/)
      expect(status).to.be.above(0)
    })
  }

  it('are refused when they could not work', async () => {
    const log = () => {}
    expect(() => defineInspector({ name: 'a', onCall: log })).to.throw("but is 'onCall'")
    expect(() => defineInspector({ name: 'a' })).to.throw('needs a hook')
    const twice = createRuntime({ inspectors: [counter, counter] })
    expect((await rejection(twice)).message).to.include('each with a name of its own')
    for (const [enter, message] of [
      [({ report }) => report(new Map()), 'a finding must be made of'],
      [async () => {}, 'the enter hook returned a promise'],
    ]) {
      const { send } = await createRuntime({ inspectors: [defineInspector({ name: 'a', enter })] })
      expect((await rejection(send({ data: '0x' }))).message).to.include(message)
    }
  })
})
