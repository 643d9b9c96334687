import { expect } from 'chai'
import { AbiCoder, FunctionFragment } from 'ethers'
import fc from 'fast-check'
import { AbiError, canonicalSignature, decodeAbi, encodeAbi } from '#cheatcodes'
import { fromHex, toHex, toWordHex } from '#evm'
import { SignatureParser } from '../../packages/cheatcodes/src/signature.ts'
import { argumentsOf, parameterLists } from './arbitraries.ts'

const SEEDED = { seed: 1, numRuns: 400 }

const fields = (list) => new SignatureParser([]).parse(`f(${list})`).inputs
const words = (...values) => Buffer.concat(values.map((value) => fromHex(toWordHex(BigInt(value)))))
const listsWithValues = parameterLists.chain((list) =>
  fc.tuple(fc.constant(list), argumentsOf(fields(list))),
)

describe('the ABI coder', () => {
  it('agrees with ethers on signatures and encodings, and decodes what it encodes', () => {
    const agrees = ([list, values]) => {
      const fragment = FunctionFragment.from(`f(${list})`)
      expect(canonicalSignature('f', fields(list))).to.equal(fragment.format())
      const encoded = AbiCoder.defaultAbiCoder().encode(fragment.inputs, values)
      expect(toHex(encodeAbi(fields(list), values))).to.equal(encoded)
      expect(decodeAbi(fields(list), fromHex(encoded))).to.deep.equal(values)
    }
    fc.assert(fc.property(listsWithValues, agrees), SEEDED)
  })

  it('reads damaged data as valid values, or refuses it', () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(31), fc.nat(255)), { minLength: 1 })
    let refusals = 0
    const survives = ([list, values], changes) => {
      const data = encodeAbi(fields(list), values)
      for (const [word, back, byte] of changes) data[((word * 32) % data.length) + 31 - back] = byte
      let decoded = []
      try {
        decoded = decodeAbi(fields(list), data)
      } catch (error) {
        if (!(error instanceof AbiError)) throw error
        refusals++
        return
      }
      expect(decodeAbi(fields(list), encodeAbi(fields(list), decoded))).to.deep.equal(decoded)
    }
    fc.assert(fc.property(listsWithValues, damage, survives), SEEDED)
    expect(refusals).to.be.within(50, SEEDED.numRuns - 50)
  })

  it('masks dirty padding, as forge does', () => {
    const dirty = (1n << 255n) | 0x1ffn
    expect(
      decodeAbi(fields('uint8, int8, bool, address'), words(dirty, dirty, 2, dirty)),
    ).to.deep.equal([255n, -1n, true, '0x00000000000000000000000000000000000001ff'])
  })

  it('refuses a huge length at once', () => {
    expect(() => decodeAbi(fields('uint8[]'), words(32, 2 ** 32 - 1))).to.throw('ends too early')
    expect(() => decodeAbi(fields('bytes'), words(32, 2 ** 32))).to.throw('out of range')
    expect(() => decodeAbi(fields('uint8[4000000000]'), words(1))).to.throw('ends too early')
  })

  it('refuses offsets that unfold a little data into a lot', () => {
    const count = 1000
    const sharedList = [count, ...Array(count).fill(count * 32)]
    const data = words(32, ...sharedList, ...sharedList, ...sharedList)
    expect(() => decodeAbi(fields('uint256[][][]'), data)).to.throw(
      AbiError,
      'the data unfolds into more than 64 times its size or 192 MiB',
    )
  })

  it('refuses data and values above the size limit', () => {
    const size = 193 << 20
    const data = new Uint8Array(64 + size)
    data.set(words(32, size))
    expect(() => decodeAbi(fields('bytes'), data)).to.throw(AbiError, '192 MiB')
    expect(() => encodeAbi(fields('bytes'), [data])).to.throw(AbiError, '192 MiB')
    expect(() => encodeAbi(fields('uint8[]'), [Array(1e9)])).to.throw(AbiError, '192 MiB')
  })

  it('also encodes safe integers, byte arrays and tuples given as arrays', () => {
    const list = fields('int8, bytes2, (uint8 a, bool b)')
    expect(encodeAbi(list, [-1, Uint8Array.of(1, 2), [3, true]])).to.deep.equal(
      encodeAbi(list, [-1n, '0x0102', { b: true, a: 3n }]),
    )
  })

  for (const [list, values, message] of [
    ['uint8', [256n], 'expected uint8, got 256n'],
    ['uint256', [-1], 'expected uint256, got -1'],
    ['uint256', [2 ** 53], 'expected uint256, got 9007199254740992'],
    ['uint256', ['1'], "expected uint256, got '1'"],
    ['bool', [1], 'expected bool, got 1'],
    ['address', ['0x01'], "expected address, got '0x01'"],
    ['bytes', ['0x1'], "expected bytes, got '0x1'"],
    ['bytes', ['text'], "expected bytes, got 'text'"],
    ['string', [undefined], 'expected string, got undefined'],
    ['bool[2]', [[true]], 'expected bool[2], got [ true ]'],
    ['bool, bool', [true], 'expected (bool,bool), got [ true ]'],
    ['bool, bool', [true, null], 'expected bool, got null at [1]'],
    ['(bool a, bool b)', [null], 'expected (bool,bool), got null'],
    [
      'bool ok, (bool a, int8 b)[] pairs',
      [true, [{ a: true, b: 1 }, { a: true }]],
      'expected int8, got undefined at pairs[1].b',
    ],
  ]) {
    it(`says "${message}"`, () => {
      expect(() => encodeAbi(fields(list), values))
        .to.throw(AbiError)
        .with.property('message', message)
    })
  }
})
