import { expect as plain } from 'chai'
import chaiAsPromised from 'chai-as-promised'
import { AbiCoder, Contract, Typed, VoidSigner, ZeroAddress } from 'ethers'
import { rejection } from '../runtime/hosts.ts'
import { ownChai } from '../runtime/own-chai.ts'

const ANN = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266'
const lower = ANN.toLowerCase()
const ann = new VoidSigner(ANN)
const nobody = new VoidSigner(ZeroAddress)
const contract = new Contract(lower, [
  { type: 'function', name: 'address', inputs: [], stateMutability: 'view' },
])
const coder = AbiCoder.defaultAbiCoder()
const decoded = (type, value) => coder.decode([type], coder.encode([type], [value]))[0]
const pair = decoded('uint256[]', [1, 2])
const order = decoded('(address buyer, uint256 amount, string note)', [ANN, 5, 'hi'])
const orders = decoded('(address buyer, uint256 amount)[]', [[ANN, 5]])
const promise = Promise.resolve(1n)
const ETHER = 10n ** 18n

function cycle(amount) {
  const value = { amount }
  return Object.assign(value, { self: value })
}

// A row is a subject, the path of an assertion, and its arguments.
const HOLDING = [
  [100n, 'equal', 100],
  [100, 'eq', 100n],
  [-100n, 'equals', '-100'],
  ['0x64', 'equal', 100n],
  [100n, 'equal', Typed.uint8(100)],
  [ANN, 'equal', ann],
  [contract, 'equal', ANN],
  [contract, 'equal', ann],
  ['0xAB', 'equal', Uint8Array.of(0xab)],
  [pair, 'deep.equal', [1, '2']],
  [[1, 2], 'eql', pair],
  [order, 'eql', [ann, 5, 'hi']],
  [order, 'eql', { note: 'hi', buyer: ann, amount: 5 }],
  [{ note: 'hi', buyer: ann, amount: 5 }, 'eql', order],
  [{ all: orders }, 'eql', { all: [{ buyer: contract, amount: '5' }] }],
  [new Map([[1n, [2n]]]), 'eql', new Map([[1, [2]]])],
  [new Set([1n, 2n]), 'eql', new Set([2, 1])],
  [cycle(1n), 'eql', cycle(1n)],
  [pair, 'include', 2],
  [order, 'include', 'hi'],
  [order, 'contain', ann],
  [order, 'include', { amount: 5 }],
  [orders, 'deep.include', { buyer: ann, amount: 5 }],
  [{ amount: 5n }, 'include', { amount: 5 }],
  [new Set([5n]), 'include', '5'],
  [new Map([['a', 5n]]), 'include', 5],
  [`from ${lower}`, 'include', ann],
  [pair, 'members', [2, 1]],
  [[1n, 1], 'members', ['1', 1]],
  [pair, 'ordered.members', [1, 2]],
  [orders, 'include.deep.members', [[ann, 5]]],
  [2n, 'oneOf', [undefined, 1, 2]],
  [ANN, 'oneOf', [nobody, ann]],
  [pair, 'deep.oneOf', [[1, 2]]],
  [pair, 'contain.oneOf', [7, 2]],
  [new Map([[ANN, 1]]), 'keys', ann],
  [new Set([1n, 2n]), 'keys', [1, 2]],
  [{ amount: 5n }, 'property', 'amount', 5],
  [order, 'property', 'amount'],
  [order, 'property', 'buyer', ann],
  [{ args: order }, 'nested.property', 'args.amount', '5'],
  [{ pair }, 'deep.own.property', 'pair', [1, 2]],
  [5n, 'above', 4],
  [5n, 'lt', '6'],
  [5, 'gte', 5n],
  [5n, 'most', 5],
  [5n, 'within', 5, '6'],
  [5n, 'closeTo', 4, 1],
  [pair, 'lengthOf', 2n],
  [pair, 'lengthOf.above', 1n],
]

const NOT_HOLDING = [
  [100n, 'equal', '101'],
  [100n, 'equal', null],
  [ANN, 'equal', nobody],
  [ANN, 'equal', ZeroAddress],
  [pair, 'eql', [1, 3]],
  [pair, 'eql', [1]],
  [order, 'eql', { note: 'hi', buyer: ann, amount: 6 }],
  [{ note: 'hi', buyer: ann, amount: 6 }, 'eql', order],
  [new Set([1n, 2n]), 'eql', new Set([1, '1', 2])],
  [order, 'include', 'ho'],
  [order, 'include', { amount: 6 }],
  [pair, 'members', [1, 1]],
  [pair, 'ordered.members', [2, 1]],
  [3n, 'oneOf', [1, 2]],
  [order, 'property', 'amount', 6],
  [5n, 'above', 5],
  [5n, 'below', 5],
  [5n, 'least', 6],
  [5n, 'within', 6, 7],
  [2n * ETHER + 1n, 'closeTo', ETHER, ETHER],
  [ETHER + 1n, 'most', String(ETHER)],
  // Ordinary values stay as strict as they are in plain chai.
  [1, 'equal', '1'],
  ['1', 'equal', '01'],
  ['Ab', 'equal', 'ab'],
  [[1n], 'equal', [1n]],
  [[1], 'eql', ['1']],
  [{ a: 1 }, 'eql', { a: 1, b: undefined }],
  [[[1]], 'include', [1]],
  [0.5, 'closeTo', 1, 0.25],
]

const REFUSED = [
  ['too large', ETHER, 'equal', 1e18],
  ['too large', ETHER, 'above', 1e18],
  ['too large', [ETHER, 'a'], 'include', 1e18],
  ['cannot compare', 1n, 'equal', 1.5],
  ['cannot compare', 0n, 'equal', ''],
  ['cannot compare', 1n, 'equal', true],
  ['cannot compare', 1n, 'equal', [1n]],
  ['cannot compare', undefined, 'equal', 0n],
  ['cannot compare', ANN, 'equal', undefined],
  ['cannot compare', ANN, 'equal', { address: ANN }],
  ['cannot compare', ZeroAddress, 'equal', 0],
  ['cannot compare', ZeroAddress, 'equal', '0x0'],
  ['cannot compare', ann, 'equal', 'ann'],
  ['cannot compare', pair, 'equal', [1n, 2n]],
  ['cannot compare', pair, 'eql', [3, 'two']],
  ['cannot compare', order, 'eql', { buyer: ann, amout: 5, note: 'hi' }],
  ['cannot compare', orders, 'include', [ANN, 5n]],
  ['cannot compare', pair, 'include', 'two'],
  ['cannot compare', 3n, 'oneOf', [1, 'three']],
  ['cannot compare', order, 'property', 'amout', 5n],
  ['cannot compare', 1n, 'below', NaN],
  ['cannot compare', 1n, 'closeTo', 1n],
  ['cannot compare', pair, 'lengthOf', undefined],
  ['no number is', 1n, 'within', 2, 0],
  ['no number is', 1n, 'closeTo', 1, -1],
  ['only in case', ANN, 'equal', lower],
  ['only in case', ['0xab'], 'include', '0xAB'],
  ['only in case', `from ${ANN}`, 'include', lower],
  ['missing await', promise, 'equal', 1n],
  ['missing await', promise, 'equal', Promise.resolve(1n)],
  ['missing await', pair, 'eql', [promise, 2]],
  ['missing await', pair, 'include', promise],
  ['missing await', promise, 'include', { a: 1 }],
  ['missing await', promise, 'oneOf', [1n]],
  ['missing await', 1n, 'above', promise],
  ['missing await', promise, 'match', /1/],
  ['missing await', 1n, 'satisfy', async () => false],
  ['missing await', () => {}, 'change', async () => 1n],
]

for (const name of ['chai4', 'chai5', 'chai']) {
  const { expect, assert, AssertionError, Assertion } = await ownChai(name)
  const attempt = (prefix, [subject, path, ...args]) => {
    const steps = `${prefix}.${path}`.split('.')
    const method = steps.pop()
    return () => steps.reduce((chain, step) => chain[step], expect(subject))[method](...args)
  }
  const subsets = 'containSubset' in Assertion.prototype

  describe(`the matchers' comparison under ${name}`, () => {
    it('sees the same value in any spelling, also under `not`', () => {
      const subset = [{ orders }, 'containSubset', { orders: [{ amount: 5 }] }]
      for (const [index, row] of [...HOLDING, ...(subsets ? [subset] : [])].entries()) {
        plain(attempt('to', row), `${index}: ${row[1]}`).not.to.throw()
        plain(attempt('not', row), `${index}: not.${row[1]}`).to.throw(AssertionError)
      }
    })

    it('tells different values apart', () => {
      for (const [index, row] of NOT_HOLDING.entries()) {
        plain(attempt('to', row), `${index}: ${row[1]}`).to.throw(AssertionError)
        plain(attempt('not', row), `${index}: not.${row[1]}`).not.to.throw()
      }
    })

    it('refuses what it cannot compare, with and without `not`', () => {
      for (const [index, [message, ...row]] of REFUSED.entries()) {
        for (const prefix of ['to', 'not']) {
          plain(attempt(prefix, row), `${index}: ${row[1]}`).to.throw(TypeError, message)
        }
      }
      for (const property of ['ok', 'false', 'null', 'undefined', 'exist', 'empty']) {
        plain(() => expect(promise).to.be[property]).to.throw('missing await')
        plain(() => expect(promise).not.to.be[property]).to.throw('missing await')
      }
      expect(promise).to.be.a('promise').and.equal(promise)
    })

    it('serves the assert style', () => {
      assert.equal(ANN, ann)
      assert.equal(1, '1')
      assert.strictEqual(1n, 1)
      assert.deepEqual(pair, [1, 2])
      assert.isAbove(2n, 1)
      assert.isDefined(1n)
      assert.isNotFalse(ANN)
      plain(() => assert.notEqual(ANN, ann)).to.throw(AssertionError)
      plain(() => assert.notDeepEqual(pair, [1, 2])).to.throw(AssertionError)
      plain(() => assert.notInclude(pair, 1)).to.throw(AssertionError)
      plain(() => assert.operator(1n, '!==', 1)).to.throw(AssertionError)
      plain(() => assert.equal(0n, '')).to.throw('cannot compare')
      plain(() => assert.notEqual(promise, 1n)).to.throw('missing await')
      plain(() => assert(promise)).to.throw('missing await')
    })

    it('goes on along a chain, and keeps messages', () => {
      expect({ order }).to.have.nested.property('order.amount').that.is.above(4).and.equals(5)
      expect(order).to.include({ amount: 5 }).and.to.have.lengthOf(3)
      plain(() => expect(5n).to.be.above(6, 'supply')).to.throw('supply: expected 5 to be above 6')
      plain(() => expect(5n).to.equal(6, 'supply')).to.throw('supply: expected 5n to equal 6')
    })

    it('throws errors that a reporter can write as JSON', async () => {
      const error = await rejection((async () => expect({ pair }).to.eql({ pair: [1, 3] }))())
      const { actual, expected } = JSON.parse(JSON.stringify({ ...error }))
      plain([actual, expected].map((text) => text.match(/\d+n?\b/g).slice(-2))).to.eql([
        ['1n', '2n'],
        ['1n', '3'],
      ])
    })
  })
}

describe("the matchers' comparison with chai-as-promised", () => {
  for (const [place, plugins] of Object.entries({
    before: [[chaiAsPromised], []],
    after: [[], [chaiAsPromised]],
  })) {
    it(`works when that is installed ${place} them`, async () => {
      const { expect, AssertionError } = await ownChai('chai', ...plugins)
      await expect(promise).to.eventually.equal(1)
      await expect(promise).to.eventually.exist
      await expect(Promise.resolve(order)).to.eventually.have.property('amount').that.equals(5)
      await expect(Promise.resolve(pair)).to.eventually.include(2)
      await expect(Promise.resolve(pair)).to.eventually.have.lengthOf.above(1)
      await expect(Promise.reject(new Error('no'))).to.be.rejectedWith('no')
      await expect(promise).not.to.be.reverted
      for (const assertion of [
        () => expect(promise).to.eventually.not.equal(1),
        () => expect(promise).to.eventually.be.null,
        () => expect(Promise.resolve(pair)).to.eventually.not.include(2),
        () =>
          expect(Promise.resolve(order)).to.eventually.have.property('amount').that.is.a('string'),
        () => expect(promise).to.be.reverted,
      ]) {
        plain(await rejection(Promise.resolve(assertion()))).to.be.instanceOf(AssertionError)
      }
    })
  }
})
