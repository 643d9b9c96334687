import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { expect } from 'chai'
import { globSync } from 'tinyglobby'
import { REPOSITORY } from './cli/cheatvm.ts'

const MAY_IMPORT = {
  evm: [],
  compiler: [],
  cheatcodes: ['evm'],
  runner: ['cheatcodes', 'compiler', 'evm'],
  mocha: ['runner'],
  cli: ['runner'],
}

const read = (file) => readFileSync(posix.join(REPOSITORY, file), 'utf8')
const imports = globSync('packages/*/src/**/*.ts', { cwd: REPOSITORY }).flatMap((file) =>
  [
    ...read(file).matchAll(
      /(?:^(?:import|export|\}).* from |\bimport\(|\b(?:require|load|url\))\()'([^']+)'/gm,
    ),
  ].map(([, path]) => ({
    file,
    from: file.split('/')[1],
    path: path.startsWith('.') ? posix.join(posix.dirname(file), path) : path,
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

  it('reach one another only through their entry points', () => {
    const inner = across.filter(
      ({ path }) => !/^packages\/\w+\/src\/(index|public|workers\/test-worker)\.ts$/.test(path),
    )
    expect(describeAll(inner)).to.deep.equal([])
  })

  it("leave ethereumjs's EVM to packages/evm", () => {
    const users = imports.filter(({ path }) => /^@ethereumjs\/(evm|vm|statemanager)/.test(path))
    expect([...new Set(users.map(({ from }) => from))]).to.deep.equal(['evm'])
  })

  it('use each runtime dependency, and no other', () => {
    const { dependencies, peerDependencies } = JSON.parse(read('package.json'))
    const names = imports
      .map(({ path }) => /^(?!packages\/|node:|#)(@[^/]+\/)?[^/]+/.exec(path)?.[0])
      .filter(Boolean)
    expect(
      [...new Set(names)].filter((name) => !(name in { ...dependencies, ...peerDependencies })),
    ).to.deep.equal([])
    // The compiler finds solc by path, and users' VMs for `attach` must be of this version.
    expect(Object.keys(dependencies).filter((name) => !names.includes(name))).to.have.members([
      'solc',
      '@ethereumjs/vm',
    ])
  })
})

describe('the analysis', () => {
  const FOLDER = 'packages/runner/src/analysis/'
  const own = imports.filter(({ file }) => file.startsWith(FOLDER))

  it('knows the project, and nothing of tests', () => {
    const others = own
      .map(({ path }) => path)
      .filter((path) => /^packages\/runner\/src\/(?!analysis\/)/.test(path))
    expect([...new Set(others.map((path) => posix.basename(path)))]).to.have.members([
      'contract-functions.ts',
      'rust-regex.ts',
      'source-kinds.ts',
    ])
  })

  it('is reached only through its index', () => {
    const inner = imports.filter(
      ({ file, path }) =>
        !file.startsWith(FOLDER) && path.startsWith(FOLDER) && path !== `${FOLDER}index.ts`,
    )
    expect(describeAll(inner)).to.deep.equal([])
  })

  it('has no circle of imports', () => {
    // Files that import nothing which is left drop out, until only circles and their users remain.
    let left = own
    for (let count = 0; count !== left.length; ) {
      count = left.length
      left = left.filter(({ path }) => left.some(({ file }) => file === path))
    }
    expect(describeAll(left)).to.deep.equal([])
  })
})
