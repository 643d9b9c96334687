import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { AssertionError, expect, use } from 'chai'
import { BrowserProvider } from 'ethers'
import { createWalletClient, custom } from 'viem'
import { anyValue, matchers } from '../../packages/mocha/src/chai/index.ts'
import { createRuntime, defineCheatcodes } from '../../packages/runner/src/public.ts'
import { CHEATS, calldata, rejection, root } from './hosts.ts'

use(matchers)

const buggy = defineCheatcodes({
  name: 'buggy',
  cheats: (cheat) => [cheat('crash()', '', () => JSON.parse('{'))],
})

async function failure(assertion) {
  const error = await rejection(Promise.resolve(assertion))
  expect(error).to.be.instanceOf(AssertionError)
  return error.message
}

describe('the chai matchers', () => {
  let runtime
  let token
  let probe
  let alice
  let bob
  let reset
  before(async () => {
    runtime = await createRuntime({ root, cheatcodes: [buggy] })
    alice = await runtime.getSigner(0)
    bob = await runtime.getSigner(1)
    token = await runtime.deploy('Token', [10n])
    probe = await runtime.deploy('Probe')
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
    await failure(emitted('big', { buyer: bob }, '0xab'))
    await failure(emitted('big', [bob, [1, 2]], '0xac'))
  })

  it('measure changes of ether, without the fee unless asked', async () => {
    const payment = await alice.sendTransaction({ to: bob, value: 5n })
    await probe.record({ value: 1n })
    await expect(payment).to.changeEtherBalances([alice, bob], [-5, 5n])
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
    expect(() => expect(sent).to.not.changeEtherBalance(bob, '5')).to.throw('a whole amount')
    const negated = expect(sent).to.not.emit(token, 'Transfer')
    expect(() => negated.withArgs(1)).to.throw('withArgs got 1 arguments for Transfer(')
    await negated
    const ofView = expect(probe.count()).to.not.emit(probe, 'Seen')
    expect((await rejection(Promise.resolve(ofView))).message).to.include(
      'expected an ethers transaction',
    )
  })

  it('compare bigints with numbers, and refuse to compare a promise', async () => {
    expect(await probe.count()).to.equal(0)
    expect(() => expect(0n).to.not.equal(0)).to.throw(AssertionError)
    expect(() => expect(Promise.resolve(0n)).to.not.equal(0n)).to.throw('missing await')
  })

  it('fail the run when an await is missing, even in the last test and under --exit', () => {
    const fixture = fileURLToPath(new URL('../fixtures/runtime/missing-await.ts', import.meta.url))
    const mocha = fileURLToPath(new URL('../../node_modules/mocha/bin/mocha.js', import.meta.url))
    const args = ['--import=tsx', mocha, '--no-config', '--exit', fixture]
    const { status, stdout } = spawnSync(process.execPath, args, { encoding: 'utf8' })
    expect(stdout).to.match(/1\) forgets:\s+Uncaught Error: missing await[^)]+\)\.to\.be\.reverted/)
    expect(stdout).to.include('missing-await.ts:')
    expect(status).to.equal(1)
  })
})
