import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { expect } from 'chai'
import { project } from './project.ts'

const require = createRequire(import.meta.url)
const { version } = require('solc/package.json')

/** Counts the calls that enter solc from the JavaScript trampolines, or fill the table's copy. */
const COUNTER = `
  const { get } = WebAssembly.Table.prototype
  const slots = []
  WebAssembly.Table.prototype.get = function (slot) { slots.push(slot); return get.call(this, slot) }
  process.on('exit', () => console.error(slots.length - new Set(slots).size))`

const inputFor = (content) =>
  JSON.stringify({
    language: 'Solidity',
    sources: { 'A.sol': { content } },
    settings: { optimizer: { enabled: true }, outputSelection: { '*': { '*': ['evm.bytecode'] } } },
  })

describe('the solc-js driver', () => {
  const run = (input, expectedVersion = version) => {
    const counter = project({ 'counter.cjs': COUNTER }).path('counter.cjs')
    const driver = [require.resolve('#solc-js'), require.resolve('solc/soljson.js')]
    const options = { input, encoding: 'utf8' }
    return spawnSync(process.execPath, ['-r', counter, ...driver, expectedVersion], options)
  }

  for (const [kind, content, expected] of [
    ['bytecode', 'contract A { uint x; function f(uint a) public { x = a * 3; } }', /"object":"60/],
    ['an error that solc throws and catches', 'contract A { uint x = ; }', /ParserError/],
  ]) {
    it(`gives ${kind} as stock solc-js does, without leaving WebAssembly for each call`, () => {
      const { stdout, stderr } = run(inputFor(content))
      expect(stdout).to.match(expected)
      expect(JSON.parse(stdout)).to.deep.equal(
        JSON.parse(require('solc').compile(inputFor(content))),
      )
      expect(Number(stderr)).to.be.below(100)
    })
  }

  it('refuses a package that holds another version than it claims', () => {
    const { status, stderr } = run('', '0.8.1')
    expect(status).to.equal(1)
    expect(stderr).to.include(`is solc ${version}`).and.include('not 0.8.1')
  })
})
