import { expect } from 'chai'
import { testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'

const ANN = 'Ann: [0x0000000000000000000000000000000000000a11]'

function treeLines(text) {
  return text.split('\n').filter((line) => /^ +(\[\d+\]|[├│└])/.test(line))
}

/** The first line of each tree that a report shows. */
function roots({ stdout }) {
  return [...stdout.matchAll(/^ {2}\[\d+\] \w+::(\w+)/gm)].map(([, name]) => name)
}

describe('call trees', () => {
  let project
  before(async () => {
    project = await fixture('calls')
  })

  it("are forge's", async () => {
    const { stdout } = await project.run('test --mc BankTest -vvvv')
    // forge leaves what a library returns undecoded.
    const forge = project
      .read('forge-traces.txt')
      .replace(/(Fees::.*\n.*\[Return\] )(0x\w+)/g, (_, call, word) => call + BigInt(word))
    expect(treeLines(stdout)).to.deep.equal(treeLines(forge))
  })

  it("are shown at forge's levels", async () => {
    const shown = async (flag) => roots(await project.run(`test --mt test_fails|test_take ${flag}`))
    expect(await shown('-vv')).to.deep.equal([])
    expect(await shown('-vvv')).to.deep.equal(['test_fails'])
    expect(await shown('-vvvv')).to.deep.equal(['setUp', 'test_fails', 'test_take'])
    expect(await shown('-vvvvv')).to.deep.equal(['setUp', 'test_fails', 'setUp', 'test_take'])
  })

  it('are data under --json, with storage changes', async () => {
    const [{ traces }] = testsIn(await project.run('test --mt test_take -vvvvv --json')).values()
    expect(traces.map(([phase]) => phase)).to.deep.equal(['Setup', 'Execution'])
    const { arena } = traces[1][1]
    const { trace, children, parent } = arena.find((node) => node.trace.decoded.label === 'Bank')
    expect(parent).to.equal(0)
    expect(trace).to.include({ caller: `0x${'a11'.padStart(40, '0')}`, gas_used: 60787, depth: 1 })
    expect(trace.decoded.call_data).to.deep.equal({ signature: 'take(uint256)', args: ['20'] })
    expect(trace.storage_changes.map(({ before, after }) => [before, after])).to.deep.equal([
      ['0x32', '0x1e'],
    ])
    expect(children.map((index) => arena[index].trace.kind)).to.deep.equal(['CREATE', 'STATICCALL'])
  })

  it('leave out what `pauseTracing` hides', async () => {
    const { stdout } = await project.run('test --mt test_pause -vvvv')
    expect(stdout).to.include(`pay(${ANN}, 222)`).and.not.to.include(', 111)')
  })

  it('keep labels and reasons from the terminal', async () => {
    const { stdout } = await project.run('test --mt test_escapes -vvv')
    expect(stdout).to.include('\\u{1b}[31m<b>&::refuse(')
    expect(stdout).not.to.match(/(?!\n)\p{Cc}/u)
  })
})

describe('a failed expectation', () => {
  it('is shown beside the nearest thing that happened', async () => {
    const project = await fixture('calls')
    const tests = [...testsIn(await project.run('test --mc Mismatch --json')).values()]
    expect(tests.map(({ expectation }) => expectation)).to.deep.equal([
      { expected: `Bank::pay(${ANN}, 6), at least once`, actual: `Bank::pay(${ANN}, 5)` },
      {
        expected: `Paid(from: ${ANN}, amount: 6)`,
        actual: `Paid(from: ${ANN}, amount: 5) from Bank`,
      },
      { expected: 'a revert with Short(1)', actual: 'a revert with Short(0) from Bank' },
    ])
    expect(tests[2].reason).to.equal('Error != expected error: Short(0) != Short(1)')
    const lines = project.read('test/Bank.t.sol').split('\n')
    const blamed = tests.map(({ stack_trace }) => lines[stack_trace.frames.at(-1).line - 1].trim())
    expect(blamed.map((line) => line.split('(')[0])).to.deep.equal([
      'vm.expectCall',
      'bank.pay',
      'bank.take',
    ])
  })
})
