import { type Address, fromHex, isArbitrum, type Machine, NO_BYTES, toWordHex } from '#evm'
import { selectorOf } from '../../abi/decode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'

const ARB_SYS: Address = '0x0000000000000000000000000000000000000064'
const ARB_BLOCK_NUMBER = 0xa3b1b31d
const GAS = 3n

/** Answers `ArbSys.arbBlockNumber()`, which Arbitrum's nodes do outside the EVM. */
export const arbSys = defineCheatcodes({
  name: 'arbSys',
  address: VM_ADDRESS,
  state: () => ({ hasFork: false }),
  isActive: (state) => state.hasFork,
  watchedDepth: () => 0,
  enter({ evm: { forks }, block }, call) {
    if (call.isCreation || call.target !== ARB_SYS || call.codeAddress !== ARB_SYS) return undefined
    if (selectorOf(call.data) !== ARB_BLOCK_NUMBER) return undefined
    if (forks?.activeId === undefined || !isArbitrum(block.chainId)) return undefined
    if (call.gasLimit < GAS) return { status: 'revert', output: NO_BYTES, gasUsed: call.gasLimit }
    const output = fromHex(toWordHex(forks.remoteOf(forks.activeId).number))
    return { status: 'success', output, gasUsed: GAS }
  },
})

/** Comes once there is a fork. */
export function watchArbSys(state: { hasFork: boolean }, evm: Machine): void {
  state.hasFork = true
  evm.watchCallsTo(ARB_SYS)
}
