import { existsSync, symlinkSync } from 'node:fs'
import { expect } from 'chai'
import { formatRemapping, globMatcher, ProjectError, resolveRemappings } from '#compiler'
import { project } from './project.ts'

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']))
const listed = (config) => resolveRemappings(config).map(formatRemapping)
const remappings = (files, options) => listed(project(files).config(options))

describe('remappings', () => {
  it('detects packages in lib and node_modules, nested ones too', () => {
    const files = empty(
      'lib/forge-std/src/Test.sol',
      'lib/forge-std/test/A.t.sol',
      'lib/forge-std/lib/ds-test/src/test.sol',
      'lib/openzeppelin/contracts/token/A.sol',
      'lib/openzeppelin/contracts/utils/B.sol',
      'lib/flat/A.sol',
      'lib/no-solidity/README.md',
      'node_modules/@scope/package/contracts/A.sol',
    )
    expect(remappings(files)).to.deep.equal([
      '@scope/=node_modules/@scope/',
      'ds-test/=lib/forge-std/lib/ds-test/src/',
      'flat/=lib/flat/',
      'forge-std/=lib/forge-std/src/',
      'openzeppelin/=lib/openzeppelin/contracts/',
    ])
  })

  it('prefers the environment, then remappings.txt, then foundry.toml, then detection', () => {
    const files = {
      'remappings.txt': 'a/=txt/\nb/=txt/',
      'foundry.toml': '[profile.default]\nremappings = ["b/=toml/", "c=./toml", "lib/x:c/=x/"]',
      ...empty('lib/c/src/C.sol', 'lib/d/src/D.sol'),
    }
    const env = { FOUNDRY_REMAPPINGS: 'a/=env/' }
    const own = ['a/=env/', 'b/=txt/', 'c/=toml/', 'lib/x:c/=x/']
    expect(remappings(files, { env })).to.deep.equal([...own, 'd/=lib/d/src/'])
    expect(remappings(files, { env, overrides: { autoDetectRemappings: false } })).to.deep.equal(
      own,
    )
  })

  it("takes over a dependency's own settings, unless they are unreadable", () => {
    const files = {
      'lib/a/foundry.toml': '[profile.default]\nsrc = "sol"\nremappings = ["@x/=vendor/x/"]',
      'lib/broken/foundry.toml': 'not toml',
    }
    expect(remappings(files)).to.deep.equal(['@x/=lib/a/vendor/x/', 'a/=lib/a/sol/'])
  })

  it('follows a linked lib, and survives a loop of links', () => {
    const { config, path } = project(empty('vendor/a/src/A.sol', 'vendor/b/src/B.sol'))
    symlinkSync(path('vendor'), path('lib'))
    symlinkSync(path('vendor/b'), path('vendor/b/src/loop'))
    expect(listed(config())).to.include('a/=lib/a/src/')
  })

  it('ends a target with one slash', () => {
    const files = { 'remappings.txt': 'a/=./src//\nb=src/.\nC.sol=src/C.sol' }
    expect(remappings(files)).to.deep.equal(['a/=src/', 'b/=src/', 'C.sol=src/C.sol'])
  })

  it('does not run the compiler that a dependency names', () => {
    const { config, path } = project({
      'lib/a/foundry.toml': '[profile.default]\nsolc = "./solc"',
      'lib/a/solc': '#!/bin/sh\ntouch "$0.ran"',
    })
    expect(listed(config())).to.deep.equal(['a/=lib/a/src/'])
    expect(existsSync(path('lib/a/solc.ran'))).to.equal(false)
  })

  it('refuses a line that is no remapping', () => {
    expect(() => remappings({ 'remappings.txt': 'oops' })).to.throw(ProjectError, '"oops"')
  })
})

describe('globMatcher', () => {
  for (const [glob, matches] of [
    ['test/*', true],
    ['./test/**/*.t.sol', true],
    ['*/unit/*', true],
    ['test/{unit,e2e}/T?ken.t.sol', true],
    ['Token.t', true],
    ['**/Token.t.sol', true],
    ['*.t.sol', true],
    ['unit', false],
    ['src/*', false],
  ]) {
    it(`${glob} ${matches ? 'matches' : 'does not match'} test/unit/Token.t.sol`, () => {
      expect(globMatcher(glob)('test/unit/Token.t.sol')).to.equal(matches)
    })
  }
})
