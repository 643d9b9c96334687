import { expect } from 'chai'
import { fixture } from '../cli/fixtures.ts'

describe('--gas-report', () => {
  let project
  before(async () => {
    project = await fixture('calls')
  })

  for (const engine of ['wasm', 'reference']) {
    it(`has forge's figures on the ${engine} engine`, async () => {
      const { stdout, code } = await project.run(
        `test --mc BankTest --gas-report --json --engine ${engine}`,
      )
      expect(JSON.parse(stdout)).to.deep.equal(JSON.parse(project.read('forge-gas-report.json')))
      expect(code).to.equal(1)
    })
  }

  it('prints a table in which only overloads have their parameters', async () => {
    const { stdout } = await project.run('test --mc BankTest --gas-report')
    const [bank] = JSON.parse(project.read('forge-gas-report.json'))
    const rows = stdout.split('\n').map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim()),
    )
    for (const [name, signature] of [
      ['pay(uint256)', 'pay(uint256)'],
      ['take', 'take(uint256)'],
    ]) {
      const { min, mean, median, max, calls } = bank.functions[signature]
      expect(rows).to.deep.include([name, min, mean, median, max, calls].map(String))
    }
    expect(stdout).to.include(`Deployment Cost: ${bank.deployment.gas}`)
  })

  it('obeys gas_reports and gas_reports_ignore', async () => {
    const reported = async (env) => {
      const { stdout } = await project.run('test --mc BankTest --gas-report --json', { env })
      return JSON.parse(stdout).map(({ contract }) => contract.split(':')[1])
    }
    expect(await reported({ FOUNDRY_GAS_REPORTS: '["Fees"]' })).to.deep.equal(['Fees'])
    expect(await reported({ FOUNDRY_GAS_REPORTS_IGNORE: '["Fees"]' })).to.deep.equal([
      'Bank',
      'Receipt',
    ])
  })
})

describe('--flamegraph', () => {
  let project
  before(async () => {
    project = await fixture('calls')
  })

  it("shares all of a test's gas out among its functions, internal ones too", async () => {
    const { stdout } = await project.run('test --mt test_pay --flamegraph')
    const svg = project.read('cache/flamegraph_BankTest_test_pay.svg')
    const number = (text) => Number(text.replaceAll(',', ''))
    const boxes = [...svg.matchAll(/<g><title>(\S+): ([\d,]+) gas \(.*?\), ([\d,]+)/g)].map(
      ([, name, gas, own]) => ({ name, gas: number(gas), own: number(own) }),
    )
    const total = Number(/\(gas: (\d+)\)/.exec(stdout)[1])
    expect(boxes[0]).to.include({ name: 'BankTest.test_pay', gas: total })
    expect(boxes.reduce((sum, { own }) => sum + own, 0)).to.equal(total)
    expect(boxes.slice(1, 5).map(({ name }) => name)).to.deep.equal([
      'Bank.pay',
      'Fees.fee',
      'Bank.credit',
      'Bank.grow',
    ])
    // The two calls of `pay` and `fee` in forge's trace.
    expect([boxes[1].gas, boxes[2].gas]).to.deep.equal([32410 + 3210, 297 + 297])
  })

  it('keeps labels from becoming markup', async () => {
    project.write({
      'test/Label.t.sol': `import {Base} from "./Bank.t.sol";
        contract LabelTest is Base {
          function test_label() public {
            vm.label(address(2), "<script>&");
            require(sha256("") != 0);
          }
        }`,
    })
    await project.run('test --mt test_label --flamegraph')
    expect(project.read('cache/flamegraph_LabelTest_test_label.svg'))
      .to.include('&lt;script&gt;&amp;')
      .and.not.to.include('<script')
  })
})
