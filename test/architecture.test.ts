import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { expect } from 'chai'
import semver from 'semver'
import { globSync } from 'tinyglobby'
import { REPOSITORY } from './cli/cheatvm.ts'

const BENEATH_PROJECT = ['project', 'cheatcodes', 'compiler', 'evm']
const MAY_IMPORT = {
  evm: [],
  compiler: [],
  cheatcodes: ['evm'],
  project: ['cheatcodes', 'compiler', 'evm'],
  analysis: BENEATH_PROJECT,
  fuzz: BENEATH_PROJECT,
  runtime: ['analysis', ...BENEATH_PROJECT],
  runner: ['analysis', 'fuzz', ...BENEATH_PROJECT],
  mutation: ['runner', 'analysis', ...BENEATH_PROJECT],
  api: ['runner', 'runtime', ...BENEATH_PROJECT],
  mocha: ['api', 'runner', 'runtime', 'analysis', ...BENEATH_PROJECT],
  hardhat: ['mocha', 'api', 'runtime', ...BENEATH_PROJECT],
  cli: ['api', 'mutation', 'runner', 'analysis', ...BENEATH_PROJECT],
}

const read = (file) => readFileSync(posix.join(REPOSITORY, file), 'utf8')
const { dependencies, peerDependencies, imports: aliases } = JSON.parse(read('package.json'))

function resolve(file, name) {
  if (/^#[a-z]+$/.test(name)) return posix.normalize(aliases[name])
  return name.startsWith('.') ? posix.join(posix.dirname(file), name) : name
}

const imports = globSync('packages/*/src/**/*.ts', { cwd: REPOSITORY }).flatMap((file) =>
  [
    ...read(file).matchAll(
      /(?:^(?:import|export|\}).* from |\bimport\(|\b(?:require|load|url\))\()'([^']+)'/gm,
    ),
  ].map(([, name]) => ({
    file,
    name,
    from: file.split('/')[1],
    path: resolve(file, name),
  })),
)
const across = imports.filter(
  ({ from, path }) => path.startsWith('packages/') && path.split('/')[1] !== from,
)
const describeAll = (found) => found.map(({ file, path }) => `${file} imports ${path}`)

describe('the packages', () => {
  it('depend on one another in one direction', () => {
    expect(across).to.have.length.above(100)
    const wrong = across.filter(({ from, path }) => !MAY_IMPORT[from].includes(path.split('/')[1]))
    expect(describeAll(wrong)).to.deep.equal([])
  })

  it('reach one another only by name', () => {
    expect(describeAll(across.filter(({ name }) => !name.startsWith('#')))).to.deep.equal([])
  })

  it('have no circle of imports between files, type imports included', () => {
    // Imports that start or end a chain drop out, until only circles remain.
    let left = imports
    for (let count = 0; count !== left.length; ) {
      count = left.length
      const [files, paths] = ['file', 'path'].map((key) => new Set(left.map((one) => one[key])))
      left = left.filter(({ file, path }) => files.has(path) && paths.has(file))
    }
    expect(describeAll(left)).to.deep.equal([])
  })

  it("leave ethereumjs's EVM to packages/evm", () => {
    const users = imports.filter(({ path }) => /^@ethereumjs\/(evm|vm|statemanager)/.test(path))
    expect([...new Set(users.map(({ from }) => from))]).to.deep.equal(['evm'])
  })

  it('use each runtime dependency, and no other', () => {
    // `cheatvm` itself is imported by the files that the CLI writes.
    const names = imports
      .map(({ path }) => /^(?!packages\/|node:|#|cheatvm\b)(@[^/]+\/)?[^/]+/.exec(path)?.[0])
      .filter(Boolean)
    expect(
      [...new Set(names)].filter((name) => !(name in { ...dependencies, ...peerDependencies })),
    ).to.deep.equal([])
    // The compiler finds solc by path, and users' VMs for `attach` must be of this version.
    // The HTML report of mutants embeds a library's file, and the curves read mcl's WebAssembly.
    // The last gives users of `cheatvm/hardhat` the types of `eventually`.
    expect(Object.keys(dependencies).filter((name) => !names.includes(name))).to.have.members([
      'solc',
      '@ethereumjs/vm',
      'mutation-testing-elements',
      'mcl-wasm',
      '@types/chai-as-promised',
    ])
  })
})

describe('the versions of Node in `engines`', () => {
  const { engines } = JSON.parse(read('package.json'))

  it('can all require an ES module, and are taken by every dependency', () => {
    expect(semver.subset(engines.node, '^20.19 || >=22.12')).to.equal(true)
    const { packages } = JSON.parse(read('package-lock.json'))
    for (const version of engines.node.split('||').map((range) => semver.minVersion(range))) {
      const refusing = Object.keys(packages).filter((name) => {
        const { dev, engines: own } = packages[name]
        return !dev && !semver.satisfies(version, own?.node ?? '*')
      })
      expect(refusing, String(version)).to.deep.equal([])
    }
  })
})
