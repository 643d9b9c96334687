// Installs cheatvm outside the checkout, as a user does. It needs the npm registry, so it is not a
// part of `npm test`: run `npm run test:package`. The git install gets the last commit.
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'chai'
import { REPOSITORY, start } from '../cli/cheatvm.ts'
import { scratch, shown } from '../cli/fixtures.ts'

const manifest = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'))
const versions = { ...manifest.dependencies, ...manifest.devDependencies }
const TOOLS = ['mocha', 'chai', 'tsx', 'typescript', '@types/node', '@types/mocha', '@types/chai']
const EXAMPLE_LIBRARIES = ['ethers', 'viem', '@ethereumjs/vm', '@ethereumjs/tx', '@ethereumjs/util']

const USERS_TEST = `import { expect, use } from 'chai'
import { createRuntime } from 'cheatvm'
import { matchers } from 'cheatvm/chai'
import { describeSolidity } from 'cheatvm/mocha'

use(matchers)

it('warps', async () => {
  const { cheats } = await createRuntime()
  await cheats.warp(7n)
  expect(await cheats.getBlockTimestamp()).to.equal(7n)
})

// @ts-expect-error the types know the engines
export const misuse = () => describeSolidity({ engine: 'steam' })

await describeSolidity()
`

async function run(cwd, program, ...args) {
  const result = await start(program, args, { cwd }).ended
  expect(result.code, `${program} ${args.join(' ')}\n${result.stdout}${result.stderr}`).to.equal(0)
  return result
}

async function install(source, packages) {
  const project = scratch({ 'package.json': '{ "private": true, "type": "module" }' })
  const others = packages.map((name) => `${name}@${versions[name]}`)
  await run(project.root, 'npm', 'install', '--no-audit', '--prefer-offline', source, ...others)
  const npx = (...args) => run(project.root, 'npx', '--no', '--', ...args)
  return { ...project, npx }
}

describe('the package', function () {
  this.timeout(900_000)
  let tarball
  before(async () => {
    const { root } = scratch()
    await run(REPOSITORY, 'npm', 'pack', '--pack-destination', root)
    tarball = join(root, readdirSync(root)[0])
  })

  it('satisfies publint', () =>
    run(REPOSITORY, 'npx', '--no', '--', 'publint', '--strict', tarball))

  for (const [origin, source] of Object.entries({
    'a tarball': () => tarball,
    'a git URL': () => `git+${pathToFileURL(REPOSITORY)}`,
  })) {
    describe(`installed from ${origin}`, () => {
      let project
      before(async () => {
        project = await install(source(), TOOLS)
        await project.npx('cheatvm', 'init')
        project.write({ 'test/users.test.ts': USERS_TEST })
      })

      it('runs the CLI on both engines, and with workers', async () => {
        expect((await project.npx('cheatvm', '--version')).stdout.trim()).to.equal(manifest.version)
        for (const flags of ['--engine reference --fuzz-runs 5', '-j 2 --fuzz-runs 100000']) {
          const result = await project.npx('cheatvm', 'test', ...flags.split(' '))
          expect(shown(result, 'PASS')).to.deep.equal(['testFuzz_adds', 'test_remembersTheTime'])
        }
      })

      it('runs the library and the mocha entry', async () => {
        const flags = ['--import=tsx', '--timeout', '60000']
        const { stdout } = await project.npx('mocha', ...flags, 'test/users.test.ts')
        expect(stdout).to.include('3 passing')
      })

      it('has types', () => {
        const flags = '--noEmit --strict --skipLibCheck --module nodenext --types node,mocha'
        return project.npx('tsc', ...flags.split(' '), 'cheatvm.config.ts', 'test/users.test.ts')
      })
    })
  }

  it('runs the examples', async () => {
    const project = await install(tarball, [...TOOLS, ...EXAMPLE_LIBRARIES])
    const filter = (path) => !/examples[\\/](cache|out)$/.test(path)
    cpSync(join(REPOSITORY, 'examples'), project.root, { recursive: true, filter })
    await project.npx('cheatvm', 'generate', '--check')
    await project.npx('cheatvm', 'test')
    await project.npx('mocha')
  })
})
