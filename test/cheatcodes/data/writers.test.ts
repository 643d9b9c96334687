import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { startVm, useFolder } from './vm.ts'

// forge loses these values, so they cannot be in the Solidity suites.
describe('writeToml', () => {
  const folder = useFolder()
  const start = () =>
    startVm({ root: folder.path, filePermissions: [{ path: folder.path, access: 'read-write' }] })

  it('keeps the dates, infinities and NaNs of a file in which it sets a key', async () => {
    const { vm } = await start()
    const text = 'a = 1979-05-27 07:32:00.500Z\nb = [07:32]\nc = -inf\nd = nan\ne = "1979-05-27"\n'
    writeFileSync(join(folder.path, 'a.toml'), text)
    await vm('writeToml', '1', 'a.toml', '.f')
    expect(readFileSync(join(folder.path, 'a.toml'), 'utf8')).to.equal(`${text}f = 1\n`)
  })

  it('keeps every digit of a large integer', async () => {
    const { vm } = await start()
    await vm('writeToml', `{"a":${10n ** 20n},"b":${10n ** 20n + 1n}}`, 'a.toml')
    const text = await vm('readFile', 'a.toml')
    expect(text).to.equal('a = 100000000000000000000.0\nb = "100000000000000000001"\n')
    expect(await vm('parseTomlUint', text, '.b')).to.equal(10n ** 20n + 1n)
  })
})
