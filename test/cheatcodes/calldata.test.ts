import { isDeepStrictEqual } from 'node:util'
import { expect } from 'chai'
import fc from 'fast-check'
import { DEFAULT_SENDER, encodeAbi, installCheatcodes, isDynamic, RevertDecoder } from '#cheatcodes'
import { Chain, fromHex, toWordHex } from '#evm'
import { tryDecode } from '../../packages/cheatcodes/src/format/decoding.ts'
import { formatSelector } from '../../packages/cheatcodes/src/table.ts'
import { argumentsOf } from './arbitraries.ts'

const RELAY = '0x00000000000000000000000000000000000000aa'

/** These wait for a person, a clock or a server, so they get only calldata that does not decode. */
const WAITS = /^(prompt|sleep|rpc(Json)?$|eth_|transact|getRawBlockHeader)|Fork$/

const TEXTS = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 12 }),
  fc.constantFrom('', '.', '$', '.a[0]', '{}', '{"a":[1]}', 'a = 1', '-1', '0x', 'A(A a)', '../a'),
)

/** Code that passes its calldata to `target`, and returns or reverts as that call did. */
function relayTo(target) {
  return fromHex(`0x365f5f375f5f365f5f73${target.slice(2)}5af13d5f5f3e3d5f82602b57fd5bf3`)
}

describe('calldata for any cheatcode', () => {
  const chain = new Chain()
  let entries = []
  before(async () => {
    entries = (await installCheatcodes(chain)).table.entries()
  })

  const encode = ({ inputs, selector }, values) =>
    encodeAbi(inputs, values, fromHex(formatSelector(selector)))

  async function send({ family }, data) {
    const mark = chain.mark()
    try {
      chain.world.setCode(RELAY, relayTo(family.address))
      const request = { caller: DEFAULT_SENDER, target: RELAY, data, gasLimit: 10_000_000n }
      return await chain.transact(request)
    } finally {
      mark.rollBack()
    }
  }

  async function expectRefusal(entry, data, reason) {
    const { status, output } = await send(entry, data)
    expect(status, entry.canonical).to.equal('revert')
    expect(new RevertDecoder().describe(output)).to.include(
      `${entry.name}: cannot decode the arguments of ${entry.canonical}: ${reason}`,
    )
  }

  it('reverts when it is cut short, or has an offset that leads nowhere', async () => {
    for (const entry of entries.filter(({ inputs }) => inputs.length > 0)) {
      const [values] = fc.sample(argumentsOf(entry.inputs), { seed: 1, numRuns: 1 })
      const data = encode(entry, values)
      await expectRefusal(entry, data.subarray(0, 4), 'the data ends too early')
      await expectRefusal(entry, data.subarray(0, -32), 'the data ends too early')
      if (entry.inputs.some(({ type }) => isDynamic(type))) {
        await expectRefusal(entry, data.fill(0xff, 4), 'an offset or length is out of range')
      }
    }
  })

  it('gives an assertion that is not decoded the verdict of its decoded arguments', async () => {
    // Dirty words, and offsets and lengths that lead inside the data, to its end or beyond.
    const word = fc.constantFrom(0n, 0n, 1n, 32n, 64n, 96n, 1n << 32n, 1n << 160n, 1n << 255n)
    const calldata = fc
      .tuple(word, fc.option(word, { freq: 2 }), fc.array(word, { maxLength: 4 }), fc.boolean())
      .map(([first, second, rest, isCut]) => {
        const words = [first, second ?? first, ...rest].map((each) => toWordHex(each).slice(2))
        return words.join('').slice(0, isCut ? -2 : undefined)
      })
    const holds = ({ name, inputs }, data) => {
      const [first, second] = tryDecode(inputs, data, 4) ?? []
      if (first === undefined) return false
      if (name === 'assertEq') return isDeepStrictEqual(first, second)
      return first === (name !== 'assertFalse')
    }
    const verdicts = new Set()
    for (const entry of entries.filter(({ cheat }) => cheat.isIdle)) {
      for (const args of fc.sample(calldata, { seed: 1, numRuns: 60 })) {
        const data = fromHex(formatSelector(entry.selector) + args)
        const { status } = await send(entry, data)
        expect(status === 'success', `${entry.canonical} ${args}`).to.equal(holds(entry, data))
        verdicts.add(`${entry.name} ${status}`)
      }
    }
    expect(verdicts.size).to.equal(8)
  })

  it('succeeds or reverts whatever the arguments are, and never throws', async () => {
    const crashes = []
    const statuses = new Set()
    for (const entry of entries.filter(({ name }) => !WAITS.test(name))) {
      const numRuns = entry.inputs.length > 0 ? 20 : 1
      for (const values of fc.sample(argumentsOf(entry.inputs, TEXTS), { seed: 1, numRuns })) {
        try {
          statuses.add((await send(entry, encode(entry, values))).status)
        } catch (error) {
          crashes.push(`${entry.canonical} with ${fc.stringify(values)}: ${error.stack}`)
          break
        }
      }
    }
    expect(crashes.join('\n\n')).to.equal('')
    expect([...statuses]).to.include.members(['success', 'revert'])
  })
})
