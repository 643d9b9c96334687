import { expect } from 'chai'
import { AbiCoder } from 'ethers'
import { decodeAbi, parseAbiFields } from '#cheatcodes'
import { toHex } from '#evm'
import { encodeCall } from '../../packages/fuzz/src/calldata.ts'
import { Dictionary } from '../../packages/fuzz/src/dictionary.ts'
import { Generator } from '../../packages/fuzz/src/generator.ts'
import { mutate } from '../../packages/fuzz/src/mutation.ts'
import { Random } from '../../packages/fuzz/src/random.ts'
import { fromAbiValues, shapeOfFields } from '../../packages/fuzz/src/shapes.ts'
import { isSameFailure, ShrinkBudget, shrinkInput } from '../../packages/fuzz/src/shrink.ts'

const fieldsOf = (...types) => parseAbiFields(types.map((type) => ({ type })))

function generatorWith(code = new Uint8Array(), isReserved = (_) => false) {
  const dictionary = new Dictionary({
    maxFuzzDictionaryValues: 100,
    maxFuzzDictionaryAddresses: 100,
  })
  dictionary.addCode(code)
  const random = new Random(1n, 'test')
  return new Generator({ random, dictionary, dictionaryWeight: 50, literals: () => [], isReserved })
}

function draw(generator, type, count) {
  const shape = shapeOfFields(fieldsOf(type))
  return new Set(Array.from({ length: count }, () => generator.input(shape, [])[0]))
}

describe('fuzz values', () => {
  it('encode as ethers encodes them, also after mutation', () => {
    const types = ['uint24', 'int40', 'int256', 'bool', 'address', 'bytes5', 'bytes', 'string']
    types.push('int8[2]', 'bytes[2]', 'uint8[2][]', 'string[][2]')
    const fields = fieldsOf(...types)
    const shape = shapeOfFields(fields)
    const generator = generatorWith(Uint8Array.of(0x7f, ...new Array(32).fill(0xee), 0))
    const coder = AbiCoder.defaultAbiCoder()
    for (let run = 0; run < 60; run++) {
      const input = mutate(generator, shape, generator.input(shape, []))
      const data = encodeCall(new Uint8Array(), shape, input)
      expect(coder.encode(types, coder.decode(types, data))).to.equal(toHex(data))
      const decoded = fromAbiValues(fields, decodeAbi(fields, data))
      const plain = (value) =>
        typeof value === 'bigint' || typeof value === 'number' ? value : [...value].map(plain)
      expect(plain(decoded)).to.deep.equal(plain(input))
    }
  })

  it('include the ends of a range', () => {
    const generator = generatorWith()
    expect(draw(generator, 'uint256', 256)).to.include.all.keys(0n, 2n ** 256n - 1n)
    expect(draw(generator, 'int128', 512)).to.include.all.keys(-1n, -(2n ** 127n), 2n ** 127n - 1n)
  })

  it('include the constants of the code, but no reserved one', () => {
    const code = Uint8Array.of(0x63, 1, 2, 3, 4, 0x63, 5, 6, 7, 8, 0)
    const values = draw(
      generatorWith(code, (value) => value === 0x05060708n),
      'uint256',
      256,
    )
    expect(values).to.include(0x01020304n).and.not.include(0x05060708n)
  })
})

describe('shrinking', () => {
  const shrink = (types, input, fails) =>
    shrinkInput(shapeOfFields(fieldsOf(...types)), input, new ShrinkBudget(1), async (candidate) =>
      fails(...candidate),
    )

  it('finds the boundary on either side of zero', async () => {
    const least = await shrink(
      ['uint256', 'int64'],
      [2n ** 255n, -(2n ** 60n)],
      (a, b) => a > 10n ** 30n && b < -77n,
    )
    expect(least).to.deep.equal([10n ** 30n + 1n, -78n])
  })

  it('keeps only the elements and characters that matter', async () => {
    const input = [[5n, 900n, 7n, 800n], Buffer.from('héllo, wörld')]
    const [numbers, text] = await shrink(
      ['uint16[]', 'string'],
      input,
      (list, bytes) => list.some((each) => each > 100n) && bytes.includes(0x2c),
    )
    expect([numbers, Buffer.from(text).toString()]).to.deep.equal([[101n], ','])
  })

  it('moves equal arguments together', async () => {
    const least = await shrink(
      ['uint64', 'uint64'],
      [2n ** 50n, 2n ** 50n],
      (a, b) => a === b && a > 9n,
    )
    expect(least).to.deep.equal([10n, 10n])
  })

  it('tells a failure with other values from another failure', () => {
    expect(isSameFailure('assertion failed: 5 != 6', 'assertion failed: 1 != 0')).to.equal(true)
    expect(isSameFailure('Short(0x1f, 20000 [2e4])', 'Short(0x00, 1)')).to.equal(true)
    expect(isSameFailure('supply: 50000 [5e4] != -6', 'supply: 1 != 0')).to.equal(true)
    expect(isSameFailure('Short(1)', 'Long(1)')).to.equal(false)
    expect(isSameFailure('panic: assertion failed (0x01)', 'EvmError: Revert')).to.equal(false)
    expect(isSameFailure(undefined, 'too large')).to.equal(false)
  })
})
