import { readdirSync } from 'node:fs'
import { expect } from 'chai'
import { getBytes, id, toBeHex, Wallet } from 'ethers'
import { createRuntime } from '#api'
import { CONSOLE_ADDRESS, Secrets } from '#cheatcodes'
import { findPhrases } from '#compiler'
import { HttpTransport } from '../../packages/evm/src/fork/http-transport.ts'
import { CallRecorder, findDivergence } from '../../packages/runner/src/compare/calls.ts'
import { start, testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'
import { entryUrl, MOCHA } from '../runtime/bundled.ts'
import { calldata, rejection } from '../runtime/hosts.ts'

const env = {
  DEPLOYER: id('deployer'),
  WORDS: 'legal winner thank year wave sausage worth useful legal winner thank yellow',
  VAULT_PASSWORD: 'correct horse',
  DB_PASSWORD: 'hunter2',
  USE_PRIVATE: 'true',
  PROJECT_ID: 'project-id',
  SIGNER_KEYS: `${id('first')},${id('second').slice(2)}`,
  GREETING: 'good morning',
  REWARD_TOKEN: `0x${'12ab'.repeat(10)}`,
  SHOP_PASSWORD: 'admin',
  API_KEY: 'qxz',
  CARD_PIN: '9173',
  DATABASE: 'postgres://shop:zqj@db.invalid/shop',
  USE_API_KEY: 'true',
  PRIVATE_SALE_CAP: '777',
  FORK_BLOCK: '19000000',
}
const KEYS = [env.DEPLOYER, Wallet.fromPhrase(env.WORDS).privateKey, id('ed25519'), id('second')]
const TEXTS = [
  'sausage',
  'horse',
  'hunter2',
  'project-id',
  'node.invalid/bare',
  'invalid/spaced',
  'winnner',
]
const hexOf = (text) => Buffer.from(text).toString('hex')
const SPELLINGS = [
  ...KEYS.flatMap((key) => [key.slice(4, 24), hexOf(key.slice(4, 24)), String(BigInt(key))]),
  ...TEXTS.flatMap((text) => [text, hexOf(text)]),
  'c0ffee'.padStart(64, '0'),
]

describe('secrets', () => {
  let project
  before(async () => {
    project = await fixture('secrets')
  })

  const run = (flags) => project.run(`test -j 1 ${flags}`, { env })
  const reasonsIn = (tests) =>
    Object.fromEntries([...tests].map(([name, { reason }]) => [/_(\w+)/.exec(name)[1], reason]))

  for (const flags of ['-vvvvv', '-vvvvv --json', '-vvv --junit']) {
    it(`are in no part of a report with ${flags}, and in no saved failure`, async () => {
      const { stdout, stderr } = await run(`--mc ^SecretsTest ${flags}`)
      expect(stdout).to.contain('test_keyOfSetUp')
      expect(SPELLINGS.filter((text) => (stdout + stderr).includes(text))).to.deep.equal([])
      expect(readdirSync(project.root, { recursive: true }).join()).not.to.contain('findsAKey')
    })
  }

  it('are in no flame graph', async () => {
    await run('--mt password --flamegraph')
    const graph = project.read('cache/flamegraph_SecretsTest_test_password.svg')
    expect(graph).to.contain('carry').and.not.contain('horse')
  })

  it('are in no report of mocha', async () => {
    project.write({
      'a.mjs': `import { describeSolidity } from '${await entryUrl('cheatvm/mocha')}'
        await describeSolidity({ matchContract: '^SecretsTest', verbosity: 2 })`,
    })
    const args = [MOCHA, '--timeout=60000', '-R', 'json', 'a.mjs']
    const { stdout, stderr } = await start(process.execPath, args, { cwd: project.root, env }).ended
    expect(stdout).to.contain('assertion failed: <env var value> != 1')
    expect(SPELLINGS.filter((text) => (stdout + stderr).includes(text))).to.deep.equal([])
  })

  it('give way to labels', async () => {
    expect(reasonsIn(testsIn(await run('--mc ^SecretsTest --json')))).to.deep.equal({
      keyOfTheEnvironment: 'assertion failed: <env var value> != 1',
      keyOfSetUp: '<pk>',
      keyOfTheTest: '<pk>',
      password: 'assertion failed: <env var value> != ',
      shortPassword: 'assertion failed: <env var value> != true',
      endpoint: '<rpc url>',
      urlWithNoScheme: 'vm.createFork: invalid rpc url: <rpc url>',
      urlWithASpace: 'vm.createFork: invalid rpc url:  <rpc url>',
      misspeltMnemonic: 'vm.deriveKey: the word <secret> is invalid',
      listOfKeys:
        'vm.envUint: failed parsing "<env var value>" as type `uint256`: missing hex prefix ("0x") for hex string',
      findsAKey: 'found',
    })
  })

  it("do not include ordinary values, or the fuzzer's own keys", async () => {
    const report = await run('--mc PublicTest --json -vvv')
    const tests = testsIn(report)
    expect(reasonsIn(tests).ordinaryValues).to.equal('assertion failed: 19000000 != 1')
    expect(reasonsIn(tests).theCurvesOrder).to.contain(
      '(115792089237316195423570985008687907852837',
    )
    expect(report.stdout).to.contain(env.REWARD_TOKEN.slice(2))
    const { counterexample } = [...tests].find(([name]) => name.includes('Fuzzer'))[1]
    expect(counterexample.Single.raw_args).to.match(/^\d{70,}$/)
    // What a trace leaves out in words, it leaves out in bytes.
    for (const text of ['in-the-keystore', env.GREETING])
      expect(report.stdout).not.to.contain(hexOf(text))
  })

  it('that are short or plain words are masked, unless the sources spell them out', async () => {
    const report = await run('--mc ShortSecretsTest -vvvvv --json')
    const tests = testsIn(report)
    expect(reasonsIn(tests)).to.deep.equal({
      word: 'assertion failed: <env var value> != ',
      letters: '<env var value>',
      number: 'assertion failed: <env var value> != 1',
      login: '<env var value>',
      builtAround: 'only admin may call, not pw=<env var value>;',
      unrelated: 'only admin may call',
    })
    const { stdout } = await run('--mc ShortSecretsTest -vvvvv')
    expect(stdout).to.contain('as <env var value>').and.contain('carry(0, "<env var value>")')
    expect(stdout).to.contain('"user<env var value>@<env var value>x"')
    const unrelated = /only admin may call|Entered\(admin: "true", pin: 777\)/g
    expect(new Set(stdout.match(unrelated)).size).to.equal(2)
    // The last is the end of a long secret, which has a word of storage to itself.
    const words = ['admin', 'qxz', '9173', 'zqj', 'hop']
    const bytes = [...words.map((word) => `${hexOf(word)}000000`), `${'0'.repeat(60)}23d5`]
    bytes.push(...['useradmin', '@9173', 'pw=admin'].map(hexOf))
    expect(report.stdout).to.contain(hexOf('only admin may call, not pw=\0\0\0\0\0;'))
    const output = (stdout + report.stdout).replace(unrelated, '').replace('"params":[["admin"', '')
    const shown = words.filter((word) =>
      new RegExp(`(?<![[\\w]|gas\\w*"?: ?)${word}\\b`).test(output),
    )
    expect([...shown, ...bytes.filter((hex) => output.includes(hex))]).to.deep.equal([])
  })

  /** Those of a test that has read one variable. */
  function secretsOf(name, value, source = '') {
    const environmentVariables = new Map([[name, value]])
    const sourcePhrases = (text) => findPhrases(source, text)
    const secrets = Secrets.of({ environmentVariables, rpcEndpoints: new Map(), sourcePhrases })
    secrets.noteVariable(name, value)
    return secrets
  }

  it('that are short stay only as a part of another number, or of what the sources say', () => {
    const source = `// pw=admin
      error Notadmin(); log("the admin pays %d\\nto an admin account", 'rule 42 applies'); uint bin42; log("admin: %s");`
    const shown = (value, text) =>
      secretsOf('DB_PASSWORD', value, source).mask(text).replaceAll('<env var value>', '*')
    for (const [value, text, expected = text] of [
      ['admin', 'pw=admin&u=xadminx', 'pw=*&u=x*x'],
      ['admin', 'Notadmin()'],
      ['admin', 'db-admin: [0x01]', 'db-*: [0x01]'],
      ['admin', 'the admin pays 5\nto an admin account'],
      ['admin', 'the admin pays admin.', 'the admin pays *.'],
      ['admin', `f(0x${hexOf('a:admin')})`, `f(0x${hexOf('a:')}0000000000)`],
      ['42', 'pin42, id 142x, #42!', 'pin*, id 1*x, #*!'],
      ['42', '1423 != 14200 [1.42e4] at 0x42ab: rule 42 applies to bin42'],
      ['admin', `h0x${hexOf('k=admin')}_`, `h0x${hexOf('k=')}0000000000_`],
      ['42', `0x${hexOf('p42')}`, '0x700000'],
      ['42', `0x${'9f'.repeat(20)}${hexOf('42')}`, `0x${'9f'.repeat(20)}0000`],
      ['42', `0x${hexOf('é42😀')}00`, `0x${hexOf('é\0\0😀')}00`],
      ['42', `a number: 0x12345678${hexOf('ab42').padStart(64, '0')}`],
      ['42', `a hash: 0x${'9f'.repeat(12)}${hexOf('}`42')}${'10'.repeat(16)}`],
      ['42', `pool_0x${'1142'.padStart(40, '0')}`],
      ['a"b', 'f("xa\\"by")', 'f("x*y")'],
      ['value', 'a value b', 'a * b'],
      ['né', `0x${hexOf('pw=né')}`, `0x${hexOf('pw=')}000000`],
    ]) {
      expect(shown(value, text)).to.equal(expected)
    }
  })

  it('are not in a string that is cut into slots, wherever the cut falls', () => {
    for (const secret of ['admin', 'correct horse battery']) {
      for (let length = 28; length <= 32; length++) {
        const slotsOf = (middle) =>
          hexOf(`${'x'.repeat(length)}${middle}!`)
            .padEnd(128, '0')
            .match(/.{64}/g)
            .map((word, at) => ({ slot: 7n + BigInt(at), before: 5n, after: BigInt(`0x${word}`) }))
            .reverse()
        const { storage } = secretsOf('DB_PASSWORD', secret).mask({ storage: slotsOf(secret) })
        expect(storage).to.deep.equal(slotsOf('\0'.repeat(secret.length)))
      }
    }
  })

  it('are told from ordinary variables by their names and values', () => {
    const isMasked = (variable) => {
      const [name, value] = variable.split('=')
      return secretsOf(name, value).mask(`f(${value})`) !== `f(${value})`
    }
    const ordinary = `CI=true DEBUG=1 FOUNDRY_PROFILE=ci PWD=/app NUM_KEYS=32 PRIVATE_KEY=2
      BASE_TOKEN=USDC TOKENS=stETH,DAI MAX_TOKENS=12345678 API_KEY=00000000
      PRIVATE_SALE_CAP=1000000000000000000`
    const secret = `MYSQL_PWD=correcthorse MYSQL_PWD=root CARD_PIN=12345678 PIN=42 DB_PASSWORD=123
      API_TOKEN=918273645546372819 TOKEN_SECRET=ABCD GITHUB_TOKEN=ghp_0a1B2c3D PRIVATE_KEY=918273645`
    expect(ordinary.split(/\s+/).filter(isMasked)).to.deep.equal([])
    expect(secret.split(/\s+/).filter((it) => !isMasked(it))).to.deep.equal([])
  })

  it('that are numbers are not in bytes, however many digits they have', () => {
    for (const value of [9173n, 87654321n, 10n ** 25n + 9173n]) {
      const { data } = secretsOf('DB_PASSWORD', String(value)).mask({ data: toBeHex(value, 32) })
      expect(BigInt(data)).to.equal(0n)
    }
  })

  it('leave alone the fields that programs go by, and the values that a test stores', () => {
    const address = toBeHex(9173, 20)
    const gasSnapshots = new Map([['Tree', new Map([['root', BigInt(env.DEPLOYER)]])]])
    for (const [value, result] of [
      ['test', { traces: [{ phase: 'test' }] }],
      ['9173', { address, caller: address, sender: address, target: address }],
      ['password', { invariant: 'invariant_password()', failedIn: 'invariant_password()' }],
      [env.DEPLOYER, { gasSnapshots }],
    ]) {
      expect(secretsOf('DB_PASSWORD', value).mask(result)).to.deep.equal(result)
    }
  })

  it('are not in the commonest reason of a function that always reverts', async () => {
    expect((await run('--mc StuckTest')).stdout).to.contain('Gate.pass: <env var value>')
  })

  it('are not in the calls at which `compare` finds two runs to part', () => {
    const environmentVariables = new Map([['DEPLOYER', env.DEPLOYER]])
    const secrets = Secrets.of({ environmentVariables, rpcEndpoints: new Map() })
    const [left, right] = ['0x01', '0x02'].map((start) => {
      const recorder = new CallRecorder(secrets)
      recorder.enter({
        kind: 'call',
        data: getBytes(start.padEnd(100, '0') + env.DEPLOYER.slice(2)),
      })
      return recorder
    })
    expect(findDivergence(left, right).sides[1]).to.match(/data 0x020{134}…$/)
  })

  it('are not in an unmet expectation of TypeScript', async () => {
    const { cheats, accounts, send } = await createRuntime({ root: project.root })
    await cheats.addr(BigInt(env.DEPLOYER))
    await cheats.expectCall(accounts[1], env.DEPLOYER)
    const { message } = await rejection(send({ to: accounts[2] }))
    expect(message).to.contain('with data <pk>')
  })

  it("are not in what the runtime's contracts print", async () => {
    const runtime = await createRuntime({ root: project.root })
    await runtime.cheats.setEnv('OWN_SECRET', 'open sesame')
    const data = calldata('log(string)', 'it is open sesame')
    const printed = []
    const { log } = console
    console.log = (line) => printed.push(line)
    await runtime.call({ to: CONSOLE_ADDRESS, data }).finally(() => Object.assign(console, { log }))
    expect(printed).to.deep.equal(['it is <env var value>'])
  })

  it("are not in an endpoint's words about a short login or key", () => {
    const transport = new HttpTransport({ url: 'http://me:pw@127.0.0.1:1/?apikey=k9&chain=1' })
    expect(transport.redact('me:pw and k9 are wrong on chain 1, as is pwd')).to.equal(
      'me:<hidden> and <hidden> are wrong on chain 1, as is pwd',
    )
  })

  it("are not in the errors of TypeScript's cheatcodes", async () => {
    const { cheats } = await createRuntime({ root: project.root })
    const { message } = await rejection(cheats.deriveKey('legal winnner', 0))
    expect(message).to.equal('vm.deriveKey: the word <secret> is invalid')
    const misfit = await rejection(cheats.addr(env.DEPLOYER.slice(2)))
    expect(misfit.message).to.contain('addr(uint256)').and.not.contain(env.DEPLOYER.slice(4, 24))
  })
})
