import { inspect } from 'node:util'
import { expect } from 'chai'
import { getAddress, Interface, Typed, toBeHex } from 'ethers'
import fc from 'fast-check'
import { interfaceOf } from '../../packages/runtime/src/ethers-interface.ts'

const ADDRESS = '0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266'
const TYPES = ['address', 'uint8', 'uint', 'uint256', 'int256', 'uint8[]', 'bool', 'bytes20']
const BOUNDS = [0n, 256n, 2n ** 255n, 2n ** 256n]
const VALUES = [
  ...BOUNDS.flatMap((bound) => [bound - 1n, bound]),
  ...[ADDRESS, getAddress(ADDRESS), ADDRESS.replace('f', 'F'), ADDRESS.slice(2), 'name.eth'],
  ...[1, '1', true, [1n], undefined, Typed.uint8(1)],
]

/** Holds what `use` gives, or the message that it throws, against the same for ethers' own. */
function expectAlike(abi, use) {
  const [ours, theirs] = [interfaceOf(abi), new Interface(abi)].map((coder) => {
    try {
      return inspect(use(coder))
    } catch (error) {
      return error.message
    }
  })
  expect(ours).to.equal(theirs)
}

describe("a contract's interface, beside that of ethers", () => {
  it('finds functions, and encodes or refuses their arguments', () => {
    const pair = fc.tuple(fc.constantFrom(...TYPES), fc.constantFrom(...VALUES))
    const rivals = fc.constantFrom('g()', 'f(string)', 'f(string,string)')
    const check = (given, rival, overrides) => {
      const abi = [`function f(${given.map(([type]) => type)})`, `function ${rival}`]
      const values = given.map(([, value]) => value)
      expectAlike(abi, (coder) => coder.encodeFunctionData(coder.fragments[0], values))
      expectAlike(abi, (coder) => coder.getFunction('f', [...values, ...overrides])?.format())
      expectAlike(abi, (coder) => [coder.hasFunction('g'), coder.getFunctionName('f')])
    }
    const property = fc.property(
      fc.array(pair, { maxLength: 2 }),
      rivals,
      fc.subarray([{}, 1]),
      check,
    )
    fc.assert(property, { seed: 1, numRuns: 300 })
  })

  it('finds errors and events, and refuses an overloaded name', () => {
    const abi = ['error', 'event'].flatMap((kind) =>
      ['A(uint)', 'B()', 'B(bool)'].map((one) => `${kind} ${one}`),
    )
    for (const key of ['A', 'B', 'B(bool)', 'C', 'Panic']) {
      expectAlike(abi, (coder) => coder.getError(key)?.format())
      for (const values of [undefined, [true], [1, 2]]) {
        expectAlike(abi, (coder) => coder.getEvent(key, values)?.format())
      }
    }
  })

  it('decodes or refuses results', () => {
    const words = [...BOUNDS.slice(1).map((bound) => bound - 1n), 0n, 256n, BigInt(ADDRESS)]
    for (const outputs of [...TYPES, 'uint amount', 'uint, uint', '']) {
      for (const data of [...words.map((word) => toBeHex(word, 32)), '0x']) {
        expectAlike([`function f() returns (${outputs})`], (coder) => {
          const result = coder.decodeFunctionResult(coder.fragments[0], data)
          return [[...result], result.amount]
        })
      }
    }
  })
})
