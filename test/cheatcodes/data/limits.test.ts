import { truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'chai'
import { refusal, startVm, useFolder, type Vm } from './vm.ts'

const MEBIBYTE = 1 << 20
const nested = (depth: number, core = '') => '['.repeat(depth) + core + ']'.repeat(depth)
const zeros = (count: number) => `[${'0,'.repeat(count - 1)}0]`

describe('the limits of the data cheatcodes', () => {
  const folder = useFolder()
  let vm: Vm
  const refuses = async (message: string, name: string, ...args: unknown[]) =>
    expect((await refusal(vm(name, ...args)))?.slice(-200)).to.contain(message)

  beforeEach(async () => {
    const filePermissions = [{ path: folder.path, access: 'read-write' }] as const
    ;({ vm } = await startVm({ root: folder.path, filePermissions, allowsFfi: true }))
  })

  it('takes JSON that nests 127 deep, and no deeper', async () => {
    expect(await vm('keyExistsJson', nested(127), '.')).to.equal(true)
    await refuses('recursion limit exceeded at line 1 column 128', 'parseJson', nested(128))
    await refuses('recursion limit exceeded', 'parseJson', '{"a":'.repeat(100_000))
  })

  it('takes TOML that nests 127 deep, and no deeper', async () => {
    expect(await vm('keyExistsToml', `a = ${nested(127)}`, '.a')).to.equal(true)
    for (const depth of [128, 20_000]) {
      await refuses('recursion limit exceeded', 'parseToml', `a = ${nested(depth)}`)
      await refuses('recursion limit exceeded', 'parseToml', `[${'a.'.repeat(depth)}a]`)
    }
  })

  it('refuses JSON past 64 MiB or two million values', async () => {
    await refuses('the limit of 64 MiB', 'parseJson', ' '.repeat(64 * MEBIBYTE + 1))
    expect(await vm('parseJsonUint', zeros(1_999_999), '[-1]')).to.equal(0n)
    await refuses('more than 2000000 values', 'parseJson', zeros(2_000_000))
  })

  it('refuses TOML past 64 MiB or two million values', async () => {
    await refuses('the limit of 64 MiB', 'parseToml', ' '.repeat(64 * MEBIBYTE + 1))
    await refuses('more than 2000000 values', 'parseToml', `a = ${zeros(2_000_000)}`)
  })

  it('takes a string of megabytes in either format', async () => {
    const text = 'x\\n'.repeat(MEBIBYTE)
    expect(await vm('parseJsonString', `"${text}"`, '.')).to.have.length(2 * MEBIBYTE)
    expect(await vm('parseTomlString', `a = "${text}"`, '.a')).to.have.length(2 * MEBIBYTE)
  })

  it('refuses a path that nests or visits too much', async () => {
    await refuses('nests more than 127 deep', 'parseJson', '{}', `[?${'('.repeat(10_000)}`)
    await refuses('visits more than', 'parseJson', nested(100), '..*'.repeat(8))
    await refuses('nests more than 127 deep', 'writeJson', '1', 'a.json', '.a'.repeat(10_000))
  })

  it('refuses a type description that nests or unfolds too much', async () => {
    const doubling = Array.from({ length: 40 }, (_, n) => `T${n}(T${n + 1} a,T${n + 1} b)`)
    for (const type of [`uint8${'[]'.repeat(10_000)}`, `${doubling.join('')}T40(bool a)`]) {
      await refuses('127 levels and 100000 members', 'parseJsonType', '[]', type)
    }
  })

  it('refuses a result past 128 MiB', async () => {
    const text = 'x'.repeat(3 * MEBIBYTE)
    await refuses('the limit of 128 MiB', 'replace', 'a'.repeat(1000), 'a', text)
    await refuses('the limit of 128 MiB', 'split', text, '')
    await refuses('the limit of 128 MiB', 'parseJson', nested(100, `"${text}"`), '..*')
  })

  it('refuses a number of millions of digits', async () => {
    const digits = '9'.repeat(4 * MEBIBYTE)
    await refuses('too large to fit', 'parseUint', `${digits} wei`)
    expect(await refusal(vm('parseJson', digits))).to.match(
      /^vm.parseJson: unsupported JSON number/,
    )
  })

  it('refuses a file past 128 MiB', async () => {
    writeFileSync(join(folder.path, 'large'), '')
    truncateSync(join(folder.path, 'large'), 128 * MEBIBYTE + 1)
    await refuses('the limit of 128 MiB', 'readFileBinary', 'large')
    await refuses('the limit of 128 MiB', 'readLine', 'large')
  })

  it('stops a program whose output passes 64 MiB', async () => {
    await refuses('the output of "yes" is larger than the limit of 64 MiB', 'ffi', ['yes'])
    await refuses('the limit of 64 MiB', 'tryFfi', ['sh', '-c', 'exec yes >&2'])
  })
})
