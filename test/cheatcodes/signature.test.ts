import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect } from 'chai'
import { canonicalSignature } from '#cheatcodes'
import { SignatureParser } from '../../packages/cheatcodes/src/signature.ts'

const TYPES = [
  'enum Side { Buy, Sell }',
  `struct Order {
     Side side;
     (uint low, uint high) range;
   }`,
]

function read(text, types = TYPES) {
  const { name, inputs, outputs, mutability } = new SignatureParser(types).parse(text)
  return [canonicalSignature(name, inputs), mutability, canonicalSignature('', outputs)]
}

describe('signatures', () => {
  for (const [text, ...expected] of [
    ['f()', 'f()', undefined, '()'],
    ['f(uint a,int[2][] b) payable', 'f(uint256,int256[2][])', 'payable', '()'],
    ['f(Order[] orders) view returns (Side)', 'f((uint8,(uint256,uint256))[])', 'view', '(uint8)'],
    [
      'f((bool, (bytes1 a)[3])[] x, bool) returns ((int8, int8), bool)',
      'f((bool,(bytes1)[3])[],bool)',
      undefined,
      '((int8,int8),bool)',
    ],
    [
      'function f(\n  string calldata a,\n  bytes memory\n) external pure returns(bytes memory b)',
      'f(string,bytes)',
      'pure',
      '(bytes)',
    ],
  ]) {
    it(`reads ${JSON.stringify(text)}`, () => expect(read(text)).to.deep.equal(expected))
  }

  for (const [text, reason] of [
    ['price', 'write it as "name(uint256 amount) view returns (bool)"'],
    ['f() View', 'write it as'],
    ['f() returns bool', 'write it as'],
    ['f(Pair p)', '"Pair" is not a known type. Declare a struct or enum under `types`'],
    ['f(uint7)', '"uint7" is not a known type'],
    ['f(bool a b)', '"bool a b" is not a parameter'],
    ['f(bool,,bool)', '"" is not a parameter'],
    ['f(bool[0])', '"bool[0]" is not a parameter'],
    ['f((bool a)', '"(bool a" is not a parameter'],
    ['f(())', 'a struct, tuple or enum needs a member'],
    ['f((bool a, int a))', 'two members are named "a"'],
    [`f(bool${'[]'.repeat(33)})`, 'a type may have 32 levels and 10000 members at most'],
  ]) {
    it(`refuses ${text}`, () => {
      expect(() => read(text)).to.throw(TypeError, `cannot read the signature "${text}": ${reason}`)
    })
  }

  for (const [text, reason] of [
    ['Pair(bool a)', 'write it as "struct Pair { address a; address b; }"'],
    ['struct Node { Node[] children; }', '"Node" is not a known type'],
    ['struct Pair { bool; }', 'each member of a struct needs a name'],
    ['struct Side { bool a; }', 'there is already a type named "Side"'],
    ['enum Size { Very Large }', 'an enum is a list of at most 256 names'],
  ]) {
    it(`refuses the type ${text}`, () => {
      expect(() => read('f()', [...TYPES, text])).to.throw(
        TypeError,
        `cannot read the type "${text}": ${reason}`,
      )
    })
  }

  it('refuses structs that double at each level', () => {
    const types = Array.from({ length: 30 }, (_, n) => `struct S${n + 1} { S${n} a; S${n} b; }`)
    expect(() => read('f()', ['struct S0 { bool a; }', ...types])).to.throw('10000 members')
  })

  it('give handlers the types of their arguments and results', () => {
    const compiler = join(import.meta.dirname, '../../node_modules/typescript/bin/tsc')
    const project = join(import.meta.dirname, 'types')
    const { stdout, status } = spawnSync(process.execPath, [compiler, '-p', project])
    expect(stdout.toString()).to.equal('')
    expect(status).to.equal(0)
  })
})
