import { expect } from 'chai'
import { keccak256 } from 'ethers'
import { Chain, fromHex, toHex } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [HASHER] = CONTRACTS
const ZERO = push(0n)
const CALLDATA_SIZE = '36'

describe('KECCAK256, which remembers recent inputs', () => {
  it('tells apart those that differ in one byte, or only in their length', async () => {
    const chain = new Chain()
    const copy = op(0x37, ZERO, ZERO, CALLDATA_SIZE)
    const hash = op(0x52, ZERO, op(0x20, ZERO, CALLDATA_SIZE))
    chain.world.setCode(HASHER, fromHex(`0x${copy}${hash}${op(0xf3, ZERO, push(32n))}`))
    const inputs = [0, 31, 32, 64, 96, 160, 192, 224].flatMap((size) => {
      const zeros = new Uint8Array(size)
      return [zeros, ...Array.from(zeros, (_, at) => [zeros.with(at, 1), zeros]).flat(), zeros]
    })
    for (const data of inputs) {
      const request = { caller: SENDER, target: HASHER, data, gasLimit: 100_000n }
      expect(toHex((await chain.transact(request)).output)).to.equal(keccak256(data))
    }
  })
})
