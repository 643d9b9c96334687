import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import fc from 'fast-check'
import { refusal, startVm, useFolder, type Vm } from './vm.ts'

describe('fs_permissions', () => {
  const folder = useFolder()
  const at = (path: string) => join(folder.path, path)
  const link = (path: string, target: string) => symlinkSync(target, at(path))
  const denied = /is not allowed to be accessed/
  let vm: Vm

  beforeEach(async () => {
    mkdirSync(at('project/open/kept'), { recursive: true })
    mkdirSync(at('outside/inner'), { recursive: true })
    writeFileSync(at('outside/secret'), 'secret')
    writeFileSync(at('project/foundry.toml'), '')
    const filePermissions = [
      { path: at('project'), access: 'read-write' },
      { path: at('project/open/kept'), access: 'read' },
    ] as const
    ;({ vm } = await startVm({ root: at('project'), filePermissions }))
  })

  it('allows nothing by default', async () => {
    const { vm } = await startVm({ root: at('project') })
    expect(await refusal(vm('exists', 'open'))).to.match(denied)
    expect(await refusal(vm('writeFile', 'a', ''))).to.match(denied)
  })

  it('refuses a new file behind a linked folder', async () => {
    link('project/door', '../outside')
    expect(await refusal(vm('writeFile', 'door/new', ''))).to.match(denied)
    expect(await refusal(vm('createDir', 'door/a/b', true))).to.match(denied)
    expect(readdirSync(at('outside'))).to.have.members(['inner', 'secret'])
  })

  for (const length of [1, 50, 65, 66]) {
    it(`writes nothing through a chain of ${length} links that leads outside`, async () => {
      for (let index = 1; index <= length; index++) {
        link(`project/${index}`, index === length ? '../outside/new' : String(index + 1))
      }
      expect(await refusal(vm('writeFile', '1', ''))).to.match(/not allowed|Too many levels/)
      expect(existsSync(at('outside/new'))).to.equal(false)
    })
  }

  it('takes `..` after a link from where the link leads', async () => {
    link('project/door', '../outside/inner')
    expect(await refusal(vm('readFile', 'door/../secret'))).to.match(denied)
  })

  it('lists nothing behind a link that leads outside', async () => {
    link('project/open/door', '../../outside')
    const entries = (await vm('readDir', 'open', 5, true)) as {
      path: string
      errorMessage: string
    }[]
    expect(entries.map(({ path }) => path)).to.eql([
      at('project/open/door'),
      at('project/open/kept'),
    ])
    expect(entries[0]?.errorMessage).to.match(denied)
  })

  it('removes a link with its folder, and spares its target', async () => {
    await vm('createDir', 'box', false)
    link('project/box/door', '../../outside')
    await vm('removeDir', 'box', true)
    expect(existsSync(at('project/box'))).to.equal(false)
    expect(existsSync(at('outside/secret'))).to.equal(true)
  })

  it('removes no folder that holds a protected path', async () => {
    expect(await refusal(vm('removeDir', 'open', true))).to.match(denied)
    expect(await refusal(vm('removeDir', '.', true))).to.contain('`foundry.toml` is not allowed')
  })

  it('guards foundry.toml under other names', async () => {
    link('project/alias', 'foundry.toml')
    for (const path of ['alias', 'Foundry.TOML', 'absent/../foundry.toml']) {
      expect(await refusal(vm('writeFile', path, 'ffi = true'))).to.contain('`foundry.toml` is not')
    }
  })

  it('works in a project that is reached through a link', async () => {
    link('linked', 'project')
    const filePermissions = [{ path: at('linked/later'), access: 'read-write' }] as const
    const { vm } = await startVm({ root: at('linked'), filePermissions })
    await vm('createDir', 'later', false)
    await vm('writeFile', 'later/a', 'text')
    expect(readFileSync(at('project/later/a'), 'utf8')).to.equal('text')
  })

  it('lets no path read or change what is outside', async () => {
    link('project/door', '../outside/inner')
    link('project/open/up', '..')
    link('project/broken', 'door/../new')
    link('project/loop', 'loop')
    const names = [
      '..',
      '.',
      '',
      'door',
      'open',
      'up',
      'broken',
      'loop',
      'new',
      'outside',
      'secret',
    ]
    const paths = fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 5 })
    const property = fc.asyncProperty(paths, async (parts) => {
      const path = `./${parts.join('/')}`
      expect(await vm('readFile', path).catch(() => '')).to.not.equal('secret')
      await refusal(vm('writeLine', path, 'changed'))
      await refusal(vm('createDir', path, true))
      expect(readdirSync(folder.path)).to.have.members(['outside', 'project'])
      expect(readdirSync(at('outside'), { recursive: true })).to.have.members(['inner', 'secret'])
      expect(readFileSync(at('outside/secret'), 'utf8')).to.equal('secret')
    })
    await fc.assert(property, { seed: 1, numRuns: 400 })
  })
})

describe('ffi', () => {
  const folder = useFolder()

  it('runs nothing unless it is enabled', async () => {
    const { vm } = await startVm({ root: folder.path })
    for (const name of ['ffi', 'tryFfi']) {
      expect(await refusal(vm(name, ['touch', 'ran']))).to.equal(
        `vm.${name}: FFI is disabled; add the \`--ffi\` flag to allow tests to call external commands`,
      )
    }
    expect(readdirSync(folder.path)).to.eql([])
  })
})
