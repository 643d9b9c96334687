import { readdirSync } from 'node:fs'
import { expect } from 'chai'
import { id, Wallet } from 'ethers'
import { createRuntime } from '#api'
import { start, testsIn } from '../cli/cheatvm.ts'
import { fixture } from '../cli/fixtures.ts'
import { entryUrl, MOCHA } from '../runtime/bundled.ts'
import { rejection } from '../runtime/hosts.ts'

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
      const { stdout, stderr } = await run(`--mc SecretsTest ${flags}`)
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
        await describeSolidity({ matchContract: 'SecretsTest', verbosity: 2 })`,
    })
    const args = [MOCHA, '--timeout=60000', '-R', 'json', 'a.mjs']
    const { stdout, stderr } = await start(process.execPath, args, { cwd: project.root, env }).ended
    expect(stdout).to.contain('assertion failed: <env var value> != 1')
    expect(SPELLINGS.filter((text) => (stdout + stderr).includes(text))).to.deep.equal([])
  })

  it('give way to labels', async () => {
    expect(reasonsIn(testsIn(await run('--mc SecretsTest --json')))).to.deep.equal({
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

  it("are not in the errors of TypeScript's cheatcodes", async () => {
    const { cheats } = await createRuntime({ root: project.root })
    const { message } = await rejection(cheats.deriveKey('legal winnner', 0))
    expect(message).to.equal('vm.deriveKey: the word <secret> is invalid')
    const misfit = await rejection(cheats.addr(env.DEPLOYER.slice(2)))
    expect(misfit.message).to.contain('addr(uint256)').and.not.contain(env.DEPLOYER.slice(4, 24))
  })
})
