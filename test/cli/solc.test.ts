import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, readdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { mock } from 'node:test'
import { expect } from 'chai'
import { CompileProgress } from '../../packages/cli/src/compile-progress.ts'
import { PLATFORM } from '../../packages/compiler/src/solc/native.ts'
import { fakeSolc, machine, project } from '../compiler/project.ts'
import { cheatvm } from './cheatvm.ts'

describe('cheatvm solc install', () => {
  const fileOf = (version) => `solc-${PLATFORM.name}-v${version}+commit.00000000`
  const sha256 = (text) => `0x${createHash('sha256').update(text).digest('hex')}`
  const served = {
    '0.8.31': fakeSolc('0.8.31'),
    '0.8.32': fakeSolc('0.8.32'),
    '0.8.33': '#!/bin/sh\ntouch "$HOME/ran"',
    '0.8.34': '#!/bin/sh\nexit 127',
    '0.8.35': fakeSolc('0.8.35'),
    '0.8.36': fakeSolc('0.8.36'),
  }
  const checksums = { '0.8.33': sha256('what was published'), '0.8.35': '' }
  const list = {
    builds: [
      { version: '0.8.31', prerelease: 'pre.1', path: fileOf('0.8.31-pre.1'), sha256: sha256('') },
      ...Object.entries(served).map(([version, content]) => ({
        version,
        path: fileOf(version),
        sha256: checksums[version] ?? sha256(content),
      })),
    ],
    releases: Object.fromEntries(Object.keys(served).map((version) => [version, fileOf(version)])),
  }

  let server
  let origin
  let requests
  let home
  before(async () => {
    server = createServer(({ url, headers }, response) => {
      requests.push(url)
      const [, folder, platform, name] = url.split('/')
      if (folder === 'page') return response.end('<html>')
      if (folder === 'moved')
        return response.writeHead(302, { location: `/builds/${platform}/${name}` }).end()
      if (folder === 'private' && headers.authorization !== `Basic ${btoa('me:p@ss-word')}`) {
        return response.writeHead(401).end()
      }
      if (platform !== PLATFORM.name) return response.writeHead(404).end()
      if (name === 'list.json') return response.end(JSON.stringify(list))
      if (name === fileOf('0.8.36')) {
        return response
          .writeHead(200, { 'content-length': 999 })
          .write('#!', () => response.destroy())
      }
      response.end(served[Object.keys(served).find((version) => fileOf(version) === name)])
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    origin = `127.0.0.1:${server.address().port}`
  })
  after(() => server.close())
  beforeEach(() => {
    requests = []
    home = machine()
  })

  // The variable is always set, so that no request leaves this machine if a test fails.
  const run = (cwd, ...args) =>
    cheatvm(args, {
      cwd,
      env: { ...home.variables, CHEATVM_SOLC_MIRROR: `http://${origin}/builds`, no_proxy: '*' },
    })
  const install = (...args) => run(home.root, 'solc', 'install', ...args)
  const stored = (version) => home.path(`cache/cheatvm/solc/${version}`)

  it("gets the project's versions once, and builds then use them without the mirror", async () => {
    const { root, json } = project({
      'foundry.toml': '[profile.default]\noffline = true',
      'src/A.sol': 'pragma solidity 0.8.31; contract A {}',
      'script/B.sol': 'pragma solidity >=0.8.32 <0.8.33; contract B {}',
    })
    const first = await run(root, 'solc', 'install')
    expect(first.code, first.stderr).to.equal(0)
    for (const version of ['0.8.31', '0.8.32']) {
      expect(first.stderr).to.include(`Installed solc ${version} at ${stored(version)}/solc\n`)
      expect(readdirSync(stored(version))).to.deep.equal(['solc'])
    }
    requests = []
    expect((await install('v0.8.31')).stderr).to.match(
      /^solc 0\.8\.31 is already installed at .*\n$/,
    )
    expect((await run(root, 'build')).code).to.equal(0)
    expect(json('out/B.sol/B.json').metadata.version).to.equal('0.8.32')
    expect(requests).to.deep.equal([])
  })

  it('replaces a damaged copy, through a redirect', async () => {
    home.write({ 'cache/cheatvm/solc/0.8.31/solc': '' })
    const { stderr } = await install('0.8.31', '--mirror', `http://${origin}/moved/`)
    expect(stderr).to.include('Installed solc 0.8.31')
    expect(requests[0]).to.equal(`/moved/${PLATFORM.name}/list.json`)
  })

  it("logs in to a mirror, and never shows the URL's secrets", async () => {
    const [wrong, right] = ['wrong-word', 'p%40ss-word'].map(
      (word) => `http://me:${word}@${origin}/private`,
    )
    const refused = await install('0.8.31', '--mirror', wrong)
    expect(refused.stderr)
      .to.include(`from ${origin}: HTTP 401.`)
      .and.not.match(/-word|private/)
    expect((await install('0.8.31', '--mirror', right)).code).to.equal(0)
  })

  for (const [fault, version, message, folder] of [
    ['a build with another checksum', '0.8.33', /has the SHA-256 \w{64}, and not the published/],
    ['a build that does not run', '0.8.34', /does not run on this machine/],
    ['a build without a checksum', '0.8.35', /lacks a file name or a SHA-256/],
    ['a download that breaks off', '0.8.36', /Cannot download .*0\.8\.36.*--mirror/],
    ['an unknown version', '0.8.99', /has no solc 0\.8\.99 for/],
    ['a version without a build for this machine', '0.4.1', /There is no solc 0\.4\.1 to install/],
    ['a mirror that is none', '0.8.31', /is not a list of solc builds/, 'page'],
  ]) {
    it(`installs nothing for ${fault}`, async () => {
      const { code, stderr } = await install(
        version,
        '--mirror',
        `http://${origin}/${folder ?? 'builds'}`,
      )
      expect(stderr).to.match(message)
      expect(code).to.equal(1)
      expect(existsSync(stored(version)) ? readdirSync(stored(version)) : []).to.deep.equal([])
      expect(existsSync(home.path('ran'))).to.equal(false)
    })
  }

  it('refuses what is no version or no URL, and asks for a version outside a project', async () => {
    expect((await install('../0.8.31')).code).to.equal(2)
    expect((await install('0.8.31', '--mirror', 'file:///builds')).code).to.equal(2)
    expect((await install()).stderr).to.include('has no Solidity sources. Name a version')
    expect(requests).to.deep.equal([])
  })
})

describe('the note after a build', () => {
  afterEach(() => mock.restoreAll())

  function noteAfter(seconds, installable) {
    let now = 0
    mock.method(performance, 'now', () => now)
    const write = mock.method(process.stderr, 'write', () => true)
    const { onProgress, onCompiled } = new CompileProgress()
    onProgress({ kind: 'compiling', versions: ['0.8.26', '0.7.6'], installable, files: 1, done: 0 })
    now = seconds * 1000
    onCompiled([])
    const last = write.mock.calls.at(-1).arguments[0]
    mock.restoreAll()
    return last
  }

  it('names the command only if solc-js took long', () => {
    expect(noteAfter(11, ['0.8.26'])).to.match(
      /^A native solc .* npx cheatvm solc install 0\.8\.26\n$/,
    )
    expect(noteAfter(9, ['0.8.26'])).to.equal('Compiled in 9.00s\n')
    expect(noteAfter(11, [])).to.equal('Compiled in 11.00s\n')
  })
})
