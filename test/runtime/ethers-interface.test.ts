import { expect } from 'chai'
import { getAddress, Interface, Typed } from 'ethers'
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

function outcomeOf(work) {
  try {
    return work()
  } catch (error) {
    return error.message
  }
}

it("a contract's interface encodes and refuses arguments as that of ethers does", () => {
  const pair = fc.tuple(fc.constantFrom(...TYPES), fc.constantFrom(...VALUES))
  const isAlike = (given) => {
    const abi = [`function f(${given.map(([type]) => type)})`]
    const values = given.map(([, value]) => value)
    const [ours, theirs] = [interfaceOf(abi), new Interface(abi)].map((coder) =>
      outcomeOf(() => coder.encodeFunctionData(coder.fragments[0], values)),
    )
    expect(ours).to.equal(theirs)
  }
  fc.assert(fc.property(fc.array(pair, { maxLength: 2 }), isAlike), { seed: 1, numRuns: 500 })
})
