/** Oldest first, under the names that solc and forge use for `evm_version`. */
export const HARDFORKS = [
  'homestead',
  'tangerineWhistle',
  'spuriousDragon',
  'byzantium',
  'constantinople',
  'petersburg',
  'istanbul',
  'berlin',
  'london',
  'paris',
  'shanghai',
  'cancun',
  'prague',
  'osaka',
] as const

export type Hardfork = (typeof HARDFORKS)[number]

/** forge runs a delegate's code (EIP-7702) before Prague too, where a fork or `etch` can provide one. */
export function followsDelegations(hardfork: Hardfork): boolean {
  return isAtLeast(hardfork, 'berlin')
}

export function isAtLeast(hardfork: Hardfork, earliest: Hardfork): boolean {
  // Nearly every run is under one of the newest, so this is quicker than looking both up.
  let index = HARDFORKS.length - 1
  while (index > 0 && HARDFORKS[index] !== hardfork && HARDFORKS[index] !== earliest) index--
  return HARDFORKS[index] === hardfork
}

/** The newest of the OP Stack's upgrades that is to be followed. Karst takes up Osaka. */
export type OpStackUpgrade = 'jovian' | 'karst'

/** The hardfork that the OP Stack has for an EVM version. It began at Paris. */
export function opStackBase(evmVersion: Hardfork, newest: OpStackUpgrade): Hardfork {
  if (newest === 'jovian' && isAtLeast(evmVersion, 'osaka')) return 'prague'
  return isAtLeast(evmVersion, 'paris') ? evmVersion : 'paris'
}
