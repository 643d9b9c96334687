import { expect } from 'chai'
import { scratch, shown } from '../cli/fixtures.ts'

const suite = (name, test, holds) =>
  `// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n` +
  `contract ${name} { function ${test}() public pure { require(${holds}); } }\n`

describe('the choice of tests', () => {
  let project
  before(() => {
    project = scratch({
      'foundry.toml': '[profile.default]\nlibs = [".."]\nskip = ["*/test/old/*"]\n',
      'test/A.t.sol': suite('A', 'test_x', false),
      'test/B.t.sol': suite('B', 'test_x', true) + suite('C', 'test_y', true).replace(/.*\n/, ''),
      'test/old/Old.t.sol': 'no Solidity',
      'script/Check.s.sol': suite('Check', 'test_script', false),
      'script/Deploy.s.sol': 'contract Deploy { no Solidity }',
    })
  })

  it('takes in those of scripts under a filter, and compiles no other script', async () => {
    const { stdout } = await project.run('test --no-match-test test_x')
    expect(shown({ stdout }, 'FAIL')).to.deep.equal(['test_script'])
  })

  it('keeps a failure for --rerun when another test of its name passes', async () => {
    const rerun = async () => {
      await project.run('test --mc B')
      const run = await project.run('test --rerun')
      return [...shown(run, 'FAIL'), ...shown(run, 'PASS')]
    }
    await project.run('test --mc A|Check')
    expect(await rerun()).to.deep.equal(['test_script', 'test_x', 'test_x'])
    expect(project.read('cache/test-failures').split('|')).to.have.members([
      'test_script',
      'test_x',
    ])

    // forge notes only the name.
    project.write({ 'cache/test-failures': 'test_x' })
    expect(await rerun()).to.deep.equal(['test_x', 'test_x'])

    // From 1.8 on it writes JSON.
    const failures = [{ contract: 'test/A.t.sol:A', test: 'test_x()' }]
    project.write({ 'cache/test-failures': JSON.stringify({ version: 1, failures }) })
    expect(await rerun()).to.deep.equal(['test_x', 'test_x'])
  })

  it('stops at tests in Vyper, unless a filter leaves them out', async () => {
    project.write({ 'test/Pool.vy': '@external\r\n@view\r\ndef test_pool():\r\n    pass\r\n' })
    const { stderr, code } = await project.run('test')
    expect(stderr)
      .to.include('test/Pool.vy has tests in Vyper')
      .and.include("--no-match-path '*.vy'")
    expect(code).to.equal(1)
    const filtered = await project.run('test --no-match-path *.vy --mt test_y')
    expect(shown(filtered, 'PASS')).to.deep.equal(['test_y'])

    project.write({ 'test/Pool.vy': '@external\ndef swap():\n    pass\n' })
    expect(shown(await project.run('test'), 'FAIL')).to.deep.equal(['test_x'])
  })
})
