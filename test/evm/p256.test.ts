import { p256 } from '@noble/curves/nist.js'
import { expect } from 'chai'
import fc from 'fast-check'
import { Chain, fromHex, toHex, toWordHex } from '../../packages/evm/src/index.ts'
import { SENDER } from './programs.ts'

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

describe('the P-256 precompile of the wasm engine', () => {
  const chains = ['wasm', 'reference'].map((engine) => new Chain({ engine }))

  async function run(chain, words, gasLimit = 10_000n) {
    const data = fromHex(`0x${words.map((word) => toWordHex(word).slice(2)).join('')}`)
    const request = { caller: SENDER, target: ADDRESS, data, gasLimit, depth: 1 }
    const { status, output, gasUsed } = await chain.call(request)
    return { status, output: toHex(output), gasUsed }
  }

  async function answer(words, gasLimit?) {
    const ours = await run(chains[0], words, gasLimit)
    expect(ours).to.deep.equal(await run(chains[1], words, gasLimit))
    return ours.output
  }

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
    expect(await answer(words, 6899n)).to.equal('0x')
    expect(await answer(words, 6900n)).to.equal(VALID)
  })

  it("gives way to a chain's own precompile", async () => {
    const own = {
      address: ADDRESS,
      gas: () => 1n,
      run: () => ({ status: 'success', output: fromHex('0x2a') }),
    }
    const chain = new Chain()
    chain.addPrecompile(own)
    expect((await run(chain, [])).output).to.equal('0x2a')
  })
})
