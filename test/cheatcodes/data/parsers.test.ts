import { expect } from 'chai'
import { AbiCoder, formatUnits } from 'ethers'
import fc from 'fast-check'
import { parse as parseTomlByLibrary } from 'smol-toml'
import { findStructs } from '#compiler'
import { parseJson } from '../../../packages/cheatcodes/src/families/data/documents/json-parser.ts'
import {
  formatJson,
  formatPrettyJson,
} from '../../../packages/cheatcodes/src/families/data/documents/json-value.ts'
import { formatToml } from '../../../packages/cheatcodes/src/families/data/documents/toml-format.ts'
import { parseToml } from '../../../packages/cheatcodes/src/families/data/documents/toml-parser.ts'
import { refusal, startVm, type Vm } from './vm.ts'

const RUNS = { seed: 1, numRuns: 300 }
const coder = AbiCoder.defaultAbiCoder()

/** Near misses of a grammar reach more of its parser than random characters do. */
const jumble = (tokens: string) =>
  fc.string({ unit: fc.constantFrom(...tokens.split(' '), ' ', '\n', 'é'), maxLength: 8 })

const text = fc.oneof(fc.string({ unit: 'binary' }), jumble(`" ' \\ """ ''' \t \r \0 a`))
const key = text.filter((key) => key !== '__proto__')
const { table } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.integer(), fc.boolean(), text),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('table'),
  ),
  table: fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
}))

describe('the parsers of the data cheatcodes', () => {
  let vm: Vm
  before(async () => {
    ;({ vm } = await startVm())
  })

  it('read and write JSON as JavaScript does', () => {
    const property = fc.property(fc.jsonValue({ stringUnit: 'binary' }), (value) => {
      const pretty = JSON.stringify(value, undefined, 2)
      expect(formatJson(parseJson(pretty))).to.equal(JSON.stringify(value))
      expect(formatPrettyJson(parseJson(JSON.stringify(value)))).to.equal(pretty)
    })
    fc.assert(property, RUNS)
  })

  it('accept the JSON that JavaScript accepts, and no other', async () => {
    const texts = jumble('{ } [ ] , : "a" " "a": 0 1 - . e + true nul \\ \\n \\u00e9 \t')
    const property = fc.asyncProperty(texts, async (json) => {
      if (await refusal(vm('keyExistsJson', json, '.'))) expect(() => JSON.parse(json)).to.throw()
      else expect(() => JSON.parse(json)).to.not.throw()
    })
    await fc.assert(property, { ...RUNS, numRuns: 3000 })
  })

  it('write TOML that reads back the same, here and in another parser', () => {
    const property = fc.property(table, (document) => {
      const toml = formatToml(parseJson(JSON.stringify(document)))
      expect(JSON.parse(formatJson(parseToml(toml)))).to.eql(document)
      expect(JSON.parse(JSON.stringify(parseTomlByLibrary(toml)))).to.eql(document)
    })
    fc.assert(property, RUNS)
  })

  it('accept the TOML that another parser accepts, and no other', async () => {
    const line = fc.oneof(
      fc.constantFrom(...'[a] [b] [a.b] [[a]] [[a.b]] a=1 b=1 a.b=1 b.c=1 a={} b=[{}]'.split(' ')),
      jumble(`[ ] { } , 1 0 _ .5 e c= " ' ''' \\ \\n # true`).map((value) => `c=${value}`),
    )
    const property = fc.asyncProperty(fc.array(line, { maxLength: 3 }), async (lines) => {
      const toml = lines.join('\n')
      const other = () => JSON.parse(JSON.stringify(parseTomlByLibrary(toml)))
      if (await refusal(vm('keyExistsToml', toml, '.'))) expect(other).to.throw()
      else expect(JSON.parse(formatJson(parseToml(toml)))).to.eql(other())
    })
    await fc.assert(property, { ...RUNS, numRuns: 2000 })
  })

  it('read TOML with CRLF and a byte-order mark as clean TOML', async () => {
    const clean = 'a = [ # one\n1] \n\n[b]\nc = 1\n'
    const saved = `\ufeff${clean.replaceAll('\n', '\r\n')}`
    expect(await vm('parseToml', saved)).to.equal(await vm('parseToml', clean))
  })

  it('find the value that a path was built for', async () => {
    const step = fc.oneof(fc.nat(3), fc.stringMatching(/^[\w-]{1,6}$/))
    const property = fc.asyncProperty(fc.array(step), fc.boolean(), async (steps, usesQuotes) => {
      const document = steps.reduceRight<unknown>(
        (inner, step) =>
          typeof step === 'number' ? [...Array(step).fill(0), inner] : { [step]: inner },
        7,
      )
      const path = steps.map((step) => {
        if (typeof step === 'number') return `[${step}]`
        return usesQuotes ? `['${step}']` : `.${step}`
      })
      expect(await vm('parseJsonUint', JSON.stringify(document), path.join(''))).to.equal(7n)
    })
    await fc.assert(property, RUNS)
  })

  it('read an integer in every notation', async () => {
    const integers = fc.bigInt(-(1n << 255n), (1n << 255n) - 1n)
    const property = fc.asyncProperty(integers, async (value) => {
      const [sign, size] = value < 0n ? ['-', -value] : ['', value]
      const notations = [
        `${size}`,
        `0x${size.toString(16)}`,
        `0o${size.toString(8)}`,
        `0b${size.toString(2)}`,
        `${formatUnits(size)} ether`,
      ]
      for (const digits of notations) expect(await vm('parseInt', sign + digits)).to.equal(value)
    })
    await fc.assert(property, RUNS)
  })

  it('encode guessed types as ethers does', async () => {
    const row = fc.record({ b: fc.array(fc.integer()), a: fc.stringMatching(/^[g-z é]*$/) })
    const property = fc.asyncProperty(fc.array(row), async (rows) => {
      const expected = coder.encode(['(string a, int256[] b)[]'], [rows])
      expect(await vm('parseJson', JSON.stringify(rows))).to.equal(expected)
    })
    await fc.assert(property, RUNS)
  })

  it('read back what serializeJsonType writes', async () => {
    const description = 'Order(int128 amount,Leg[] legs)Leg(bytes data,bool[2] flags)'
    const leg = fc.tuple(fc.uint8Array(), fc.tuple(fc.boolean(), fc.boolean()))
    const orders = fc.tuple(fc.bigInt(-(1n << 127n), (1n << 127n) - 1n), fc.array(leg))
    const property = fc.asyncProperty(orders, async (order) => {
      const data = coder.encode(['(int128,(bytes,bool[2])[])'], [order])
      const json = await vm('serializeJsonType', description, data)
      expect(await vm('parseJsonType', json, description)).to.equal(data)
    })
    await fc.assert(property, RUNS)
  })

  const document = '{"a":[{"b":1},{"b":"x"},[2]],"b":null}'
  const types = ['uint8', 'int8[]', 'string[]', '(bool,bytes)', 'bytes2[2]', 'address']
  const inputs: Record<string, fc.Arbitrary<[string, ...unknown[]]>> = {
    paths: jumble(`.a .b .. * [ ] 0 -1 : , ' " [?( @ $ ) )] == < && || 1.5`).map((path) => [
      'parseJson',
      document,
      path,
    ]),
    types: jumble('uint8 bool function ( ) , [ ] 0 2 A B A(B a) B( tuple').map((type) => [
      'parseJsonType',
      document,
      type,
    ]),
    values: fc
      .tuple(
        jumble(`[ ] ( ) , 0x 0b 1 2 f . e - 99999999999 ether true ' _`),
        fc.constantFrom(...types),
      )
      .map(([value, type]) => ['parseJsonType', JSON.stringify(value), type]),
    TOML: jumble(`a a= [a] [[a]] . { } [ ] , 1 1e999 " ' 07:32 1979-05-27 #`).map((toml) => [
      'parseToml',
      toml,
    ]),
    'artifact names': jumble('A .sol .json : 0 1 . - / \0').map((name) => ['getCode', name]),
  }
  for (const [kind, calls] of Object.entries(inputs)) {
    it(`revert for malformed ${kind}, and never crash`, async () => {
      const refusals = []
      for (const call of fc.sample(calls, { ...RUNS, numRuns: 1500 })) {
        refusals.push(await refusal(vm(...call)))
      }
      expect(refusals.filter(Boolean)).to.have.length.above(500)
    })
  }

  it('find structs, but not in comments or strings', () => {
    const source = `
      // struct Hidden { uint a; }
      struct Free { uint z; /* ; } */ Other.Type[2] a; }
      contract Pool is Base({ name: "struct Quoted { uint a; }" }) {
        function f() { if (true) {} }
        struct Key { mapping(address => uint) skipped; address payable owner; }
      }`
    expect(findStructs(source)).to.eql([
      ['Free', ['z', 'a'], ['uint', 'Other.Type[2]']],
      ['Pool.Key', ['owner'], ['addresspayable']],
    ])
  })
})
