import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'chai'
import { project } from '../compiler/project.ts'
import { bundled, MOCHA, node as nodeIn } from './bundled.ts'
import { root } from './hosts.ts'

const DECLARE = 'for (const [title, run] of Object.entries(cases)) it(title, run)\n'

const node = (files, ...args) => nodeIn(project(files).root, ...args)

function expectVerdicts(results, expected = (title) => title.split(':')[0]) {
  for (const [title, failure] of results) {
    if (title.startsWith('passes')) expect(failure, title).to.equal(undefined)
    else expect(failure, title).to.include(expected(title))
  }
}

describe('what a test leaves unfinished', () => {
  let IMPORT
  before(async () => {
    const folder = await bundled([join(root, 'loose-ends.ts')])
    IMPORT = `import { cases } from '${pathToFileURL(join(folder, 'loose-ends.mjs'))}'\n`
  })

  it('fails that test under mocha, and no other', () => {
    const { stdout, status } = node({ 'a.mjs': IMPORT + DECLARE }, MOCHA, '-R', 'json', 'a.mjs')
    const { tests, stats } = JSON.parse(stdout)
    expectVerdicts(tests.map(({ title, err }) => [title, err.message]))
    expect([status, stats.passes]).to.deep.equal([13, 3])
    expect(tests[0].err.stack).to.match(/^.*\n +at \S*no call followed expectRevert/)
  })

  it('fails it in a later file of a mocha worker, and when it takes a callback', () => {
    const file = `${IMPORT}it('a', (done) => void cases['no call followed prank']().then(done))`
    const files = { 'a.mjs': file, 'b.mjs': file, 'c.mjs': file }
    const { stdout, status } = node(files, MOCHA, '-p', '--jobs=2', '-R', 'json', '*.mjs')
    const messages = JSON.parse(stdout).failures.map(({ err }) => err.message)
    expect(messages.filter((text) => text.includes('no call followed prank'))).to.have.length(3)
    expect(status).to.equal(3)
  })

  it("fails a mocha worker's file when an `after` hook leaves it", () => {
    const file = `${IMPORT}it('a', () => {})\nafter(cases['no call followed prank'])`
    const files = { 'a.mjs': file, 'b.mjs': "it('b', () => {})" }
    const { stdout, status } = node(files, MOCHA, '-p', '--jobs=2', '*.mjs')
    expect(stdout).to.include('no call followed prank')
    expect(status).to.equal(1)
  })

  it('fails that test under node:test', () => {
    const reporter = `export default async function* (events) {
      for await (const { type, data } of events) {
        if (!/test:(pass|fail)/.test(type)) continue
        yield JSON.stringify([data.name, data.details.error?.cause?.message ?? []].flat()) + '\\n'
      }
    }`
    const test = `${IMPORT}import { describe, it } from 'node:test'\ndescribe('all', () => {${DECLARE}})`
    const files = { 'a.mjs': test, 'reporter.mjs': reporter }
    const { stdout, status } = node(files, '--test-reporter=./reporter.mjs', 'a.mjs')
    const results = stdout.trim().split('\n').map(JSON.parse)
    // node:test reports an unhandled rejection itself, in its own words, even if it is handled later.
    expectVerdicts(results.slice(0, 15), (title) =>
      title.split(':')[0].replace('missing await', ''),
    )
    expect(status).to.equal(1)
  })

  it('fails a plain script', () => {
    const titles = ['no call followed expectCall', 'missing await: runtime.send']
    const script = `${IMPORT}for (const title of ${JSON.stringify(titles)}.reverse()) await cases[title]()`
    const { stderr, stdout, status } = node({ 'a.mjs': script }, 'a.mjs')
    expect(stderr).to.include('no call followed expectCall').and.include('missing await')
    expect([status, stdout]).to.deep.equal([1, ''])
  })

  it("leaves a plain script's unhandled rejections to its own listener", () => {
    const script = `${IMPORT}process.on('unhandledRejection', (reason) => console.log(reason))
      await Object.entries(cases).find(([title]) => title.startsWith('passes'))[1]()
      Promise.reject('mine')`
    const { stderr, stdout, status } = node({ 'a.mjs': script }, 'a.mjs')
    expect([status, stdout, stderr]).to.deep.equal([0, 'mine\n', ''])
  })

  it('does not break an import that comes after the tests have started', () => {
    const script = `globalThis.afterEach = () => {
        console.log('refused')
        throw new Error("'afterEach' should only be used in 'describe' function")
      }
      await import('./b.mjs')`
    const { stdout, status } = node({ 'a.mjs': script, 'b.mjs': IMPORT }, 'a.mjs')
    expect([status, stdout]).to.deep.equal([0, 'refused\n'])
  })

  it('fails the run when it comes after the last test of mocha', () => {
    const file = `${IMPORT}it('a', () => {})\nafter(() => void setTimeout(cases['missing await: our signer'], 50))`
    const { stderr, status } = node({ 'a.mjs': file }, MOCHA, 'a.mjs')
    expect(stderr).to.include('missing await').and.include('execution reverted')
    expect(status).to.equal(1)
  })
})
