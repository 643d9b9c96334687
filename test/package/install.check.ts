// Follows the manual outside the checkout, as a user does. It needs the npm registry, so it is not a
// part of `npm test`: run `npm run test:package`. The git install gets the last commit.
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'chai'
import { REPOSITORY, start } from '../cli/cheatvm.ts'
import { scratch, shown } from '../cli/fixtures.ts'

const read = (file) => readFileSync(join(REPOSITORY, file), 'utf8')
const manifest = JSON.parse(read('package.json'))
const versions = { ...manifest.dependencies, ...manifest.devDependencies }
const EXAMPLES_NEED = 'mocha chai tsx ethers viem @ethereumjs/vm @ethereumjs/tx @ethereumjs/util'
const QUICK_NPM = { npm_config_audit: 'false', npm_config_prefer_offline: 'true' }

async function sh(cwd, script) {
  const result = await start('sh', ['-ec', script], { cwd, env: QUICK_NPM }).ended
  expect(result.code, `${script}\n${result.stdout}${result.stderr}`).to.equal(0)
  return result
}

/** What one section of a page says to save, by file name, and what it says to run. */
function section(page, heading) {
  const text = read(page).split(`\n## ${heading}\n`)[1].split('\n## ')[0]
  const files = text.matchAll(/[Ss]ave this as\s`(.*?)`.*?^```\w+\n(.*?)^```/gms)
  return {
    files: Object.fromEntries([...files].map(([, name, content]) => [name, content])),
    // `sh -e` would go on after a failure on the left of `&&`.
    commands: /^```sh\n(.*?)^```/ms.exec(text)?.[1].replaceAll(' && ', '\n'),
  }
}

/** A test that starts with its suite. These mostly wait for npm, so they run side by side. */
function meanwhile(title, test) {
  let running
  before(() => {
    running = test()
    running.catch(() => {})
  })
  it(title, () => running)
}

describe('the package', function () {
  this.timeout(900_000)
  const { root: tarballs } = scratch()
  const follow = (project, { files, commands }) => {
    project.write(files)
    return sh(project.root, commands.replaceAll('path/to/', `'${tarballs}'/`))
  }
  const tarball = `'${tarballs}/cheatvm-${manifest.version}.tgz'`
  before(() => sh(REPOSITORY, `npm pack --pack-destination '${tarballs}'`))

  meanwhile('satisfies publint', () => sh(REPOSITORY, `npx --no -- publint --strict ${tarball}`))

  meanwhile('makes a new project, in which the README and the manual hold', async () => {
    const parent = scratch({ 'clone/.keep': '' })
    const root = parent.path('counter')
    const write = (files) =>
      parent.write(
        Object.fromEntries(Object.entries(files).map(([n, text]) => [`counter/${n}`, text])),
      )

    // The README's test and the Solidity tests run, with clean types.
    symlinkSync(join(REPOSITORY, 'dist'), parent.path('clone/dist'))
    const { commands } = section('docs/getting-started.md', 'A new project')
    expect((await sh(parent.path('clone'), commands)).stdout).to.include('3 passing')
    const [, sample] = /^```ts\n(.*?)^```/ms.exec(read('README.md'))
    expect(parent.read('counter/test/Counter.test.ts')).to.equal(sample)

    // The CLI runs on both engines, and with workers.
    write(section('docs/getting-started.md', 'A Solidity test').files)
    expect((await sh(root, 'npx cheatvm --version')).stdout.trim()).to.equal(manifest.version)
    for (const flags of ['--engine reference --fuzz-runs 5', '-j 2 --fuzz-runs 100000']) {
      const passed = shown(await sh(root, `npx cheatvm test ${flags}`), 'PASS')
      expect(passed).to.deep.equal(['testFuzz_adds', 'test_remembersTheTime', 'test_warp'])
    }

    // The misuses of docs/types.md are refused, also under TypeScript 5.
    write({
      'src/Vault.sol': read('examples/src/Vault.sol'),
      'test/misuse.ts': /^```ts\n(.*?)^```/ms.exec(read('docs/types.md'))[1],
    })
    await sh(root, 'npm run typecheck\nnpm install --save-dev typescript@5\nnpx tsc')
  })

  meanwhile(
    'takes an extension from a package of its own, when it is installed from git',
    async () => {
      const extension = scratch()
      const { files, commands } = section('docs/publishing.md', 'The package')
      // The declarations of each example that needs only cheatvm must build too.
      for (const name of readdirSync(join(REPOSITORY, 'examples/extensions'))) {
        const text = read(`examples/extensions/${name}`)
        if (!/from '(?!cheatvm')/.test(text)) files[`src/${name}`] = text
      }
      await follow(extension, { files, commands: `${commands}cp *.tgz path/to/` })

      const project = scratch({ 'foundry.toml': '', 'package.json': '{ "type": "commonjs" }' })
      await sh(project.root, `npm install --save-dev 'git+${pathToFileURL(REPOSITORY)}'`)
      await follow(project, section('docs/getting-started.md', 'An existing project'))
      const result = await follow(project, section('docs/publishing.md', 'A project that uses it'))
      expect(shown(result, 'PASS')).to.deep.equal(['test_needsASide', 'test_rolls'])
      expect(result.stdout).to.include('2 passing')
    },
  )

  meanwhile('runs the examples', async () => {
    const { root } = scratch({ 'package.json': '{ "private": true, "type": "module" }' })
    const others = EXAMPLES_NEED.split(' ').map((name) => `'${name}@${versions[name]}'`)
    await sh(root, `npm install ${tarball} ${others.join(' ')}`)
    const filter = (path) => !/examples[\\/].*\b(cache|out)$/.test(path)
    cpSync(join(REPOSITORY, 'examples'), root, { recursive: true, filter })
    await sh(root, 'npx cheatvm generate --check\nnpx cheatvm test\nnpx mocha')
  })
})
