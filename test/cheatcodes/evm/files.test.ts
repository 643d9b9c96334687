import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { refusal, startVm, useFolder } from '../data/vm.ts'

const ACCOUNT = '0x00000000000000000000000000000000000000aa'

describe('loadAllocs and dumpState', () => {
  const folder = useFolder()
  const at = (path) => join(folder.path, path)
  beforeEach(() => mkdirSync(at('project')))

  /** Cheatcodes as a project's test gets them, with no `fs_permissions` unless some are given. */
  async function inProject(settings = {}) {
    const runningArtifact = { name: 'Test' }
    return (await startVm({ root: at('project'), runningArtifact, ...settings })).vm
  }

  async function load(text) {
    writeFileSync(at('project/allocs.json'), text)
    const vm = await inProject()
    return { vm, message: await refusal(vm('loadAllocs', 'allocs.json')) }
  }

  it("reach the project's folder without a permission, as in forge", async () => {
    const vm = await inProject()
    await vm('dumpState', 'state.json')
    await vm('loadAllocs', 'state.json')
    expect(existsSync(at('project/state.json'))).to.equal(true)
  })

  it('need a permission for any other place, also through a link', async () => {
    symlinkSync(folder.path, at('project/link'))
    const vm = await inProject()
    for (const path of ['../state.json', 'link/state.json']) {
      expect(await refusal(vm('dumpState', path))).to.contain('is not allowed')
      expect(await refusal(vm('loadAllocs', path))).to.contain('is not allowed')
    }
    expect(existsSync(at('state.json'))).to.equal(false)
    const allowed = await inProject({ filePermissions: [{ path: folder.path, access: 'write' }] })
    await allowed('dumpState', '../state.json')
    expect(existsSync(at('state.json'))).to.equal(true)
  })

  it('spare foundry.toml', async () => {
    const vm = await inProject()
    expect(await refusal(vm('dumpState', 'foundry.toml'))).to.contain('is not allowed')
  })

  it('reach no file outside a test of a project', async () => {
    const { vm } = await startVm({ root: at('project') })
    expect(await refusal(vm('dumpState', 'state.json'))).to.contain('is not allowed')
  })

  it('read a file with a byte-order mark and CRLF', async () => {
    const { vm } = await load(`\ufeff{\r\n"${ACCOUNT}": {"balance": 1, "nonce": "0x2"} \r\n}\r\n`)
    expect(await vm('getNonce(address)', ACCOUNT)).to.equal(2n)
  })

  it('name the fault in a malformed file, and load none of it', async () => {
    const faults = {
      '"balance": "ten"': 'expected a balance of up to 256 bits, found "ten"',
      '"nonce": 1': 'expected a balance of up to 256 bits, found null',
      '"balance": 0, "nonce": 18446744073709551616': 'expected a nonce of up to 64 bits',
      '"balance": 0, "code": "0x1"': 'expected code in hex, found "0x1"',
      '"balance": 0, "storage": {"slot": "0x1"}': 'expected up to 32 bytes of hex, found "slot"',
      '"balance": 0,': 'trailing comma',
    }
    for (const [fields, fault] of Object.entries(faults)) {
      const good = `"${ACCOUNT}": {"balance": 0, "nonce": 1}`
      const { vm, message } = await load(`{${good}, "0x${'b'.repeat(40)}": {${fields}}}`)
      expect(message).to.contain(`failed to parse json file: "allocs.json": ${fault}`)
      expect(await vm('getNonce(address)', ACCOUNT)).to.equal(0n)
    }
  })
})
