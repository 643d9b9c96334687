import { expect } from 'chai'
import fc from 'fast-check'
import { stringify } from 'smol-toml'
import { applyInlineConfig, ProjectError, resolveRemappings } from '#compiler'
import { SETTINGS } from '../../packages/compiler/src/config/settings.ts'
import { outline } from '../../packages/compiler/src/sources/outline.ts'
import { project } from './project.ts'

const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 300 })
const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces)).map((all) => all.join(''))

/** The result, or undefined for a refusal. Any other error fails the test. */
function unlessRefused(action) {
  try {
    return action()
  } catch (error) {
    if (!(error instanceof ProjectError)) throw error
    return undefined
  }
}

describe('outline', () => {
  it('is blind to comments and line breaks between tokens, and to what strings hold', () => {
    const tokens = `pragma solidity ^0.8.0 ; import { A } from "a.sol" ; abstract contract B is A {
      string s = TEXT ; function testC ( ) public { } } import 'd.sol' ; library E { }`.split(/\s+/)
    const noise = textOf('import "x.sol";', 'contract X {', '}', '"', "'", '* ', '//', 'testX', 'é')
    const gap = fc.oneof(
      fc.constantFrom(' ', '\n', '\t'),
      noise.map((text) => ` //${text}\n`),
      noise.map((text) => ` /* ${text}\n*/ `),
    )
    const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length })
    check(gaps, noise, (between, text) => {
      const found = outline(
        tokens
          .map((one, at) => between[at] + (one === 'TEXT' ? JSON.stringify(text) : one))
          .join(''),
      )
      expect(found.pragmas).to.deep.equal(['^0.8.0'])
      expect(found.imports.map(({ path }) => path)).to.deep.equal(['a.sol', 'd.sol'])
      expect(found.contracts.map(({ name }) => name)).to.deep.equal(['B', 'E'])
      expect(found.testNames).to.deep.equal(['testC'])
    })
  })

  it('finds a leading import whatever follows it', () => {
    const words = `/* */ /// " ' \\ { } ; \n contract function pragma solidity import forge-config: é`
    check(textOf(...words.split(' '), ' '), (text) => {
      expect(outline(`import "a.sol";${text}`).imports[0].path).to.equal('a.sol')
    })
  })

  it('reads on after a literal of many megabytes', () => {
    const text = `bytes constant A = hex"${'00'.repeat(10_000_000)}"; import "a.sol";`
    expect(outline(text).imports).to.have.length(1)
  })
})

describe('.env', () => {
  const awkward = textOf('A', '=', ' ', '"', "'", '\\', '$', '{', '}', '#', '\n', 'é', 'export ')

  it('gives back any value that is quoted and escaped', () => {
    const { write, config } = project()
    check(awkward, (value) => {
      write({ '.env': `A="${value.replace(/["\\$]/g, '\\$&')}"\nB=1` })
      expect(config().dotenv).to.deep.equal({ A: value, B: '1' })
    })
  })

  it('keeps the lines before any text', () => {
    const { write, config } = project()
    check(awkward, (text) => {
      write({ '.env': `A=1\n${text}` })
      expect(config().dotenv.A).to.equal('1')
    })
  })
})

describe('settings', () => {
  const snakeCase = (name) => name.replace(/[A-Z]/g, '_$&').toLowerCase()
  const key = fc.oneof(
    fc.constantFrom(...Object.keys(SETTINGS).map(snakeCase)),
    fc.constantFrom(
      'fuzz',
      'runs',
      'path',
      'url',
      'endpoints',
      'extends',
      'constructor',
      'valueOf',
    ),
  )
  const scalar = fc.oneof(
    fc.boolean(),
    fc.constantFrom(0, 1, -1, 0.5, 2n ** 63n - 1n, new Date(0)),
    fc.constantFrom('', 'a', 'max', '0x1', 'paris', 'a=b', '[a]', 'constructor'),
  )
  const table = (item) => fc.dictionary(key, item, { maxKeys: 2, noNullPrototype: true })
  const value = fc.oneof(scalar, fc.array(fc.oneof(scalar, table(scalar))), table(scalar))

  it('of any shape are refused with a message, or survive an inline comment unchanged', () => {
    const { write, config } = project()
    const settings = [{ line: 1, text: 'default.isolate = true' }]
    const contract = { source: 'A.sol', inlineConfig: [{ settings }] }
    let accepted = 0
    check(table(value), (values) => {
      write({ 'foundry.toml': stringify({ profile: { default: values } }) })
      const loaded = unlessRefused(config)
      if (!loaded) return
      accepted++
      expect(applyInlineConfig(loaded, contract)).to.deep.equal({ ...loaded, isolate: true })
    })
    expect(accepted).to.be.within(30, 270)
  })

  it('from any variable are refused with its name, or read', () => {
    const { config } = project()
    check(key, textOf('1', 'a', '[', ']', ',', '"', 'true', ' '), (name, text) => {
      const variable = `FOUNDRY_${name.toUpperCase()}`
      try {
        config({ env: { [variable]: text } })
      } catch (error) {
        expect(error).to.be.instanceOf(ProjectError)
        expect(error.message).to.include(variable)
      }
    })
  })

  it('in remappings.txt are refused with a message, or each have a prefix', () => {
    const { write, config } = project()
    check(textOf('a', '/', '=', ':', '.', ' ', '\n', '.sol'), (text) => {
      write({ 'remappings.txt': `first/=x/\n${text}` })
      const remappings = unlessRefused(() => resolveRemappings(config()))
      if (!remappings) return
      expect(remappings[0]).to.deep.equal({ context: '', prefix: 'first/', target: 'x/' })
      for (const { prefix } of remappings) expect(prefix).to.match(/(\/|\.sol)$/)
    })
  })
})
