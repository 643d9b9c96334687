// Sets a project up for TypeScript tests under mocha.

import { existsSync, readdirSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { type Config, readText } from '#compiler'
import { printNote } from '../terminal.ts'
import { createFile } from './create-file.ts'
import { completeManifest, type Manifest } from './manifest.ts'

const MOCHARC_ENDINGS = ['json', 'jsonc', 'js', 'cjs', 'mjs', 'yaml', 'yml']

const COUNTER_TEST = `import { expect, use } from 'chai'
import { createRuntime } from 'cheatvm'
import { matchers } from 'cheatvm/chai'

use(matchers)

describe('Counter', () => {
  it('remembers who added, and when', async () => {
    const { cheats, deploy, getSigner } = await createRuntime()
    const counter = await deploy('Counter')
    const bob = await getSigner(1)

    await cheats.warp(1_700_000_000n)
    await expect(counter.connect(bob).add(2n)).to.emit(counter, 'Added').withArgs(bob, 2n)
    expect(await counter.changedAt()).to.equal(1_700_000_000n)
  })
})
`

const CHAIN_TEST = `import { expect } from 'chai'
import { createRuntime } from 'cheatvm'

describe('the chain', () => {
  it('has cheatcodes', async () => {
    const { cheats } = await createRuntime()
    await cheats.warp(1_700_000_000n)
    expect(await cheats.getBlockTimestamp()).to.equal(1_700_000_000n)
  })
})
`

const SOLIDITY_TESTS = `import { describeSolidity } from 'cheatvm/mocha'

await describeSolidity()
`

const json = (value: object): string => `${JSON.stringify(value, undefined, 2)}\n`

function tsconfig(testFolder: string): string {
  return json({
    compilerOptions: {
      target: 'es2023',
      module: 'nodenext',
      types: ['node', 'mocha'],
      strict: true,
      noEmit: true,
      allowImportingTsExtensions: true,
      skipLibCheck: true,
    },
    include: ['cheatvm.config.*', testFolder],
  })
}

/** Returns the command that runs the tests. */
export async function addMocha(
  { root, test }: Config,
  manifest: Manifest,
  hasCounter: boolean,
): Promise<string> {
  const folder = relative(root, test).replaceAll(sep, '/') || '.'
  const present = existsSync(test) ? readdirSync(test, { recursive: true, encoding: 'utf8' }) : []
  // Unless there are tests among them, such scripts may be for `ffi`, and loading one would run it.
  const scripts = present.filter((name) => /(?<!\.(test|spec|d))\.[cm]?[jt]s$/.test(name))
  const isTest = (name: string): boolean =>
    !name.includes('node_modules') && /^\s*(describe|it)\(/m.test(readText(join(test, name)))
  const hasScripts = scripts.length > 0 && !scripts.some(isTest)
  const endings = ['ts', 'mts', 'js', 'mjs']

  // A file that awaits at its top level has to be an ES module.
  const ending = manifest.type === 'module' ? 'ts' : 'mts'
  const [name, sample] = hasCounter ? ['Counter', COUNTER_TEST] : ['chain', CHAIN_TEST]
  createFile(join(test, `${name}.test.${ending}`), sample)
  if (present.some((file) => file.endsWith('.t.sol'))) {
    createFile(join(test, `solidity.test.${ending}`), SOLIDITY_TESTS)
  }

  if (!createFile(join(root, 'tsconfig.json'), tsconfig(folder))) {
    printNote(`  It needs "module": "nodenext", the types of mocha, and "${folder}" in "include".`)
  }

  const rival = MOCHARC_ENDINGS.find((one) => existsSync(join(root, `.mocharc.${one}`)))
  const settings = json({
    'node-option': ['import=tsx'],
    ...(folder !== 'test' && { spec: folder }),
    extension: hasScripts ? endings.flatMap((one) => [`test.${one}`, `spec.${one}`]) : endings,
    ignore: ['**/*.d.ts', '**/node_modules/**'],
    recursive: true,
    timeout: 60_000,
    'fail-zero': true,
  })
  const isOurs = !manifest.mocha && createFile(join(root, `.mocharc.${rival ?? 'json'}`), settings)
  if (isOurs && hasScripts) printNote('  It runs only the files named *.test.* or *.spec.*.')
  const flags = ` --import=tsx --timeout 60000 "${folder}/**/*.test.${ending}"`
  const command = `mocha${isOurs ? '' : flags}`
  return (await completeManifest(root, manifest, command)) ? 'npm test' : `npx ${command}`
}
