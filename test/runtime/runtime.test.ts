import { readdirSync } from 'node:fs'
import { createCustomCommon, Mainnet } from '@ethereumjs/common'
import { createTx } from '@ethereumjs/tx'
import { eoaCode7702SignAuthorization, hexToBytes } from '@ethereumjs/util'
import { expect } from 'chai'
import { getCreateAddress, Wallet } from 'ethers'
import { createRuntime } from '#api'
import { project } from '../compiler/project.ts'
import { calldata, deployOn, ENGINES, KEY, rejection, root } from './hosts.ts'

const STRANGER = '0x000000000000000000000000000000000000bEEF'
const common = createCustomCommon({ chainId: 31337 }, Mainnet)

function signed(fields, options = { common }) {
  return createTx({ gasLimit: 200_000n, to: STRANGER, ...fields }, options).sign(KEY)
}

for (const engine of ENGINES) {
  describe(`a runtime on the ${engine} engine`, () => {
    let runtime
    beforeEach(async () => {
      runtime = await createRuntime({ root, engine })
    })

    it('deploys bytecode, keeps what is sent and undoes what is called', async () => {
      const probe = await deployOn(runtime, 'runtime', 'Probe')
      expect(probe.address).to.equal(getCreateAddress({ from: runtime.accounts[0], nonce: 0 }))
      const message = { from: STRANGER, to: probe.address, data: calldata('record()') }
      const called = await runtime.call(message)
      const sent = await runtime.send(message)
      const [sender, origin] = probe.abi.parseLog(sent.logs[0]).args
      expect([sender, origin]).to.deep.equal([STRANGER, STRANGER])
      expect(called.gasUsed).to.equal(sent.gasUsed)
      expect(await probe.use('count')).to.equal(1n)
    })

    it('gives a revert and a halt as results', async () => {
      const probe = await deployOn(runtime, 'runtime', 'Probe')
      expect(await probe.send('divide', 0)).to.include({
        status: 'revert',
        reason: 'panic: division or modulo by zero (0x12)',
      })
      const spin = { to: probe.address, data: calldata('spin()'), gas: 50_000 }
      expect(await runtime.send(spin)).to.include({
        status: 'halt',
        reason: 'EvmError: OutOfGas',
        gasUsed: 50_000n,
      })
    })

    it('runs signed transactions of @ethereumjs/tx, and charges their fees', async () => {
      const [sender] = runtime.accounts
      await runtime.cheats.fee(2n)
      const accessList = [{ address: STRANGER, storageKeys: [] }]
      const results = [
        await runtime.send(signed({ nonce: 0, value: 1, gasPrice: 5 })),
        await runtime.send(signed({ type: 1, nonce: 1, value: 1, gasPrice: 5, accessList })),
        await runtime.send(
          signed({
            type: 2,
            nonce: 2,
            value: 1,
            maxFeePerGas: 9,
            maxPriorityFeePerGas: 1,
          }).serialize(),
        ),
      ]
      expect(results.map(({ gasUsed }) => gasUsed)).to.deep.equal([21_000n, 23_400n, 21_000n])
      expect(await runtime.cheats.balanceOf(STRANGER)).to.equal(3n)
      expect(10n ** 22n - (await runtime.cheats.balanceOf(sender))).to.equal(
        3n + 21_000n * 5n + 23_400n * 5n + 21_000n * 3n,
      )
    })

    it('applies an EIP-7702 authorization', async () => {
      const probe = await deployOn(runtime, 'runtime', 'Probe')
      const authority = new Wallet(`0x${'11'.repeat(32)}`)
      const authorization = { chainId: '0x7a69', address: probe.address, nonce: '0x' }
      const authorizationList = [
        eoaCode7702SignAuthorization(authorization, hexToBytes(authority.privateKey)),
      ]
      const fields = { type: 4, nonce: 1, to: authority.address, data: calldata('record()') }
      const { logs } = await runtime.send(signed({ ...fields, authorizationList }))
      expect(logs.map(({ address }) => address)).to.deep.equal([authority.address])
    })

    it('refuses an invalid transaction, and changes nothing', async () => {
      const cases = [
        [signed({ nonce: 3 }), 'nonce too high'],
        [signed({}, {}), 'it is for chain 1, and this is chain 31337'],
        [signed({ value: 10n ** 30n }), 'insufficient funds'],
        [signed({ gasLimit: 20_000 }), 'intrinsic gas too low'],
        [createTx({ type: 2, gasLimit: 21_000 }, { common }), 'invalid transaction'],
        ['0x02c0ff', 'invalid transaction'],
        [{ to: '0x12' }, "message.to must be an address, but is '0x12'"],
        [{ to: STRANGER, value: -1n }, 'message.value must be an unsigned integer'],
        [undefined, 'message must be an object'],
      ]
      for (const [transaction, message] of cases) {
        expect((await rejection(runtime.send(transaction))).message).to.include(message)
      }
      expect(await runtime.cheats.getNonce(runtime.accounts[0])).to.equal(0n)
      expect(await runtime.cheats.getBlockNumber()).to.equal(1n)
    })

    it('runs requests that are made together one by one, in order', async () => {
      const probe = await deployOn(runtime, 'runtime', 'Probe')
      const requests = [1n, 2n, 3n].flatMap((time) => [
        runtime.cheats.warp(time),
        probe.send('record'),
      ])
      const seen = (await Promise.all(requests))
        .filter(Boolean)
        .map(({ logs }) => probe.abi.parseLog(logs[0]).args.slice(2).join())
      expect(seen).to.deep.equal(['3,1', '4,2', '5,3'])
    })

    it('stops an endless call at the timeout, and carries on', async () => {
      const hasty = await createRuntime({ root, engine, timeout: 0.05 })
      const probe = await deployOn(hasty, 'runtime', 'Probe')
      const spin = hasty.call({ to: probe.address, data: calldata('spin()'), gas: 2n ** 50n })
      expect((await rejection(spin)).message).to.include('ran for more than 0.05 s')
      expect(await probe.use('count')).to.equal(0n)
    })
  })
}

describe('createRuntime', () => {
  it('takes the hardfork and the block from foundry.toml, and the rest from cheatvm.config.ts', async () => {
    const { root } = project({
      'foundry.toml': '[profile.default]\nevm_version = "paris"\nchain_id = 5\nblock_number = 70',
      'cheatvm.config.ts': `import { defineCheatcodes } from 'cheatvm'
        const cheats = (cheat) => [cheat('seven() returns (uint256)', 'Seven.', () => 7n)]
        export default { cheatcodes: [defineCheatcodes({ name: 'mine', cheats })] }`,
    })
    const { cheats, call } = await createRuntime({ root })
    const values = [await cheats.getChainId(), await cheats.getBlockNumber(), await cheats.seven()]
    expect(values).to.deep.equal([5n, 70n, 7n])
    const push0 = { data: '0x5f' }
    expect((await call(push0)).reason).to.equal('EvmError: NotActivated')
    const later = await createRuntime({ root, hardfork: 'shanghai' })
    expect((await later.call(push0)).status).to.equal('success')
  })

  it('refuses a type of transaction that the hardfork lacks', async () => {
    const berlin = await createRuntime({ root, hardfork: 'berlin' })
    const istanbul = await createRuntime({ root, hardfork: 'istanbul' })
    const refusal = async (runtime, fields) =>
      (await rejection(runtime.send(signed(fields)))).message
    expect(await refusal(berlin, { type: 2, maxFeePerGas: 9 })).to.contain(
      'need the London hardfork',
    )
    expect(await refusal(istanbul, { type: 1, gasPrice: 9 })).to.contain('need the Berlin hardfork')
    expect((await berlin.send(signed({ type: 1, gasPrice: 9 }))).gasUsed).to.equal(21_000n)
    expect((await istanbul.send(signed({ gasPrice: 9 }))).gasUsed).to.equal(21_000n)
    expect((await berlin.send({ to: STRANGER })).gasUsed).to.equal(21_000n)
  })

  it('runs hardforks from before Istanbul', async () => {
    const { send, accounts } = await createRuntime({ root, hardfork: 'byzantium' })
    expect(await send({ to: accounts[1], value: 1 })).to.include({ gasUsed: 21_000n })
  })

  it('names a faulty option', async () => {
    const cases = [
      [{ engine: 'fast' }, '"engine" must be "wasm" or "reference"'],
      [{ hardfork: 'Osaka' }, 'hardfork must be one of homestead'],
      [{ cheatcodes: [{}] }, '"cheatcodes" must be a list of what defineCheatcodes returns'],
      [{ cheats: [] }, 'unknown setting "cheats"'],
      [{ root: `${root}/missing` }, 'is not a folder'],
    ]
    for (const [options, message] of cases) {
      expect((await rejection(createRuntime({ root, ...options }))).message).to.include(message)
    }
  })
})

describe('runtime.deploy', () => {
  let runtime
  beforeEach(async () => {
    runtime = await createRuntime({ root })
  })

  it('gives an ethers contract, with arguments, value and sender', async () => {
    const [, from] = runtime.accounts
    const token = await runtime.deploy('src/Token.sol:Token', [50n], { from, value: 3n })
    expect(await token.balanceOf(from)).to.equal(50n)
    expect(await runtime.cheats.balanceOf(token)).to.equal(3n)
    expect((await token.deploymentTransaction().wait()).contractAddress).to.equal(token.target)
  })

  it('links libraries, which leave a prank to the contract', async () => {
    await runtime.cheats.prank(STRANGER)
    const linked = await runtime.deploy('Linked')
    expect(linked.target).to.equal(getCreateAddress({ from: STRANGER, nonce: 0 }))
    expect(await linked.answer()).to.equal(42n)
    expect(await runtime.cheats.getNonce(runtime.accounts[0])).to.equal(1n)
  })

  it("names the project's custom errors", async () => {
    const token = await runtime.deploy('Token', [1n])
    expect(await rejection(token.transfer(STRANGER, 2n))).to.include({
      code: 'CALL_EXCEPTION',
      message: 'execution reverted: TooPoor(1, 2)',
    })
  })

  it('says why it cannot deploy', async () => {
    const cases = [
      [['Tokn'], 'there is no contract named "Tokn"'],
      [['Twin'], 'Use src/Probe.sol:Twin or src/Twin.sol:Twin'],
      [['Unfinished'], 'it is abstract or an interface'],
      [['Token'], "the constructor's arguments (uint256 supply)"],
      [['Token', [0n]], 'execution reverted: no supply'],
    ]
    for (const [args, message] of cases) {
      expect((await rejection(runtime.deploy(...args))).message).to.include(message)
    }
  })

  it('compiles only the file that it needs, and what that imports', async () => {
    const { root, path } = project({
      'foundry.toml': '[profile.default]\nfs_permissions = [{ access = "read", path = "out" }]',
      'src/Shop.sol': `import "../lib/Rates.sol";
        library Fees { function fee() external pure returns (uint) { return Rates.rate() + 1; } }
        contract Shop { uint public fee = Fees.fee(); }`,
      'lib/Rates.sol':
        'library Rates { function rate() external pure returns (uint) { return 6; } }',
      'src/Late.sol':
        'contract Late { error No(uint why); function ask() external { revert No(3); } }',
      'src/Unused.sol': 'contract Unused {}',
      'test/Broken.t.sol': 'contract Broken { function test() external { nonsense } }',
      'test/Lost.t.sol': 'import "./Gone.sol"; contract Lost {}',
    })
    const { deploy, cheats, call } = await createRuntime({ root })
    expect(await (await deploy('Shop')).fee()).to.equal(7n)
    expect(readdirSync(path('out'))).to.have.members(['Rates.sol', 'Shop.sol'])
    expect((await rejection(deploy('Lost'))).message).to.include('cannot resolve "./Gone.sol"')

    const to = await cheats.deployCode('Late.sol')
    expect(await call({ to, data: calldata('ask()') })).to.include({ reason: 'No(3)' })
  })

  it('gives signers for its accounts and for any address, a contract included', async () => {
    const probe = await runtime.deploy('Probe')
    for (const account of [2, STRANGER, probe.target]) {
      const signer = await runtime.getSigner(account)
      const { logs } = await (await probe.connect(signer).record()).wait()
      expect(logs[0].args.sender).to.equal(runtime.accounts[account] ?? account)
    }
    expect((await rejection(runtime.getSigner(10))).message).to.include('must be an address')
  })
})

describe('runtime.fixture', () => {
  it('sets up once, and puts back state, time, blocks and cheatcodes in any order', async () => {
    const { cheats, deploy, fixture, provider } = await createRuntime({ root })
    let runs = 0
    const deployed = fixture(() => {
      runs++
      return deploy('Probe')
    })
    const used = fixture(async () => {
      return (await deployed()).record()
    })
    const probe = await deployed()
    const { hash } = await used()
    const hasReceipt = async () =>
      (await provider.request({ method: 'eth_getTransactionReceipt', params: [hash] })) !== null

    for (let round = 0; round < 2; round++) {
      await cheats.warp(99n)
      await cheats.startPrank(STRANGER)
      await probe.record()
      expect(await deployed()).to.equal(probe)
      const [sender, , number, time] = await probe.context()
      expect([await probe.count(), number, time]).to.deep.equal([0n, 2n, 1n])
      expect(sender).to.not.equal(STRANGER)
      expect(await hasReceipt()).to.equal(false)
      await used()
      expect([await probe.count(), await hasReceipt()]).to.deep.equal([1n, true])
    }
    expect(runs).to.equal(1)
  })

  it('fails each time when its set-up has failed', async () => {
    const { deploy, fixture } = await createRuntime({ root })
    const broken = fixture(() => deploy('Token', [0n]))
    expect(await rejection(broken())).to.equal(await rejection(broken()))
  })
})
