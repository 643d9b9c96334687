import { Common, Mainnet } from '@ethereumjs/common'
import { getActivePrecompiles } from '@ethereumjs/evm'
import { bn254 } from '@noble/curves/bn254.js'
import { p256 } from '@noble/curves/nist.js'
import { expect } from 'chai'
import fc from 'fast-check'
import { Chain, fromHex, toWordHex } from '#evm'
import { SECP256K1_ORDER, signDigest } from '../../packages/evm/src/crypto/secp256k1.ts'
import { HARDFORKS } from '../../packages/evm/src/hardfork.ts'
import { Pacer } from '../../packages/project/src/chain/pacer.ts'
import { rejection } from '../runtime/hosts.ts'
import { SENDER } from './programs.ts'
import { addressOf, besideStock, call, toData } from './stock.ts'

const { BASE, Fn, Fp } = p256.Point
const ADDRESS = `0x${'100'.padStart(40, '0')}`
const VALID = toWordHex(1n)
const scalar = fc.bigInt(1n, Fn.ORDER - 1n)

/** The precompile's five words. `digestFor` may choose the digest once it knows `r`. */
function signed(key, nonce, digestFor) {
  const r = Fn.create(BASE.multiply(nonce).x)
  const digest = digestFor(r)
  const { x, y } = BASE.multiply(key)
  return [digest, r, Fn.div(Fn.create(digest + r * key), nonce), x, y]
}

describe('the modexp precompile', () => {
  const length = fc.constantFrom(0n, 1n, 2n, 31n, 32n, 33n, 64n, 65n, 100n, 1025n, 2n ** 64n)
  const bytes = fc.uint8Array({ maxLength: 300, size: 'max' })

  for (const hardfork of ['istanbul', 'berlin', 'osaka']) {
    it(`gives what ethereumjs's does at ${hardfork}`, async () => {
      const answer = await besideStock(hardfork, addressOf(5))
      let powers = 0
      const lengths = fc.tuple(length, length, length)
      const property = fc.asyncProperty(lengths, bytes, async (header, body) => {
        const output = await answer(Uint8Array.of(...toData(header), ...body), 1_000_000n)
        if (/^0x0*[1-9a-f]/.test(output)) powers++
      })
      await fc.assert(property, { seed: 1, numRuns: 200 })
      expect(powers).to.be.above(30)
    })
  }

  it('does so for moduli of each size, with limbs that are full or empty', async () => {
    const answer = await besideStock('osaka', addressOf(5))
    const number = (size) =>
      fc.oneof(
        fc.uint8Array({ minLength: size, maxLength: size }),
        fc.array(fc.constantFrom(0, 1, 0x80, 0xff), { minLength: size, maxLength: size }),
        fc.constant(Array(size).fill(0xff)),
      )
    const anyUpTo = (size) => fc.nat(size).chain(number)
    for (let size = 1; size <= 100; size++) {
      const parts = fc.tuple(anyUpTo(size + 2), anyUpTo(9), number(size))
      const property = fc.asyncProperty(parts, async ([base, exponent, modulus]) => {
        const odd = [...modulus.slice(0, -1), modulus.at(-1) | 1]
        const below = odd.with(-1, odd.at(-1) - 1)
        for (const numbers of [
          [base, exponent, modulus],
          ...[base, odd, below].map((one) => [one, exponent, odd]),
        ]) {
          const header = toData(numbers.map(({ length }) => BigInt(length)))
          await answer(Buffer.concat([header, ...numbers.map((one) => Buffer.from(one))]), 100_000n)
        }
      })
      await fc.assert(property, { seed: size, numRuns: 3 })
    }
  })

  it('gives 0 for a power that the modulus divides, and takes exponents of any length', async () => {
    const answer = await besideStock('berlin', addressOf(5))
    expect(await answer(toData([32n, 32n, 32n, 3n, 5n, 81n]), 10_000n)).to.equal(toWordHex(0n))
    for (const size of [1024, 1025]) {
      const numbers = [3, ...Array(size).fill(0xb7), ...Array(96).fill(0xfd)]
      const data = Uint8Array.of(...toData([1n, BigInt(size), 96n]), ...numbers)
      expect(await answer(data, 1_000_000n)).to.have.length(2 + 2 * 96)
    }
  })
})

describe('the precompiles that hash or copy', () => {
  for (const [name, number] of Object.entries({ sha256: 2, ripemd160: 3, identity: 4 })) {
    it(`${name} gives what ethereumjs's does`, async () => {
      const answer = await besideStock('osaka', addressOf(number))
      const bytes = fc.uint8Array({ maxLength: 300, size: 'max' })
      const gas = fc.oneof(fc.bigInt(0n, 200n), fc.bigInt(0n, 3000n))
      const property = fc.asyncProperty(bytes, gas, async (...input) => {
        await answer(...input)
      })
      await fc.assert(property, { seed: 1, numRuns: 150, examples: [[new Uint8Array(), 600n]] })
    })
  }

  it("blake2f gives what ethereumjs's does", async () => {
    const answer = await besideStock('osaka', addressOf(9))
    const words = fc.uint8Array({ minLength: 208, maxLength: 208 })
    const ending = fc.constantFrom([0], [1], [0], [1], [2], [255], [], [1, 0])
    const outputs = new Set()
    const property = fc.asyncProperty(fc.nat(300), words, ending, async (rounds, body, flag) => {
      outputs.add(await answer(Uint8Array.of(0, 0, rounds >> 8, rounds, ...body, ...flag), 280n))
    })
    await fc.assert(property, { seed: 1, numRuns: 150 })
    expect(outputs.size).to.be.above(50)
  })
})

describe('the ecrecover precompile', () => {
  it("gives what ethereumjs's does for a signature just made, and for each change to it", async () => {
    const answer = await besideStock('osaka', addressOf(1))
    const digests = fc.oneof(
      fc.bigInt(0n, 2n ** 256n - 1n),
      fc.constantFrom(0n, SECP256K1_ORDER, 2n ** 256n - 1n),
    )
    const property = fc.asyncProperty(
      fc.bigInt(1n, SECP256K1_ORDER - 1n),
      digests,
      async (key, digest) => {
        const { yParity, r, s } = signDigest(key, toData([digest]))
        const words = [digest, 27n + BigInt(yParity), BigInt(r), BigInt(s)]
        const signer = await answer(toData(words), 3000n)
        expect(signer).to.have.length(66)
        const changed = words.map((word, index) =>
          words.with(index, index === 1 ? 55n - word : word ^ 1n),
        )
        for (const other of changed) expect(await answer(toData(other), 3000n)).not.to.equal(signer)
      },
    )
    await fc.assert(property, { seed: 1, numRuns: 10 })
  })
})

describe('the standard precompiles', () => {
  it('are at each hardfork those of ethereumjs', () => {
    for (const hardfork of HARDFORKS) {
      const chain = new Chain({ hardfork, engine: 'reference' })
      const stock = getActivePrecompiles(new Common({ chain: Mainnet, hardfork }))
      const ours = Array.from({ length: 0x102 }, (_, number) => addressOf(number)).filter(
        (address) => chain.isPrecompile(address),
      )
      expect(ours).to.have.members([...stock.keys()].map((key) => `0x${key}`))
    }
  })
})

describe('a precompile with minutes of work', () => {
  const repeat = (data, count) => new Uint8Array(Buffer.concat(Array(count).fill(data)))
  const { x, y } = bn254.G2.Point.BASE
  const inputs = {
    5: Uint8Array.of(
      ...toData([2000n, 20_000n, 2000n]),
      ...new Uint8Array(24_000).fill(0xfd).with(0, 3),
    ),
    8: repeat(toData([1n, 2n, x.c1, x.c0, y.c1, y.c0]), 100_000),
    9: new Uint8Array(213).fill(0xff, 0, 4),
  }

  for (const engine of ['wasm', 'reference']) {
    it(`is cut off at the timeout, on the ${engine} engine`, async () => {
      const chain = new Chain({ engine, hardfork: 'prague' })
      const pacer = new Pacer(0.1)
      chain.pace(pacer)
      for (const [number, data] of Object.entries(inputs)) {
        pacer.startCall()
        const error = await rejection(call(chain, addressOf(Number(number)), data, 1n << 40n))
        expect(error.name).to.equal('TimeoutError')
      }
      const pairs = [2n, bn254.fields.Fp.neg(2n)].flatMap((own) => [
        1n,
        own,
        x.c1,
        x.c0,
        y.c1,
        y.c0,
      ])
      chain.pace(new Pacer(0))
      expect((await call(chain, addressOf(8), toData(pairs), 200_000n)).output).to.equal(VALID)
    })
  }
})

describe('a precompile that is given an invalid point', () => {
  it('halts, and does not revert', async () => {
    const request = { caller: SENDER, target: addressOf(6), gasLimit: 1000n, depth: 1 }
    const { status, reason } = await new Chain().call({ ...request, data: toData([1n, 1n]) })
    expect([status, reason]).to.deep.equal(['halt', 'PrecompileError'])
  })
})

describe('the P-256 precompile', () => {
  let compare
  before(async () => {
    compare = await besideStock('osaka', ADDRESS)
  })
  const answer = (words, gasLimit = 10_000n) => compare(toData(words), gasLimit)

  it('accepts a signature, and none with a word changed', async () => {
    const digests = fc.bigInt(1n, 2n ** 256n - 1n)
    const property = fc.asyncProperty(scalar, scalar, digests, async (key, nonce, digest) => {
      const words = signed(key, nonce, () => digest)
      fc.pre(words[2] !== 0n)
      expect(await answer(words)).to.equal(VALID)
      for (const [index, word] of words.entries()) {
        expect(await answer(words.with(index, word ^ 1n))).to.equal('0x')
      }
    })
    await fc.assert(property, { seed: 1, numRuns: 12 })
  })

  it('accepts digests that vanish, or that double the key', async () => {
    for (const digestFor of [() => 0n, () => Fn.ORDER, (r) => Fn.mul(r, 5n)]) {
      expect(await answer(signed(5n, 7n, digestFor))).to.equal(VALID)
    }
  })

  it('refuses the point at infinity, words out of range, other lengths and too little gas', async () => {
    const words = signed(5n, 7n, () => 9n)
    const faulty = [
      words.with(0, Fn.mul(words[1], Fn.neg(5n))),
      words.with(3, 0n).with(4, 0n),
      ...[1, 2].flatMap((index) => [0n, Fn.ORDER].map((word) => words.with(index, word))),
      ...[3, 4].map((index) => words.with(index, Fp.ORDER)),
      words.slice(1),
      [...words, 0n],
    ]
    for (const input of faulty) expect(await answer(input)).to.equal('0x')
    expect(await answer(words, 6899n)).to.equal('failed')
    expect(await answer(words, 6900n)).to.equal(VALID)
  })

  it("gives way to a chain's own precompile", async () => {
    const chain = new Chain()
    await chain.addPrecompile({
      address: ADDRESS,
      run: () => ({ status: 'success', output: fromHex('0x2a') }),
    })
    expect((await call(chain, ADDRESS, toData([]), 10n)).output).to.equal('0x2a')
  })
})
