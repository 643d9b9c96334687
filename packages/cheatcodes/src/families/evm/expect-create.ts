import { type Address, type Hex, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { isEndOfTest, isJudged, revertWith } from './calls.ts'

interface ExpectedCreation {
  readonly kind: 'create' | 'create2'
  readonly code: Hex
  readonly deployer: Address
}

export const expectCreate = defineCheatcodes({
  name: 'expectCreate',
  address: VM_ADDRESS,
  state: (): ExpectedCreation[] => [],
  cheats: (cheat) => [
    cheat(
      'expectCreate(bytes bytecode, address deployer)',
      'Expects `deployer` to deploy this runtime code with CREATE before the test ends.',
      ({ state }, [code, deployer]) => {
        state.push({ kind: 'create', code, deployer })
      },
    ),
    cheat(
      'expectCreate2(bytes bytecode, address deployer)',
      'Expects `deployer` to deploy this runtime code with CREATE2 before the test ends.',
      ({ state }, [code, deployer]) => {
        state.push({ kind: 'create2', code, deployer })
      },
    ),
  ],
  isActive: (state) => state.length > 0,
  watchedDepth: () => 0,
  exit({ state, world }, call, outcome) {
    const [first] = state
    if (!first) return undefined
    if (isEndOfTest(call, outcome)) {
      return revertWith(
        `expected ${first.kind.toUpperCase()} call by address ${first.deployer} ` +
          `for bytecode ${first.code} but not found`,
      )
    }
    if (!outcome.createdAddress || isJudged(outcome)) return undefined
    const deployed = toHex(world.code(outcome.createdAddress))
    const index = state.findIndex(
      ({ kind, code, deployer }) =>
        kind === call.kind && deployer === call.caller && code === deployed,
    )
    // The last one takes the freed place, which decides what forge reports first.
    if (index >= 0) state.copyWithin(index, -1).pop()
    return undefined
  },
})
