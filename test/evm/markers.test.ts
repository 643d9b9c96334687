import { expect } from 'chai'
import { Chain, fromHex, markerLiteral, NO_BYTES, toBigInt } from '#evm'
import { CONTRACTS, op, push, SENDER } from './programs.ts'

const [target] = CONTRACTS
const [FIRST, SECOND] = [1, 2].map((index) => BigInt(markerLiteral(0xffff_fffe, index)))
const pushMarker = (marker) => `6b${marker.toString(16)}`
const RETURNS_SUM = `${pushMarker(FIRST)}${pushMarker(SECOND)}01${op(0x52, push(0n))}${op(0xf3, push(0n), push(32n))}`

for (const engine of ['wasm', 'reference']) {
  it(`the ${engine} engine pushes zero for a marker only while it is switched on`, async () => {
    const chain = new Chain({ engine })
    chain.world.setCode(target, fromHex(`0x${RETURNS_SUM}`))
    let switched: number
    chain.watchMarkers((group, index) => group === 0xffff_fffe && index === switched)
    const sums = []
    for (switched of [0, 1, 2, 0]) {
      const request = { caller: SENDER, target, data: NO_BYTES, gasLimit: 100_000n }
      sums.push(toBigInt((await chain.transact(request)).output))
    }
    expect(sums).to.deep.equal([FIRST + SECOND, SECOND, FIRST, FIRST + SECOND])
  })
}
