/** Each hardfork that solc can target, oldest first, with the first solc that knows it. */
const FIRST_COMPILER = {
  homestead: '0.4.21',
  tangerineWhistle: '0.4.21',
  spuriousDragon: '0.4.21',
  byzantium: '0.4.21',
  constantinople: '0.4.22',
  petersburg: '0.5.5',
  istanbul: '0.5.14',
  berlin: '0.8.5',
  london: '0.8.7',
  paris: '0.8.18',
  shanghai: '0.8.20',
  cancun: '0.8.24',
  prague: '0.8.27',
  osaka: '0.8.29',
} as const

export type EvmVersion = keyof typeof FIRST_COMPILER

export const EVM_VERSIONS = Object.keys(FIRST_COMPILER) as EvmVersion[]

/** Orders two `major.minor.patch` versions, without the cost of loading semver. */
export function compareVersions(left: string, right: string): number {
  const parts = (version: string): number[] => version.split(/\D/, 3).map(Number)
  const others = parts(right)
  return parts(left).reduce((order, part, index) => order || part - (others[index] ?? 0), 0)
}

/** The newest hardfork up to `wanted` that this solc can target, if it can target any. */
export function supportedEvmVersion(wanted: EvmVersion, solc: string): EvmVersion | undefined {
  return EVM_VERSIONS.slice(0, EVM_VERSIONS.indexOf(wanted) + 1).findLast(
    (name) => compareVersions(solc, FIRST_COMPILER[name]) >= 0,
  )
}
