import type { Address } from '#evm'

/** Foundry's cheat address, which serves `Vm`. */
export const VM_ADDRESS: Address = '0x7109709ecfa91a80626ff3989d68f67f5b1dd12d'

/** cheatvm's own cheat address, which serves `Cheats` and, by default, users' cheatcodes. */
export const CHEATS_ADDRESS: Address = '0x7110000000000000000000000000000000000000'

/** Where `console.log` sends its calls. */
export const CONSOLE_ADDRESS: Address = '0x000000000000000000636f6e736f6c652e6c6f67'

/** The account that forge runs tests from. */
export const DEFAULT_SENDER: Address = '0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38'

export const DEFAULT_CREATE2_DEPLOYER: Address = '0x4e59b44847b379578588920ca78fbf26c0b4956c'

/** Foundry's addresses are free. Every other cheat address charges a flat fee. */
export function callCostAt(address: Address): bigint {
  return address === VM_ADDRESS || address === CONSOLE_ADDRESS ? 0n : 100n
}
