import { join } from 'node:path'
import { BrowserProvider, keccak256 } from 'ethers'
import { createWalletClient, custom } from 'viem'
import { createRuntime, verifyTest } from '#api'
import { defineCheatcodes } from '#cheatcodes'
import { anyUint, anyValue, PANIC_CODES } from '../../packages/mocha/src/chai/index.ts'
import { bundled, MOCHA, node } from './bundled.ts'
import { CHEATS, calldata, rejection, root } from './hosts.ts'
import { ownChai } from './own-chai.ts'

const { AssertionError, expect } = await ownChai()

const buggy = defineCheatcodes({
  name: 'buggy',
  cheats: (cheat) => [cheat('crash()', '', () => JSON.parse('{'))],
})

async function failure(assertion) {
  const error = await rejection(Promise.resolve(assertion))
  expect(error).to.be.instanceOf(AssertionError)
  return error.message
}

async function mocha(name, flag) {
  const folder = await bundled([join(root, `${name}.ts`)])
  return node(root, MOCHA, '--no-config', flag, join(folder, `${name}.mjs`))
}

/** The assertion is refused for the same reason with and without `not`. */
async function refusal(subject, finish, message) {
  for (const side of ['to', 'not']) {
    const error = await rejection((async () => finish(expect(subject)[side]))())
    expect(error).to.be.instanceOf(TypeError)
    expect(error.message).to.include(message)
  }
}

describe('the chai matchers', () => {
  let runtime
  let token
  let probe
  let bell
  let alice
  let bob
  let reset
  before(async () => {
    runtime = await createRuntime({ root, cheatcodes: [buggy] })
    alice = await runtime.getSigner(0)
    bob = await runtime.getSigner(1)
    token = await runtime.deploy('Token', [10n])
    probe = await runtime.deploy('Probe')
    bell = await runtime.deploy('Bell')
    reset = runtime.fixture(() => runtime.cheats.fee(3n))
  })
  beforeEach(() => reset())

  it('tell a revert from a success', async () => {
    await expect(probe.failSilently()).to.be.reverted
    await expect(() => probe.failSilently.staticCall()).to.be.revertedWithoutReason()
    await expect(runtime.deploy('Token', [0n])).to.be.revertedWith('no supply')
    await expect(runtime.send({ to: probe.target, data: '0xff' })).to.be.reverted
    await expect(probe.record()).to.not.be.reverted
    expect(await failure(expect(probe.record(), 'note').to.be.reverted)).to.equal(
      'note: expected the transaction to revert, but it succeeded',
    )
    expect(await failure(expect(probe.divide(0)).to.not.be.reverted)).to.include(
      'division or modulo',
    )
    await failure(expect(probe.divide(0)).to.be.revertedWithoutReason())
  })

  it('compare reasons, panics and custom errors', async () => {
    const mint = () => token.connect(bob).mint(bob, 1)
    const overspend = () => token.transfer(bob, 11)
    await expect(mint()).to.be.revertedWith(/owner$/)
    await expect(probe.divide(0)).to.be.revertedWithPanic(0x12)
    await expect(probe.divide(0)).to.be.revertedWithPanic()
    await expect(overspend()).to.be.revertedWithCustomError(token, 'TooPoor').withArgs(10, anyValue)
    expect(await failure(expect(mint()).to.be.revertedWith('owner'))).to.equal(
      "expected the transaction to revert with 'owner', but got: execution reverted: not the owner",
    )
    await failure(expect(probe.divide(0)).to.be.revertedWithPanic(0x11))
    await failure(expect(mint()).to.be.revertedWithPanic())
    await failure(expect(overspend()).to.be.revertedWith(''))
    await failure(expect(mint()).to.be.revertedWithCustomError(token, 'TooPoor'))
    const wrongArguments = expect(overspend())
      .to.be.revertedWithCustomError(token, 'TooPoor')
      .withArgs(10, 12)
    expect(await failure(wrongArguments)).to.include(
      'TooPoor(10, 12), but got: execution reverted: TooPoor(10, 11)',
    )
  })

  it("find the revert in a plain BrowserProvider's errors, and in viem's", async () => {
    const signer = await new BrowserProvider(runtime.provider).getSigner(1)
    await expect(token.connect(signer).mint(bob, 1)).to.be.revertedWith('not the owner')
    await expect(token.connect(signer).mint(bob, 1, { gasLimit: 99_000 })).to.be.revertedWith(
      'not the owner',
    )
    const client = createWalletClient({ account: bob.address, transport: custom(runtime.provider) })
    const data = calldata('mint(address,uint256)', bob.address, 1)
    await expect(
      client.sendTransaction({ to: token.target, data, chain: null }),
    ).to.be.revertedWith('not the owner')
  })

  it('take no other error for a revert', async () => {
    const signer = await new BrowserProvider(runtime.provider).getSigner()
    const subjects = [
      () => token.transfer('not an address'),
      () => probe.record({ value: 10n ** 30n }),
      () => probe.failSilently().catch((cause) => Promise.reject(new Error('unmet', { cause }))),
      () => probe.forward(CHEATS, calldata('crash()')),
      () => probe.connect(signer).forward.staticCall(CHEATS, calldata('crash()')),
    ]
    for (const subject of subjects) {
      for (const assertion of [() => expect(subject).to.be, () => expect(subject).to.not.be]) {
        expect(await rejection(Promise.resolve(assertion().reverted))).to.not.be.instanceOf(
          AssertionError,
        )
      }
    }
    // A client that is not ours makes the last one look like a revert, so catching it is not enough.
    expect(await rejection(verifyTest())).to.be.instanceOf(SyntaxError)
  })

  it('find events by emitter, name and arguments', async () => {
    const transfer = await token.transfer(bob, 2)
    await expect(transfer).to.emit(token, 'Transfer').withArgs(alice, bob.address.toLowerCase(), 2)
    await expect(await transfer.wait())
      .to.emit(token, 'Transfer')
      .withArgs(anyValue, bob, (value) => value > 1n)
    await expect(token).to.emit(token, 'Transfer')
    await expect(transfer).to.not.emit(probe, 'Seen')
    await expect(transfer).to.not.emit(token, 'Transfer').withArgs(alice, bob, 3)
    await failure(expect(transfer).to.emit(token.attach(probe.target), 'Transfer'))
    await failure(expect(transfer).to.not.emit(token, 'Transfer'))
    expect(
      await failure(expect(transfer).to.emit(token, 'Transfer').withArgs(anyValue, anyValue, 3n)),
    ).to.include(`but it emitted Transfer('${alice.address}', '${bob.address}', 2n)`)
  })

  it('compare indexed strings, structs, arrays and bytes', async () => {
    const order = await probe.order('big', [bob, [1, 2]], '0xAB')
    const emitted = (...args) =>
      expect(order)
        .to.emit(probe, 'Ordered')
        .withArgs(...args)
    await emitted('big', [bob, [1, 2n]], '0xAB')
    await emitted('big', { buyer: bob, amounts: [1, anyValue] }, Uint8Array.of(0xab))
    await failure(emitted('Big', [bob, [1, 2]], '0xab'))
    await failure(emitted('big', [bob, [1]], '0xab'))
    await failure(emitted('big', [bob, [1, 2]], '0xac'))
  })

  it('read an argument in any spelling, also under `not`', async () => {
    const rung = await bell.twice()
    for (const args of [
      [alice, '2'],
      [alice.getAddress(), Promise.resolve(1)],
      [anyValue, (times) => Boolean(expect(times).to.equal(2))],
      [anyValue, async (times) => times === 2n],
    ]) {
      await expect(rung)
        .to.emit(bell, 'Rang')
        .withArgs(...args)
      await failure(
        expect(rung)
          .not.to.emit(bell, 'Rang')
          .withArgs(...args),
      )
    }
    await expect(rung).to.emit(bell, 'Muted(bool)').withArgs(true).and.not.emit(bell, 'Muted()')
  })

  it('hash indexed structs, arrays and bytes', async () => {
    const args = [{ name: 'x'.repeat(33), notes: [-1, 2] }, [1, 2], '0xab']
    const played = await bell.play(...args)
    await expect(played)
      .to.emit(bell, 'Played')
      .withArgs(...args)
    await failure(
      expect(played)
        .not.to.emit(bell, 'Played')
        .withArgs(...args),
    )
    await expect(played).not.to.emit(bell, 'Played').withArgs(anyValue, [1, 3], anyValue)
    const withArgs = (bars, score) => (to) =>
      to.emit(bell, 'Played').withArgs(anyValue, bars, score)
    await refusal(played, withArgs([1, anyValue], '0xab'), 'logged as one hash')
    await refusal(played, withArgs([1, 2], keccak256('0xab')), 'before hashing')
    await refusal(
      played,
      withArgs([1, 2], (score) => score === '0xab'),
      'before hashing',
    )
  })

  it('refuse an argument that could never match, even with no such event or error', async () => {
    const sent = await probe.record()
    for (const [contract, name, ...args] of [
      [bell, 'Rang', alice, 256],
      [bell, 'Rang', alice, 1.5],
      [bell, 'Rang', undefined, 1],
      [bell, 'Rang', '0x0', 1],
      [bell, 'Muted(bool)', 1],
      [probe, 'Ordered', 'big', { buyer: bob }, '0x'],
      [probe, 'Ordered', 'big', [bob, 1], '0x'],
      [probe, 'Ordered', 'big', [bob, []], 'text'],
    ]) {
      await refusal(sent, (to) => to.emit(contract, name).withArgs(...args), 'is not a value of')
    }
    const poor = (to) => to.be.revertedWithCustomError(token, 'TooPoor').withArgs(1e18, 1)
    await refusal(sent, poor, 'too large')
    await refusal(sent, (to) => to.changeEtherBalance(bob, 'five'), 'is not a value of')
  })

  it('refuse a predicate that is broken or gives no verdict', async () => {
    const rung = await bell.twice()
    const rang = (predicate) => (to) => to.emit(bell, 'Rang').withArgs(alice, predicate)
    await refusal(
      rung,
      rang(() => {}),
      'true or false',
    )
    await refusal(
      rung,
      rang((times) => times.eq(1)),
      'is not a function',
    )
    await refusal(rung, (to) => to.changeEtherBalance(bob, (change) => change), 'true or false')
  })

  it('refuse a `not` that would be dropped or is unclear', async () => {
    const rung = await bell.twice()
    expect(() => expect(rung).to.emit(bell, 'Rang').not.withArgs(alice, 1)).to.throw('be negated')
    expect(() => expect(rung).not.to.emit(probe, 'Seen').and.emit(bell, 'Rang')).to.throw('unclear')
    await expect(rung).not.to.emit(probe, 'Seen').and.not.to.emit(token, 'Transfer')
    await expect(rung).not.to.be.reverted.and.emit(bell, 'Rang')
  })

  it('refuse arguments that would be ignored, and a matcher that is not called', async () => {
    const sent = await probe.record()
    await refusal(sent, (to) => to.emit(bell, 'Rang', alice, 1), 'go in withArgs')
    await refusal(sent, (to) => to.emit(bell, 'Muted'), 'ambiguous event')
    await refusal(sent, (to) => to.be.revertedWithoutReason('why'), 'takes 0 arguments')
    await refusal(sent, (to) => to.be.revertedWithPanic(undefined), 'needs a code')
    await refusal(sent, (to) => to.changeEtherBalance(bob, 0, { includeFees: true }), 'only option')
    await refusal(sent, (to) => to.changeEtherBalance(bob, 0, true), 'only option')
    await refusal(sent, (to) => to.be.revertedWithoutReason, 'is a method')
  })

  it('take a hash or a raw receipt as the subject', async () => {
    const { hash } = await token.transfer(bob, 2)
    await expect(hash).to.emit(token, 'Transfer').and.changeEtherBalance(bob, 0)
    await failure(expect(hash).not.to.changeTokenBalance(token, bob.address, '2'))
    await expect(hash).to.changeEtherBalance(bob.address, 0)
    await refusal(keccak256(hash), (to) => to.changeEtherBalance(bob.address, 0), 'cannot look up')
    await refusal(keccak256(hash), (to) => to.emit(token, 'Transfer'), 'no transaction has')

    await rejection(probe.failSilently())
    const rpc = (method, ...params) => runtime.provider.request({ method, params })
    const { transactions } = await rpc('eth_getBlockByNumber', 'latest', false)
    await expect(rpc('eth_getTransactionReceipt', transactions[0])).to.be.reverted
  })

  it('look up how a hash ended, and refuse one that no runtime has given', async () => {
    const rpc = (method, ...params) => runtime.provider.request({ method, params })
    await expect(rpc('eth_sendTransaction', { to: bob.address })).not.to.be.reverted
    await expect(rpc('eth_call', { to: probe.target, data: calldata('count()') })).not.to.be
      .reverted

    await rejection(probe.failSilently({ nonce: await alice.getNonce(), gasLimit: 77_777 }))
    const failed = async () => (await rpc('eth_getBlockByNumber', 'latest', false)).transactions[0]
    await refusal(failed(), (to) => to.be.reverted, 'Write `revert(provider)`')
    await expect(failed()).to.revert(alice.provider)
    await failure(expect(failed()).not.to.revert(alice.provider))
  })

  it("take Hardhat 3's forms", async () => {
    const ethers = { provider: alice.provider, getSigners() {} }
    await expect(probe.failSilently()).to.revert(ethers)
    await expect(probe.failSilently()).to.be.revertedWithoutReason(ethers)
    await failure(expect(probe.record()).to.revert(ethers))
    await expect(probe.failSilently()).to.be.revertedWithoutReason(await import('ethers'))
    await expect(probe.divide(0)).to.be.revertedWithPanic(PANIC_CODES.DIVISION_BY_ZERO)
    const sent = await token.transfer(bob, 2)
    await expect(sent)
      .not.to.revert(ethers)
      .and.changeEtherBalance(ethers, bob, 0)
      .and.changeEtherBalances(ethers, [alice], [0])
      .and.changeTokenBalance(ethers, token, bob, 2)
      .and.changeTokenBalances(ethers, token, [alice, bob], [-2, 2])
      .and.emit(token, 'Transfer')
      .withArgs(alice, bob, anyUint)
    await failure(expect(sent).to.changeTokenBalance(ethers, token, bob, 3))
    await failure(expect(sent).to.changeEtherBalance(ethers, alice, 0, { includeFee: true }))
    await failure(expect(sent).to.emit(token, 'Transfer').withArgs(anyUint, bob, 2))
    await refusal(sent, (to) => to.revert('why'), 'takes 0 arguments')
    await refusal(sent, (to) => to.revert, 'is a method')
  })

  it('judge hex text', async () => {
    const cases = [
      ['0x00aB', '0xab0', (to) => to.hexEqual('0xAb')],
      ['0x0ab', '0xab', (to) => to.be.properHex(3)],
      [bob.address, `${bob.address}00`, (to) => to.be.properAddress],
      [keccak256('0x'), bob.address, (to) => to.be.properPrivateKey],
    ]
    for (const [right, wrong, finish] of cases) {
      finish(expect(right).to)
      finish(expect(wrong).not)
      expect(() => finish(expect(wrong).to)).to.throw(AssertionError)
      await refusal(Promise.resolve(right), finish, 'missing await')
    }
    await refusal('ab', (to) => to.hexEqual('0xab'), 'starts with 0x')
    await refusal('0xab', (to) => to.be.properHex(), 'needs a number')
  })

  it('measure changes of ether, without the fee unless asked', async () => {
    const payment = await alice.sendTransaction({ to: bob, value: 5n })
    await probe.record({ value: 1n })
    await expect(payment).to.changeEtherBalances([alice, bob], [-5, 5n])
    await expect(payment).to.changeEtherBalances([alice, bob], ([paid, got]) => paid === -got)
    await failure(expect(payment).to.changeEtherBalances([alice, bob], ([paid]) => paid > 0n))
    await expect(payment).to.changeEtherBalance(alice, -63_005n, { includeFee: true })
    expect(await failure(expect(payment).to.changeEtherBalance(bob, 6))).to.equal(
      `expected the transaction to change the ether balance of ${bob.address} by 6, but it changed by 5`,
    )
  })

  it('measure changes of tokens', async () => {
    await expect(token.transfer(bob, 2)).to.changeTokenBalances(token, [alice, bob], [-2, 2])
    await expect(() => token.transfer(bob, 2)).to.changeTokenBalance(
      token,
      bob,
      (change) => change > 1n,
    )
    await failure(expect(token.transfer(bob, 2)).to.changeTokenBalance(token, bob, 4))
  })

  it('check every link of a chain, and apply `not` to one link', async () => {
    const chained = (amount) =>
      expect(token.transfer(bob, 1))
        .to.emit(token, 'Transfer')
        .and.changeTokenBalance(token, bob, amount)
    await chained(1)
    await failure(chained(2))
    await failure(expect(probe.record()).to.emit(token, 'Transfer').and.emit(probe, 'Seen'))
    await failure(expect(probe.record()).to.not.be.reverted.and.emit(token, 'Transfer'))
  })

  it('refuse a check that could never fail', async () => {
    const sent = await probe.record()
    expect(() => expect(sent).to.not.emit(token, 'Transfr')).to.throw('no event named "Transfr"')
    expect(() => expect(sent).to.not.be.revertedWithCustomError('TooPoor')).to.throw(
      'Give the contract first',
    )
    expect(() => expect(sent).to.not.be.revertedWith()).to.throw('needs a string or a RegExp')
    const negated = expect(sent).to.not.emit(token, 'Transfer')
    expect(() => negated.withArgs(1)).to.throw('withArgs got 1 arguments for Transfer(')
    const ofView = expect(probe.count()).to.not.emit(probe, 'Seen')
    expect((await rejection(Promise.resolve(ofView))).message).to.include(
      'expected a transaction or its hash',
    )
  })

  it("refuse a contract of another chain, and a contract's function as a value", async () => {
    const other = await (await createRuntime({ root })).deploy('Token', [10n])
    expect(other.target).to.equal(token.target)
    const sent = await token.transfer(bob, 2)
    await refusal(sent, (to) => to.emit(other, 'Transfer'), 'on another chain')
    await refusal(sent, (to) => to.changeTokenBalance(other, bob, 2), 'on another chain')
    const same = token.connect(new BrowserProvider(runtime.provider))
    await expect(sent).to.emit(same, 'Transfer')
    await refusal(token.owner, (to) => to.equal('bob'), 'Call it')
  })

  it("lead from a failure, and from a revert, to the test's own line", async () => {
    const failed = await rejection(Promise.resolve(expect(probe.record()).to.be.reverted))
    expect(failed.stack.split('\n')[1]).to.include('matchers.test.ts')
    const send = async function sendFromTest() {
      await probe.failSilently()
    }
    expect((await rejection(send())).stack).to.include('sendFromTest')
  })

  it('fail the run when an await is missing, even in the last test and under --exit', async () => {
    const { status, stdout } = await mocha('missing-await', '--exit')
    expect(stdout).to.match(/1\) forgets:\s+Uncaught Error: missing await[^)]+\)\.to\.be\.reverted/)
    expect(stdout).to.include('missing-await.mjs:')
    expect(status).to.equal(1)
  })

  it('keep the JSON report when an error holds a bigint', async () => {
    const { status, stdout } = await mocha('bigint-errors', '--reporter=json')
    expect([status, JSON.parse(stdout).stats.failures]).to.deep.equal([2, 2])
  })
})
