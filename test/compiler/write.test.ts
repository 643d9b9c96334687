import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  symlinkSync,
} from 'node:fs'
import { expect } from 'chai'
import { writeAtomically } from '#compiler'
import { project } from './project.ts'

describe('writeAtomically', () => {
  it('writes through a link, also a dangling one, and keeps the mode', () => {
    const { path, root } = project({ old: 'before' })
    chmodSync(path('old'), 0o660)
    for (const target of ['old', 'new']) {
      symlinkSync(target, path(`to-${target}`))
      writeAtomically(path(`to-${target}`), 'after')
      expect(lstatSync(path(`to-${target}`)).isSymbolicLink()).to.equal(true)
      expect(readFileSync(path(target), 'utf8')).to.equal('after')
    }
    expect(lstatSync(path('old')).mode & 0o777).to.equal(0o660)
    expect(readdirSync(root)).to.have.length(4)
  })

  it('writes into a pipe', () => {
    const pipe = project().path('pipe')
    execFileSync('mkfifo', [pipe])
    const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK)
    writeAtomically(pipe, 'report')
    expect(readFileSync(reader, 'utf8')).to.equal('report')
    closeSync(reader)
    expect(lstatSync(pipe).isFIFO()).to.equal(true)
  })

  it('tries a rename again that fails as it does on Windows while the file is open', () => {
    const { path } = project({ report: 'before' })
    const module = new URL('../../packages/compiler/src/write.ts', import.meta.url)
    // The rename has to be replaced before the module is loaded.
    const script = `import fs from 'node:fs'
      const rename = fs.renameSync
      let refusals = 3
      fs.renameSync = (...args) => {
        if (refusals-- > 0) throw Object.assign(new Error('in use'), { code: 'EPERM' })
        rename(...args)
      }
      const { writeAtomically } = await import(${JSON.stringify(module)})
      writeAtomically(process.argv[1], 'after')
      console.log(refusals)`
    const flags = ['--import=tsx', '--input-type=module', '--eval', script, path('report')]
    expect(Number(execFileSync(process.execPath, flags))).to.equal(-1)
    expect(readFileSync(path('report'), 'utf8')).to.equal('after')
  })
})
