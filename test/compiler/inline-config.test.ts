import { expect } from 'chai'
import { applyInlineConfig, ProjectError } from '#compiler'
import { outline } from '../../packages/compiler/src/sources/outline.ts'
import { project } from './project.ts'

const SOURCE = `
/// forge-config: default.fuzz.runs = 10
abstract contract Base {
  /// forge-config: default.fuzz.runs = 11
  function inherited() public {}
}

/**
 * forge-config: default.fuzz.runs = 20
 * forge-config: ci.fuzz.max-test-rejects = 21 */
contract Child is Base {
  /// forge-config: default.fuzz.runs = 99
  uint256 variable;
  // forge-config: default.fuzz.runs = 98
  function plain() public { string memory text = "/// forge-config: default.ffi = true }"; }

  /// forge-config: default.fuzz.runs = 30
  /// forge-config: default.fuzz.max-test-rejects = 31
  /// forge-config: default.allow_internal_expect_revert = true
  function own() public {}
}`

const contractIn = (text, name) => ({
  source: 'test/A.t.sol',
  ...outline(text).contracts.find((contract) => contract.name === name),
})

describe('inline config', () => {
  const child = contractIn(SOURCE, 'Child')
  const configFor = (profile) =>
    project({ 'foundry.toml': '[profile.ci]\nffi = true' }).config({
      profile,
      overrides: { fuzz: { runs: 1, seed: 7n } },
    })

  it("applies the contract's comments, then the function's, over flags", () => {
    const config = configFor('default')
    expect(applyInlineConfig(config, child, 'plain').fuzz.runs).to.equal(20)
    expect(applyInlineConfig(config, child, 'own')).to.deep.equal({
      ...config,
      allowInternalExpectRevert: true,
      fuzz: { ...config.fuzz, runs: 30, maxTestRejects: 31 },
    })
  })

  it('lets the selected profile beat the default one', () => {
    const { fuzz } = applyInlineConfig(configFor('ci'), child, 'own')
    expect(fuzz).to.include({ runs: 30, maxTestRejects: 21 })
  })

  it('does not inherit comments, as forge does not', () => {
    expect(applyInlineConfig(configFor('default'), child, 'inherited').fuzz.runs).to.equal(20)
  })

  it("warns of a comment's setting that is not honoured, and only once of the file's", () => {
    const config = project({ 'foundry.toml': '[profile.default]\nlive_logs = true' }).config()
    const source = '/// forge-config: default.build_info = true\ncontract A {}'
    const { warnings } = applyInlineConfig(config, contractIn(source, 'A'))
    expect(warnings).to.have.length(2)
    expect(warnings[1]).to.match(/^test\/A\.t\.sol:1: `build_info` is not supported/)
  })

  it('returns the config itself where nothing applies', () => {
    const config = configFor('default')
    expect(applyInlineConfig(config, contractIn('contract A {}', 'A'), 'f')).to.equal(config)
  })

  for (const [setting, message] of [
    ['nope.fuzz.runs = 1', 'test/A.t.sol:2: invalid profile in `nope.fuzz.runs = 1`'],
    ['default.fuzz.runs = true', 'test/A.t.sol:2: `fuzz.runs` is true'],
    ['default.fuzz.runs', 'test/A.t.sol:2: Invalid TOML'],
  ]) {
    it(`refuses ${setting}`, () => {
      const contract = contractIn(`// é\n/// forge-config: ${setting}\ncontract A {}`, 'A')
      expect(() => applyInlineConfig(configFor('default'), contract)).to.throw(
        ProjectError,
        message,
      )
    })
  }
})

describe('outline', () => {
  it('finds each form of import and pragma, outside comments and strings', () => {
    const { imports, pragmas } = outline(`pragma solidity >=0.8.0 /* ; */ <0.9.0;
      pragma abicoder v2;
      import "a.sol"; // import "no.sol";
      import * as B from './b.sol';
      import {
        C /* "no.sol" */
      } from "\\xc3\\xa9.sol";
      string constant TEXT = 'import "no.sol";';`)
    expect(pragmas.map((range) => range.split(/\s+/))).to.deep.equal([['>=0.8.0', '<0.9.0']])
    expect(imports).to.deep.equal([
      { path: 'a.sol', line: 3 },
      { path: './b.sol', line: 4 },
      { path: 'é.sol', line: 7 },
    ])
  })
})
