import { cpSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect } from 'chai'
import { bundledCommand, start } from './cheatvm.ts'
import { fixture, shown } from './fixtures.ts'

describe("the launcher's code cache", () => {
  it('is written by the first run of each kind of test, and again only when it is damaged', async () => {
    const { root } = await fixture('everyday')
    const original = dirname(dirname(await bundledCommand()))
    const folder = mkdtempSync(`${original}-`)
    cpSync(original, folder, { recursive: true, filter: (path) => !path.endsWith('.cache') })
    const caches = () => readdirSync(folder).filter((name) => name.endsWith('.cache'))
    const run = (...args) =>
      start(process.execPath, [join(folder, 'bin/cheatvm.js'), ...args], { cwd: root }).ended

    await run('test', '--help')
    expect(caches()).to.deep.equal([])
    await run('test', '--mc', 'Standalone')
    const file = join(folder, caches()[0])
    const unitSize = statSync(file).size
    await run('test', '--mc', 'Counter')
    const { ino, size } = statSync(file)
    expect(size).to.be.above(unitSize)
    await run('test', '--mc', 'Standalone')
    expect([caches().length, statSync(file).ino]).to.deep.equal([1, ino])

    const damaged = readFileSync(file).fill(0, 4096, 200_000)
    writeFileSync(file, damaged)
    expect(shown(await run('test', '--mc', 'Standalone'), 'PASS')).to.deep.equal(['test_alone'])
    expect(readFileSync(file).equals(damaged)).to.equal(false)
  })
})
