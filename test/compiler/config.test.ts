import { expect } from 'chai'
import { loadConfig, ProjectError } from '#compiler'
import { failure, project } from './project.ts'

const load = (toml, options) => project({ 'foundry.toml': toml }).config(options)
const profile = (body, options) => load(`[profile.default]\n${body}`, options)

describe('loadConfig', () => {
  it("gives forge's defaults to a project without foundry.toml", () => {
    const { config, path } = project()
    expect(config()).to.deep.include({
      src: path('src'),
      libs: [path('lib')],
      evmVersion: 'osaka',
      optimizer: false,
      sender: '0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38',
      initialBalance: 2n ** 96n - 1n,
      gasLimit: 2n ** 30n,
      fsPermissions: [{ access: 'read', path: path('out') }],
      warnings: [],
    })
    expect(config().invariant).to.include({ runs: 256, depth: 500, failOnRevert: false })
  })

  it('compiles a Hardhat project only once a foundry.toml gives its settings', async () => {
    const { compile, write, path } = project({ 'hardhat.config.cjs': '', 'inner/x': '' })
    expect((await failure(compile())).message).to.include(
      'a hardhat.config.cjs but no foundry.toml',
    )
    write({ 'foundry.toml': '', 'inner/hardhat.config.ts': '', 'inner/test/x': '' })
    expect((await compile()).build.contracts).to.deep.equal([])

    const start = process.cwd()
    process.chdir(path('inner/test'))
    try {
      expect(loadConfig()).to.include({ root: path('inner'), hardhatConfig: 'hardhat.config.ts' })
    } finally {
      process.chdir(start)
    }
  })

  it("falls back on Hardhat's folders", () => {
    const { config, path } = project({ 'contracts/A.sol': '', 'node_modules/x/X.sol': '' })
    expect(config()).to.deep.include({ src: path('contracts'), libs: [path('node_modules')] })
  })

  it('finds the root from a subfolder, but not above a git repository', () => {
    const { root, path } = project({
      'foundry.toml': '',
      'a/b/x': '',
      'repo/.git': '',
      'repo/c/x': '',
    })
    const start = process.cwd()
    const rootFrom = (folder) => {
      process.chdir(path(folder))
      try {
        return loadConfig({ env: {} }).root
      } finally {
        process.chdir(start)
      }
    }
    expect(rootFrom('a/b')).to.equal(root)
    expect(rootFrom('repo/c')).to.equal(path('repo'))
  })

  it('can be sent to a worker', () => {
    const config = profile('[rpc_endpoints]\nlocal = { endpoint = "a", retries = 2 }\nb = "c"')
    expect(structuredClone(config)).to.deep.equal(config)
    expect(config.rpcEndpoints.local).to.include({ url: 'a', retries: 2 })
  })

  it('reads large numbers in each spelling', () => {
    expect(profile('gas_limit = "max"').gasLimit).to.equal(2n ** 64n - 1n)
    expect(profile('gas-limit = 9223372036854775807').gasLimit).to.equal(2n ** 63n - 1n)
    expect(
      profile('fuzz.max_fuzz_dictionary_values = "max"').fuzz.maxFuzzDictionaryValues,
    ).to.equal(Number.MAX_SAFE_INTEGER)
    expect(profile('gas_limit = "300000000"').gasLimit).to.equal(300_000_000n)
    expect(profile('initial_balance = "0xff"\nchain = "sepolia"')).to.include({
      initialBalance: 255n,
      chainId: 11_155_111n,
    })
  })

  it('orders profiles, standalone sections, variables and overrides as forge does', () => {
    const toml = `
      [profile.default]
      ffi = true
      fuzz = { runs = 1, seed = "0x10" }
      [fuzz]
      runs = 2
      [profile.bare]
      [profile.ci.fuzz]
      runs = 3`
    const env = { FOUNDRY_PROFILE: 'ci', FOUNDRY_FUZZ_RUNS: '4' }
    expect(load(toml).fuzz.runs).to.equal(1)
    expect(load(toml, { profile: 'bare' }).fuzz.runs).to.equal(2)
    expect(load(toml, { profile: 'ci' }).fuzz).to.include({ runs: 3, seed: 16n })
    expect(load(toml, { env })).to.nested.include({ 'fuzz.runs': 4, ffi: true, profile: 'ci' })
    const overrides = { fuzz: { runs: 5, seed: undefined } }
    expect(load(toml, { env, overrides }).fuzz).to.include({ runs: 5, seed: 16n })
  })

  it('adds the skip and remappings of flags to those of the file', () => {
    const overrides = { skip: ['test', 'scripts', 'tested'], remappings: ['a/=flag/'] }
    expect(profile('skip = ["test"]\nremappings = ["a/=file/"]', { overrides })).to.deep.include({
      skip: ['test', '.t.sol', '.s.sol', 'tested'],
      remappings: ['a/=flag/', 'a/=file/'],
    })
  })

  it('lets [invariant] inherit from [fuzz]', () => {
    const config = load('[fuzz]\nruns = 9\nseed = "0x1"\n[invariant]\ndepth = 3')
    expect(config.invariant).to.include({ runs: 9, depth: 3 })
    expect(config.warnings).to.deep.equal([])
  })

  it('reads lists and dapptools names from variables, but never ffi', () => {
    const env = {
      FOUNDRY_SKIP: '[a, "b,c"]',
      DAPP_TEST_DEPTH: '7',
      DAPP_BUILD_OPTIMIZE: '1',
      FOUNDRY_FFI: 'true',
      FOUNDRY_ETH_RPC_URL: '',
      FOUNDRY_DISABLE_NIGHTLY_WARNING: '1',
    }
    const config = profile('', { env })
    expect(config).to.deep.include({
      skip: ['a', 'b,c'],
      optimizer: true,
      ffi: false,
      ethRpcUrl: undefined,
      warnings: [],
    })
    expect(config.invariant.depth).to.equal(7)
  })

  it('turns the optimizer on when only its runs are set', () => {
    expect(profile('optimizer_runs = 5').optimizer).to.equal(true)
    expect(profile('optimizer_runs = 0').optimizer).to.equal(false)
    expect(profile('optimizer_runs = 5\noptimizer = false').optimizer).to.equal(false)
  })

  it('lowers only the default hardfork to what the configured solc knows', () => {
    expect(profile('solc_version = "0.8.15"').evmVersion).to.equal('london')
    expect(profile('solc = "0.8.26"').evmVersion).to.equal('cancun')
    expect(profile('solc = "0.8.15"\nevm_version = "Cancun"').evmVersion).to.equal('cancun')
    expect(profile('', { overrides: { solc: '0.8.15' } }).evmVersion).to.equal('osaka')
  })

  it('extends another file', () => {
    const extend = (how) =>
      project({
        'base.toml': '[profile.default]\nskip = ["a"]\nffi = true',
        'foundry.toml': `[profile.default]\nextends = ${how}\nskip = ["b"]`,
      }).config()
    const using = (strategy) => extend(`{ path = "base.toml", strategy = "${strategy}" }`)
    expect(extend('"base.toml"')).to.deep.include({ skip: ['a', 'b'], ffi: true })
    expect(using('replace-arrays').skip).to.deep.equal(['b'])
    expect(() => using('no-collision')).to.throw(ProjectError, 'both files set skip')
    expect(() => extend('"foundry.toml"')).to.throw(ProjectError, 'Only one level')
    expect(() => extend('"gone.toml"')).to.throw(ProjectError, 'gone.toml, which is not a file')
  })

  it('warns of unknown keys and profiles, and of settings that are not honoured', () => {
    const config = profile(
      `optimiser = true
       live_logs = true
       celo = false
       sizes = true
       optimizer_details = { constant_optimizer = true, yul = true }
       [fuzz]
       frontier_dir = "frontiers"
       [invariant]
       corpus_dir = "corpus"
       [fmt]
       anything = 1`,
      { profile: 'nope' },
    )
    expect(config.warnings.map((text) => /`(.*?)`/.exec(text)[1])).to.have.members([
      'nope',
      'optimiser',
      'live_logs',
      'optimizer_details.constant_optimizer',
      'fuzz.frontier_dir',
      'invariant.frontier_dir',
    ])
    expect(config.optimizerDetails).to.include({ constantOptimizer: undefined, yul: true })
  })

  for (const [line, message] of [
    ['ffi = "yes"', 'foundry.toml: `ffi` is "yes". Set it to true or false.'],
    [
      'fuzz.runs = -1',
      'foundry.toml: `fuzz.runs` is -1. Set it to a whole number from 0 to 2^32 - 1.',
    ],
    ['fuzz.dictionary_weight = 101', 'Set it to a whole number from 0 to 100.'],
    ['sender = "0x1"', '`sender` is "0x1". Set it to an address'],
    ['evm_version = "future"', 'Set it to one of homestead,'],
    [
      'fs_permissions = [{ access = "read" }]',
      'foundry.toml: `fs_permissions[0].path` is missing.',
    ],
    ['ignored_error_codes = ["constructor"]', 'Set it to a solc error code'],
    ['ffi = ', 'foundry.toml:2: Invalid TOML'],
  ]) {
    it(`refuses ${line}`, () => expect(() => profile(line)).to.throw(ProjectError, message))
  }

  it('quotes no key beside a syntax error', () => {
    const read = () => profile('eth_rpc_url = "https://node.invalid/key"\nffi = ')
    expect(read).to.throw(ProjectError, /foundry\.toml:3: [^\n]*, at column 7$/)
  })

  it('names the variable that holds a bad value', () => {
    const env = { FOUNDRY_FUZZ_RUNS: 'many' }
    expect(() => profile('fuzz.runs = 1', { env })).to.throw('FOUNDRY_FUZZ_RUNS: `fuzz.runs`')
  })

  it('reads files with a byte-order mark, CRLF and trailing spaces like clean ones', () => {
    const files = {
      'foundry.toml': '[profile.default]\nffi = true\n',
      'remappings.txt': 'a/=b/\n\nc/=d/\n',
      '.env': 'FOUNDRY_ISOLATE=true\nNAME="x y"\n',
    }
    const { config, write } = project(files)
    const clean = config()
    for (const lineEnd of ['  \r\n', '\r']) {
      for (const [name, text] of Object.entries(files)) {
        write({ [name]: `\uFEFF${text.replaceAll('\n', lineEnd)}` })
      }
      expect(config()).to.deep.equal(clean)
    }
    expect(clean).to.deep.include({ ffi: true, isolate: true, remappings: ['a/=b/', 'c/=d/'] })
    for (const encoding of ['utf16le', 'latin1']) {
      write({ 'foundry.toml': Buffer.from('[profile.default]\nsrc = "é"', encoding) })
      expect(config).to.throw(ProjectError, 'Save it as UTF-8')
    }
  })

  it('reads .env without overriding the environment', () => {
    const lines = [
      '# comment',
      'SET=ignored',
      'export A=1 # note',
      'B="$A-$SET\\n"',
      "C='$A'",
      'EMPTY=',
      'HASH=a#b',
      'A=2',
      'not an assignment',
      'LATE=1',
    ]
    const { dotenv, warnings } = project({ '.env': lines.join('\n') }).config({ env: { SET: 's' } })
    expect(dotenv).to.deep.equal({ A: '1', B: '1-s\n', C: '$A', EMPTY: '', HASH: 'a#b' })
    expect(warnings).to.have.length(1)
    expect(warnings[0]).to.include('.env:9:')
  })
})
