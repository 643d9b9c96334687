import { EVM_VERSIONS, type EvmVersion } from './evm-version.ts'
import {
  count,
  InvalidValue,
  list,
  oneOf,
  optional,
  type Parser,
  path,
  plainKey,
  scalarText,
  section,
  text,
  u64,
} from './values.ts'

const CHAINS: Record<string, number> = {
  mainnet: 1,
  ethlive: 1,
  goerli: 5,
  optimism: 10,
  bsc: 56,
  gnosis: 100,
  xdai: 100,
  unichain: 130,
  polygon: 137,
  fantom: 250,
  zksync: 324,
  dev: 1337,
  base: 8453,
  holesky: 17_000,
  anvil: 31_337,
  hardhat: 31_337,
  anvilhardhat: 31_337,
  arbitrum: 42_161,
  celo: 42_220,
  avalanche: 43_114,
  linea: 59_144,
  blast: 81_457,
  basesepolia: 84_532,
  arbitrumsepolia: 421_614,
  scroll: 534_352,
  hoodi: 560_048,
  sepolia: 11_155_111,
  optimismsepolia: 11_155_420,
}

/** A number, or the name of a well-known chain. */
export const chainId: Parser<bigint> = (value, context) =>
  u64(CHAINS[plainKey(scalarText(value))] ?? value, context)

/** A name that is not in the table is left out, which costs only requests. */
export const cachedChains: Parser<'all' | bigint[]> = (value, context) => {
  if (value === 'all' || value === 'none') return value === 'all' ? value : []
  const ids = list((name) => CHAINS[plainKey(scalarText(name))] ?? name)(value, context)
  return ids.filter((id) => /^\d+$/.test(scalarText(id))).map((id) => u64(id, context))
}

export const percent: Parser<number> = (value, context) => {
  const share = count(value, context)
  if (share > 100) throw new InvalidValue(context, 'a whole number from 0 to 100', value)
  return share
}

/** An empty variable, as CI sets for a missing secret, means none. */
export const rpcUrl: Parser<string | undefined> = (value, context) =>
  optional(text)(value, context) || undefined

const WARNING_CODES: Record<string, number> = {
  license: 1878,
  'code-size': 5574,
  'init-code-size': 3860,
  'func-mutability': 2018,
  'unused-var': 2072,
  'unused-param': 5667,
  'unused-return': 9302,
  'virtual-interfaces': 5815,
  'missing-receive-ether': 3628,
  shadowing: 2519,
  'same-varname': 8760,
  'unnamed-return': 6321,
  unreachable: 5740,
  'pragma-solidity': 3420,
  'constructor-visibility': 2462,
  'transient-storage': 2394,
  'too-many-warnings': 4591,
  'transfer-deprecated': 9207,
  'natspec-memory-safe-assembly-deprecated': 2424,
}

/** A solc warning, by its number or by forge's name for it. */
export const errorCode: Parser<number> = (value, context) => {
  const name = scalarText(value)
  const code = WARNING_CODES[name] ?? Number.parseFloat(name)
  if (Number.isInteger(code)) return code
  const names = Object.keys(WARNING_CODES).join(', ')
  throw new InvalidValue(context, `a solc error code, or one of ${names}`, value)
}

/** Written as `["path", [codes]]`. */
export const errorCodesFrom: Parser<[string, number[]]> = (value, context) => {
  if (!Array.isArray(value)) throw new InvalidValue(context, '["path", [codes]]', value)
  return [path(value[0], context), list(errorCode)(value[1], context)]
}

const SOLC_OUTPUTS = [
  'abi',
  'devdoc',
  'userdoc',
  'metadata',
  'ir',
  'irOptimized',
  'irOptimizedAst',
  'storageLayout',
  'transientStorageLayout',
  'evm.assembly',
  'evm.legacyAssembly',
  'evm.methodIdentifiers',
  'evm.gasEstimates',
  'evm.bytecode',
  'evm.deployedBytecode',
]

/** The name of an output of solc. forge also takes `storage-layout`, `gasestimates` and the like. */
export const solcOutput: Parser<string> = (value, context) => {
  const given = text(value, context)
  const short = (name: string): string => plainKey(name).replace(/^evm\./, '')
  const name = SOLC_OUTPUTS.find((name) => short(name) === short(given))
  if (name === undefined && !/^(evm|ewasm)\b/.test(given)) {
    throw new InvalidValue(context, `one of ${SOLC_OUTPUTS.join(', ')}`, value)
  }
  return name ?? given
}

/** forge refuses a bare version, which would mean "or a later one". */
export const versionRange: Parser<string> = (value, context) => {
  const range = text(value, context).trim()
  if (!/^[<>=^~*]/.test(range)) throw new InvalidValue(context, '"=0.8.30" or ">=0.8.30"', value)
  return range
}

function withAliases<T>(parser: Parser<T>, aliases: Record<string, NoInfer<T>>): Parser<T> {
  return (value, context) => parser(aliases[scalarText(value).toLowerCase()] ?? value, context)
}

export const denyLevel = withAliases(oneOf('never', 'warnings', 'notes'), {
  false: 'never',
  true: 'warnings',
  warning: 'warnings',
  note: 'notes',
})

export const depthMode = withAliases(oneOf('fixed', 'random'), { uniform: 'random' })

export const fsAccess = withAliases(oneOf('none', 'read', 'write', 'read-write'), {
  false: 'none',
  true: 'read-write',
  readwrite: 'read-write',
})

/** A fork that changed only the difficulty or the number of blobs runs as the one before it. */
const hardforkName = withAliases(oneOf(...EVM_VERSIONS), {
  muirglacier: 'istanbul',
  arrowglacier: 'london',
  grayglacier: 'london',
  bpo1: 'osaka',
  bpo2: 'osaka',
})

export const hardfork: Parser<EvmVersion> = (value, context) =>
  hardforkName(text(value, context).replace(/^eth(ereum)?:/i, ''), context)

const endpointTable = section({
  url: text,
  auth: optional(text),
  retries: optional(count),
  retryBackoff: optional(count),
  computeUnitsPerSecond: optional(count),
})

export type RpcEndpoint = ReturnType<typeof endpointTable>

export const rpcEndpoint: Parser<RpcEndpoint> = (value, context) => {
  if (typeof value === 'string') return endpointTable({ url: value }, context)
  const { endpoint, endpoints, ...rest } = Object(value)
  return endpointTable({ url: endpoint ?? endpoints?.[0], ...rest }, context)
}
