import { existsSync, symlinkSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { expect } from 'chai'
import {
  compile,
  formatRemapping,
  globMatcher,
  neededCompilers,
  openSources,
  ProjectError,
  resolveRemappings,
  syntaxTrees,
} from '#compiler'
import { project } from './project.ts'

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, '']))
const listed = (config) => resolveRemappings(config).map(formatRemapping)
const remappings = (files, options) => listed(project(files).config(options))

describe('remappings', () => {
  it('follow a package that has changed since the sources were last opened', async () => {
    const { config, write } = project({
      'src/A.sol': 'import "math/Math.sol";',
      'lib/math/src/README.md': '',
    })
    const names = () => openSources(config()).map(({ name }) => name)
    const { now } = Date
    // Only folders that have been at rest for a while are remembered.
    Date.now = () => now() + 60_000
    try {
      expect(names()).to.deep.equal(['src/A.sol'])
      await setTimeout(30)
      write({ 'lib/math/src/Math.sol': '' })
      expect(names()).to.deep.equal(['lib/math/src/Math.sol', 'src/A.sol'])
    } finally {
      Date.now = now
    }
  })

  it('follow a link that was broken when the sources were last opened', () => {
    const { config, write, path } = project({
      'src/A.sol': 'import "math/Math.sol";',
      'lib/README.md': '',
    })
    symlinkSync(path('built'), path('lib/math'), 'dir')
    const names = () => openSources(config()).map(({ name }) => name)
    const { now } = Date
    Date.now = () => now() + 60_000
    try {
      expect(names()).to.deep.equal(['src/A.sol'])
      write({ 'built/src/Math.sol': '' })
      expect(names()).to.deep.equal(['lib/math/src/Math.sol', 'src/A.sol'])
    } finally {
      Date.now = now
    }
  })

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

describe('the remappings of forge 1.8', () => {
  const scoped = (files) => listed({ ...project(files).config(), scopesRemappings: true })
  const twoVersions = empty(
    'lib/pool/src/Pool.sol',
    'lib/pool/lib/math/src/Math.sol',
    'lib/vault/src/Vault.sol',
    'lib/vault/lib/math/src/Math.sol',
  )
  const unscoped = ['math/=lib/pool/lib/math/src/', 'pool/=lib/pool/src/', 'vault/=lib/vault/src/']

  it('give each dependency its own version of a package', () => {
    expect(scoped(twoVersions)).to.deep.equal([
      'lib/pool/:math/=lib/pool/lib/math/src/',
      'lib/vault/:math/=lib/vault/lib/math/src/',
      ...unscoped,
    ])
    expect(remappings(twoVersions)).to.deep.equal(unscoped)
  })

  it("put the project's own first, in every context", () => {
    expect(scoped({ ...twoVersions, 'remappings.txt': 'math/=src/math/' })).to.deep.equal([
      'math/=src/math/',
      ...unscoped.slice(1),
    ])
    expect(scoped({ ...twoVersions, 'remappings.txt': 'math/fast/=src/' })).to.deep.equal([
      'math/fast/=src/',
      'lib/pool/:math/fast/=src/',
      'lib/pool/:math/=lib/pool/lib/math/src/',
      'lib/vault/:math/fast/=src/',
      'lib/vault/:math/=lib/vault/lib/math/src/',
      ...unscoped,
    ])
  })

  it('keep what a dependency declares, for it alone', () => {
    const files = {
      ...empty('lib/pool/foundry.toml', 'lib/pool/src/Pool.sol'),
      ...empty('lib/pool/lib/math/Top.sol', 'lib/pool/lib/math/contracts/Math.sol'),
      'lib/pool/remappings.txt': 'math/=lib/math/contracts/\nsrc/old/:math/=src/frozen/',
    }
    expect(scoped(files)).to.deep.equal([
      'lib/pool/src/old/:math/=lib/pool/src/frozen/',
      'lib/pool/:math/=lib/pool/lib/math/contracts/',
      'math/=lib/pool/lib/math/',
      'pool/=lib/pool/src/',
    ])
  })

  it('read a dependency that is a symbolic link', () => {
    const { path, config } = project({
      'lib/README.md': '',
      'packages/pool/foundry.toml': '[profile.default]\nsrc = "sol"\nremappings = ["x/=vendor/"]',
    })
    symlinkSync(path('packages/pool'), path('lib/pool'), 'junction')
    expect(listed({ ...config(), scopesRemappings: true })).to.deep.equal([
      'pool/=lib/pool/sol/',
      'x/=lib/pool/vendor/',
    ])
  })

  it('are tried under 1.7 when an import leads to no file', async () => {
    const { config } = project({
      'remappings.txt': 'math/fast/=src/fast/',
      'src/A.sol': 'import "math/Math.sol"; contract A is Math {}',
      'lib/math/src/Math.sol': 'contract Math {}',
    })
    expect(listed(config())).to.deep.equal(['math/fast/=src/fast/'])
    const { build } = await compile(config())
    expect(build.sources).to.include('lib/math/src/Math.sol')
    expect(build.descriptor.scopesRemappings).to.equal(true)
    const [source] = openSources(config()).filter(({ name }) => name === 'src/A.sol')
    expect((await source.compile()).sources).to.include('lib/math/src/Math.sol')
    expect(await neededCompilers(config())).to.have.length(1)
    expect(await syntaxTrees(config(), ['src/A.sol'])).to.have.length(1)
  })
})
