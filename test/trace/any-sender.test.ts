import { expect } from 'chai'
import { Interface } from 'ethers'
import { Coverage, CoverageMeter, examine, GasMeter, tabulateGas } from '#analysis'
import { installCheatcodes } from '#cheatcodes'
import { Chain, fromHex } from '#evm'
import { project } from '../compiler/project.ts'

const TILL = `contract Till {
  uint256 total;
  function pay(uint256 amount) external {
    total += amount;
    check();
  }
  function check() internal view {
    require(total < 10, "full");
  }
  function empty() external {
    total = 0;
  }
}`
const CALLER = `0x${'a'.repeat(40)}`

describe('a transaction that no Solidity test sent', () => {
  let scene
  let deployment
  let till
  before(async () => {
    const { config, compile } = project({ 'src/Till.sol': TILL })
    const { build } = await compile()
    const chain = new Chain()
    scene = { chain, cheats: await installCheatcodes(chain), build, config: config() }
    const { bytes: data } = build.details(build.contracts[0]).creation
    deployment = () => chain.transact({ caller: CALLER, data, gasLimit: 1_000_000n })
  })
  beforeEach(async () => {
    till = (await deployment()).createdAddress
  })

  function payment(amount) {
    const data = new Interface(['function pay(uint256)']).encodeFunctionData('pay', [amount])
    scene.cheats.tape.startRecording()
    return () =>
      scene.chain.transact({
        caller: CALLER,
        target: till,
        data: fromHex(data),
        gasLimit: 100_000n,
      })
  }

  it('has a stack trace and a call tree', async () => {
    const start = scene.chain.mark()
    const send = payment(12)
    const transaction = { ...scene, start, send, result: await send() }
    const { stackTrace, tree } = await examine(transaction, { stack: true, tree: true })
    expect(stackTrace.frames.map(({ name, location }) => `${name}:${location.line}`)).to.eql([
      'Till.check:8',
      'Till.pay:5',
    ])
    expect(tree).to.deep.include({
      label: 'Till',
      function: { signature: 'pay(uint256)', args: ['12'] },
      result: 'full',
    })
  })

  it('counts for coverage', async () => {
    const coverage = new Coverage(scene)
    const meter = new CoverageMeter(scene, await coverage.compile())
    for (const amount of [1, 2]) await meter.measure(payment(amount))
    const [{ lines }] = coverage.report([meter.read()])
    const hits = Object.fromEntries(lines.map(({ line, hits }) => [line, hits]))
    expect(hits).to.eql({ 3: 2, 4: 2, 5: 2, 7: 2, 8: 2, 10: 0, 11: 0 })
    expect(scene.chain.world.storage(till, 0n)).to.equal(3n)
  })

  it('counts for a gas report', async () => {
    const meter = new GasMeter(scene)
    till = (await meter.measure(deployment)).createdAddress
    const { gasUsed, intrinsicGas } = await meter.measure(payment(1))
    const [{ id, functions }] = tabulateGas(scene.config, meter.read().gasSamples)
    expect(id).to.equal('src/Till.sol:Till')
    expect(functions[0]).to.include({ signature: 'pay(uint256)', max: gasUsed - intrinsicGas })
  })
})
