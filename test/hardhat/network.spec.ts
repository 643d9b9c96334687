// The figures and messages here are those that Hardhat 3 gives.

import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'chai'
import hre, { anyUint, artifacts, network } from 'cheatvm/hardhat'
import { ContractFactory } from 'ethers'

const STRANGER = `0x${'11'.repeat(20)}`
const EXCEPTION = 'VM Exception while processing transaction: reverted with '

const connection = await network.create()
const { ethers, networkHelpers, provider, cheats } = connection
const { loadFixture, time } = networkHelpers
const [alice, bob] = await ethers.getSigners()

async function deploy() {
  const token = await ethers.deployContract('Token', [10n])
  return { token, probe: await ethers.deployContract('Probe') }
}

let token
let probe
beforeEach(async () => ({ token, probe } = await loadFixture(deploy)))

it("starts with Hardhat's accounts, block and clock", async () => {
  const signers = await ethers.getSigners()
  expect(signers).to.have.length(20)
  expect(signers[19].address).to.equal('0x8626f6940E2eb28930eFb4CeF49B2d1F2C9C1199')
  expect(await ethers.provider.getBalance(signers[19])).to.equal(ethers.parseEther('10000'))
  expect(token.target).to.equal('0x5FbDB2315678afecb367f032d93F642f64180aa3')
  const [genesis, first] = await Promise.all([0, 1].map((at) => ethers.provider.getBlock(at)))
  expect(genesis).to.include({ baseFeePerGas: 10n ** 9n, gasLimit: 60_000_000n })
  expect(first.miner).to.equal('0xC014BA5EC014ba5ec014Ba5EC014ba5Ec014bA5E')
  expect(genesis.timestamp).to.be.closeTo(Date.now() / 1000, 3600)
  expect(first.timestamp).to.be.above(genesis.timestamp)
  expect(await time.latestBlock()).to.equal(2)
  expect((await ethers.provider.getNetwork()).name).to.equal('default')
  expect(connection.networkConfig.chainId).to.equal(31337)
})

it('takes the settings of a network, and refuses those that it would ignore', async () => {
  const override = { chainId: 5, initialDate: '2030-01-01T00:00:00Z', accounts: { count: 2 } }
  const other = await hre.network.connect({ override: { ...override, mining: { auto: false } } })
  expect(await other.provider.send('eth_chainId')).to.equal('0x5')
  expect(await other.networkHelpers.time.latest()).to.equal(1_893_456_000)
  const [, last, none] = await other.ethers.getSigners()
  expect(none).to.equal(undefined)
  const { hash } = await last.sendTransaction({ to: STRANGER })
  expect(await other.networkHelpers.dropTransaction(hash)).to.equal(true)
  await other.close()
  await expect(last.getNonce()).to.be.rejectedWith('has been closed')

  await expect(network.create('sepolia')).to.be.rejectedWith('no network named "sepolia"')
  await expect(network.create({ override: { gas: 1 } })).to.be.rejectedWith('override.gas is not')
  const keys = network.create({ override: { accounts: [{ privateKey: '0x01' }] } })
  await expect(keys).to.be.rejectedWith('cannot list keys')
  await expect(network.create({ chainType: 'op' })).to.be.rejectedWith('chainType must be')
  expect(await network.getOrCreate()).to.equal(await network.getOrCreate('default'))
})

it('runs calls and estimates with a base fee of 0', async () => {
  const to = STRANGER
  await networkHelpers.setCode(to, '0x485f5260205ff3')
  for (const tag of ['latest', 'pending']) {
    expect(await provider.send('eth_call', [{ to }, tag])).to.equal(ethers.ZeroHash)
  }
  const overridden = [{ to }, 'latest', {}, { baseFeePerGas: '0x7' }]
  expect(await provider.send('eth_call', overridden)).to.equal(ethers.toBeHex(7, 32))
  // It reverts if there is a base fee.
  await networkHelpers.setCode(to, '0x48156008575f5ffd5b00')
  expect(await provider.send('eth_estimateGas', [{ to }])).to.equal('0x521b')
  await expect(alice.sendTransaction({ to, gasLimit: 50_000 })).to.revert(ethers)
  expect((await ethers.provider.getBlock('latest')).baseFeePerGas).to.be.above(0n)
})

it('counts a short interval of mining in milliseconds', async () => {
  const other = await network.create()
  await other.provider.send('evm_setIntervalMining', [5])
  expect(await other.provider.send('hardhat_getAutomine')).to.equal(true)
  while ((await other.networkHelpers.time.latestBlock()) < 2) await sleep(5)
  await other.provider.send('evm_setIntervalMining', [0])
})

it('has no beacon root for a block', async () => {
  const data = ethers.toBeHex(await time.latest(), 32)
  const to = '0x000f3df6d732807ef1319fb7b8bb8522d0beac02'
  await expect(provider.send('eth_call', [{ to, data }])).to.be.rejectedWith('without a reason')
})

it('limits the size of code unless it is told not to', async () => {
  const large = { data: '0x6170006000f3' }
  await expect(alice.sendTransaction(large)).to.be.rejectedWith(/too large.*code_size_limit/)
  const other = await network.create({ override: { allowUnlimitedContractSize: true } })
  const [signer] = await other.ethers.getSigners()
  await expect(signer.sendTransaction(large)).not.to.revert(other.ethers)
})

it('deploys and finds contracts in every form', async () => {
  const paid = await ethers.deployContract('Token', [1n], { signer: bob, value: 3n })
  expect(await paid.owner()).to.equal(bob)
  expect(await ethers.provider.getBalance(paid)).to.equal(3)
  expect((await ethers.deployContract('Probe', bob)).runner).to.equal(bob)

  const artifact = await artifacts.readArtifact('src/Token.sol:Token')
  const factories = [
    await ethers.getContractFactory('Token', bob),
    await ethers.getContractFactory(artifact.abi, artifact.bytecode, bob),
    await ethers.getContractFactoryFromArtifact(artifact, { signer: bob }),
    new ContractFactory(artifact.abi, artifact.bytecode, bob),
  ]
  for (const factory of factories)
    expect(await (await factory.deploy(4)).balanceOf(bob)).to.equal(4)
  for (const found of [
    await ethers.getContractAt('Token', token),
    await ethers.getContractAt(artifact.abi, token.target),
    await ethers.getContractAtFromArtifact(artifact, token.target),
  ]) {
    await expect(found.transfer(bob, 1)).to.emit(token, 'Transfer').withArgs(alice, bob, anyUint)
  }
  expect(await artifacts.artifactExists('Token')).to.equal(true)
  expect(await artifacts.artifactExists('oken')).to.equal(false)
  await expect(ethers.deployContract('Unfinished')).to.be.rejectedWith('abstract or an interface')
  for (const args of [[], [1n, 2n]]) {
    await expect(ethers.deployContract('Token', args)).to.be.rejectedWith(
      /^incorrect number of arguments to constructor$/,
    )
  }
})

it('links the libraries that it is given, and no others', async () => {
  const Doubler = await ethers.deployContract('Doubler')
  const linked = (libraries) => ethers.deployContract('Linked', { libraries })
  expect(await (await linked({ Doubler })).answer()).to.equal(42)
  await expect(linked({ 'src/Probe.sol:Doubler': token.target })).to.revert(ethers)
  await expect(linked({})).to.be.rejectedWith('missing links for src/Probe.sol:Doubler')
  await expect(linked({ Tripler: Doubler })).to.be.rejectedWith('Tripler is not one of')
  await expect(linked({ Doubler, 'src/Probe.sol:Doubler': Doubler })).to.be.rejectedWith('twice')
})

it('mines a failed transaction only if it names a gas limit', async () => {
  const soon = (await time.latest()) + 500
  await time.setNextBlockTimestamp(soon)
  await expect(probe.failSilently()).to.be.revertedWithoutReason(ethers)
  expect([await time.latestBlock(), await alice.getNonce()]).to.deep.equal([2, 2])
  const mining = probe.failSilently({ gasLimit: 99_000 })
  await expect(mining).to.revert(ethers)
  const { transactions } = await ethers.provider.getBlock('latest')
  expect(transactions).to.deep.equal([await mining.catch((error) => error.transactionHash)])
  expect([await time.latestBlock(), await alice.getNonce()]).to.deep.equal([3, 3])
  expect(await time.latest()).to.equal(soon)
})

it("words failures as Hardhat does, and shows Solidity's lines", async () => {
  const mint = token.connect(bob).mint(bob, 1)
  await expect(mint).to.be.rejectedWith(`${EXCEPTION}reason string 'not the owner'`)
  expect(await mint.catch(({ stack }) => stack)).to.match(/at Token\.mint \(.*Token\.sol:\d+/)
  await expect(token.transfer.staticCall(bob, 11)).to.be.rejectedWith(
    `${EXCEPTION}custom error 'TooPoor(10, 11)'`,
  )
  await expect(probe.divide(0)).to.be.rejectedWith(
    `${EXCEPTION}panic code 0x12 (Division or modulo division by zero)`,
  )
  await expect(probe.failSilently()).to.be.rejectedWith('reverted without a reason string')
  const unknown = "function selector was not recognized and there's no fallback"
  await expect(probe.forward(token, '0x12345678')).to.be.rejectedWith(`${unknown} function`)
  await expect(alice.sendTransaction({ to: token })).to.be.rejectedWith(`${unknown} nor receive`)
  await expect(token.mint(bob, 1, { value: 2 })).to.be.rejectedWith('was called with value 2')
  await expect(probe.record({ maxFeePerGas: 1 })).to.be.rejectedWith('(1) is too low for the next')
  await expect(probe.record({ gasLimit: 22_000 })).to.be.rejectedWith('ran out of gas')
  await expect(probe.record({ nonce: 0 })).to.be.rejectedWith('Expected nonce to be 3 but got 0')
  const stranger = await ethers.getImpersonatedSigner(STRANGER)
  await expect(probe.connect(stranger).record()).to.be.rejectedWith("doesn't have enough funds")
})

it('has cheatcodes, which a failed transaction uses up too', async () => {
  await cheats.prank(STRANGER)
  expect(await (await ethers.deployContract('Token', [1n])).owner()).to.equal(STRANGER)
  await cheats.prank(STRANGER)
  await expect(token.mint(bob, 1)).to.be.revertedWith('not the owner')
  await expect(token.mint(bob, 1)).not.to.revert(ethers)
  await cheats.expectRevert()
  await expect(probe.record()).to.be.rejectedWith('unmet expectation')
})

it('moves time and mines', async () => {
  const start = await time.latest()
  expect(await time.increase(time.duration.days(2))).to.equal(start + 172_800)
  await time.increaseTo(new Date((start + 200_000) * 1000))
  expect(await time.latest()).to.equal(start + 200_000)
  await time.setNextBlockTimestamp(start + 300_000)
  await networkHelpers.mine(5, { interval: 10 })
  expect([await time.latestBlock(), await time.latest()]).to.deep.equal([9, start + 300_040])
  await networkHelpers.mineUpTo(1_000_000)
  expect(await time.latestBlock()).to.equal(1_000_000)
  await expect(networkHelpers.mineUpTo(5)).to.be.rejectedWith('the latest is 1000000')
  await expect(time.increaseTo(start)).to.be.rejectedWith('lower than')
  await expect(time.increase(-1)).to.be.rejectedWith('the seconds must be')
})

it('sets accounts and the values of the next block', async () => {
  await networkHelpers.setBalance(STRANGER, 7)
  await networkHelpers.setNonce(STRANGER, 8n)
  await networkHelpers.setCode(STRANGER, '0x00')
  await networkHelpers.setStorageAt(probe.target, 0, '0x9')
  await networkHelpers.impersonateAccount(STRANGER)
  await networkHelpers.stopImpersonatingAccount(STRANGER)
  expect(await ethers.provider.getBalance(STRANGER)).to.equal(7)
  expect(await ethers.provider.getTransactionCount(STRANGER)).to.equal(8)
  expect(await ethers.provider.getCode(STRANGER)).to.equal('0x00')
  expect(await probe.count()).to.equal(9)
  expect(await networkHelpers.getStorageAt(probe.target, 0)).to.hexEqual('0x9')

  await networkHelpers.setCoinbase(STRANGER)
  await networkHelpers.setBlockGasLimit(20_000_000)
  await networkHelpers.setNextBlockBaseFeePerGas(5)
  await networkHelpers.setPrevRandao(6)
  await networkHelpers.mine()
  const { miner, gasLimit, baseFeePerGas, mixHash } = await provider.send('eth_getBlockByNumber', [
    'latest',
    false,
  ])
  expect([miner, gasLimit, baseFeePerGas, mixHash].map(BigInt)).to.deep.equal([STRANGER, 2e7, 5, 6])
})

it('restores snapshots and fixtures, and forgets those that came later', async () => {
  const early = await networkHelpers.takeSnapshot()
  for (const _ of [1, 2]) {
    await probe.record()
    await early.restore()
    expect(await probe.count()).to.equal(0)
  }
  const late = await networkHelpers.takeSnapshot()
  const given = []
  const record = (argument) => given.push(argument) && probe.record()
  expect(await loadFixture(record)).to.equal(await loadFixture(record))
  await loadFixture(deploy)
  await expect(late.restore()).to.be.rejectedWith('gone back to an earlier one')
  await loadFixture(record)
  expect(given).to.have.ordered.members([connection, connection])
  expect(await probe.count()).to.equal(1)
  await expect(loadFixture(async () => {})).to.be.rejectedWith('Anonymous functions')
})

it('has chai-as-promised', async () => {
  await expect(token.balanceOf(alice)).to.eventually.equal(10)
  await expect(token.owner()).to.eventually.be.properAddress
  await expect(Promise.resolve(expect(token.balanceOf(alice)).to.eventually.equal(9))).to.be
    .rejected
})
