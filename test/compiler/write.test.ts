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
import { writeAtomically } from '../../packages/compiler/src/index.ts'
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
})
