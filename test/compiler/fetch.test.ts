import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { expect } from 'chai'
import { fetchCompiler } from '../../packages/compiler/src/solc/fetch.ts'
import { project, withVariables } from './project.ts'

describe('fetching solc-js with the real npm', () => {
  const manifest = { name: 'solc', version: '0.8.1' }
  let server
  let origin
  before(async () => {
    const { root } = project({
      'package/package.json': JSON.stringify(manifest),
      'package/soljson.js': '// from the private registry',
    })
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: root })
    server = createServer(({ url, headers }, response) => {
      if (!url.startsWith('/private/') || headers.authorization !== 'Bearer test-token') {
        return response.writeHead(404).end()
      }
      if (url.endsWith('.tgz')) return response.end(tarball)
      const dist = { tarball: `http:${origin}/private/solc.tgz` }
      response.end(JSON.stringify({ name: 'solc', versions: { '0.8.1': { ...manifest, dist } } }))
    })
    await once(server.listen(0, '127.0.0.1'), 'listening')
    origin = `//127.0.0.1:${server.address().port}`
  })
  after(() => server.close())

  // The user's registry is ours too, so that no request leaves this machine if the test fails.
  withVariables(() => {
    const home = project({
      '.npmrc': `registry=http:${origin}/public/\nnoproxy=127.0.0.1\nupdate-notifier=false`,
    })
    const inherited = Object.keys(process.env).filter((name) => /^npm_config_/i.test(name))
    return {
      ...Object.fromEntries(inherited.map((name) => [name, ''])),
      HOME: home.root,
      XDG_CACHE_HOME: home.path('cache'),
    }
  })

  for (const folder of ['', 'contracts']) {
    it(`reads the .npmrc of the ${folder ? 'package around the project' : 'project'}`, async () => {
      const { path } = project({
        '.npmrc': `registry=http:${origin}/private/\n${origin}/private/:_authToken=test-token`,
        'package.json': '{}',
        'contracts/foundry.toml': '',
      })
      const before = readdirSync(path(folder))
      const file = await fetchCompiler('0.8.1', path(folder))
      expect(readFileSync(file, 'utf8')).to.equal('// from the private registry')
      expect(readdirSync(path(folder))).to.deep.equal(before)
    })
  }
})
