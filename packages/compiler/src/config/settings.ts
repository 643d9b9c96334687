import { EVM_VERSIONS } from './evm-version.ts'
import {
  cachedChains,
  chainId,
  denyLevel,
  depthMode,
  errorCode,
  errorCodesFrom,
  fsAccess,
  hardfork,
  percent,
  rpcEndpoint,
  rpcUrl,
  solcOutput,
  versionRange,
} from './special-values.ts'
import {
  address,
  bytes32,
  count,
  countOrMax,
  dictionary,
  flag,
  list,
  oneOf,
  optional,
  or,
  type Parsed,
  type Parser,
  path,
  section,
  text,
  u32,
  u64,
  u64OrMax,
  u256,
} from './values.ts'

const DEFAULT_SENDER = '0x1804c8AB1F12E6bbf3894d4083f33e07309d1f38'
const evmVersion = oneOf(...EVM_VERSIONS)
const bytecodeHash = oneOf('ipfs', 'bzzr1', 'none')
const off = or(flag, false)
const on = or(flag, true)
const many = <T>(item: Parser<T>): Parser<T[]> => or(list(item), [])

const campaign = {
  includeStorage: on,
  includePushBytes: on,
  maxFuzzDictionaryAddresses: or(countOrMax, 15_728_640),
  maxFuzzDictionaryValues: or(countOrMax, 9_830_400),
  maxFuzzDictionaryLiterals: or(countOrMax, 6_553_600),
  gasReportSamples: or(u32, 256),
  /** In seconds. When set, it replaces `runs`. */
  timeout: optional(u32),
  corpusDir: optional(path),
}

const corpusTuning = [
  'corpus_gzip',
  'corpus_min_mutations',
  'corpus_min_size',
  'show_edge_coverage',
  'sancov_edges',
  'sancov_trace_cmp',
  'corpus_random_sequence_weight',
  'evm_edge_coverage_collision_free',
  'evm_edge_coverage_include_call_depth',
  'frontier_dir',
  'frontier_limit',
  ...['splice', 'repeat', 'interleave', 'prefix', 'suffix', 'abi', 'cmp'].map(
    (kind) => `mutation_weight_${kind}`,
  ),
]

const fuzz = {
  ...campaign,
  runs: or(u32, 256),
  seed: optional(u256),
  failOnRevert: on,
  maxTestRejects: or(u32, 65_536),
  dictionaryWeight: or(percent, 40),
  failurePersistDir: or(path, 'cache/fuzz'),
  showLogs: off,
}

const invariant = {
  ...campaign,
  runs: or(u32, 256),
  depth: or(u32, 500),
  /** Under `random`, each run has a depth from `minDepth` to `depth`. */
  depthMode: or(depthMode, 'fixed'),
  minDepth: or(u32, 1),
  failOnRevert: off,
  callOverride: off,
  dictionaryWeight: or(percent, 80),
  payableValueWeight: or(percent, 50),
  shrinkRunLimit: or(u32, 5000),
  maxAssumeRejects: or(u32, 65_536),
  failurePersistDir: or(path, 'cache/invariant'),
  showMetrics: on,
  maxTimeDelay: optional(u32),
  maxBlockDelay: optional(u32),
  checkInterval: or(u32, 1),
}

const coverage = {
  report: or(list(oneOf('summary', 'lcov', 'html', 'debug', 'bytecode', 'attribution')), [
    'summary',
  ]),
  reportFile: or(path, 'lcov.info'),
  includeLibs: off,
  excludeTests: off,
  /** Globs of sources that are left out of the report. */
  skipFiles: many(text),
}

/** These are added to `verbosity` and `labels`. */
const tracing = { verbosity: or(count, 0), labels: or(dictionary(address, text), {}) }

const traceLayout = [
  'compact_labels',
  'decode_internal',
  'disable_labels',
  'external_identification_timeout',
  'trace_depth',
]

const optimizerDetails = {
  peephole: optional(flag),
  inliner: optional(flag),
  jumpdestRemover: optional(flag),
  orderLiterals: optional(flag),
  deduplicate: optional(flag),
  cse: optional(flag),
  constantOptimizer: optional(flag),
  simpleCounterForLoopUncheckedIncrement: optional(flag),
  yul: optional(flag),
  yulDetails: optional(
    section({ stackAllocation: optional(flag), optimizerSteps: optional(text) }),
  ),
}

const compilerProfile = {
  name: text,
  viaIr: optional(flag),
  evmVersion: optional(evmVersion),
  optimizer: optional(flag),
  optimizerRuns: optional(u32),
  bytecodeHash: optional(bytecodeHash),
}

const restriction = {
  paths: text,
  version: optional(versionRange),
  viaIr: optional(flag),
  bytecodeHash: optional(bytecodeHash),
  optimizerRuns: optional(u32),
  minOptimizerRuns: optional(u32),
  maxOptimizerRuns: optional(u32),
  evmVersion: optional(evmVersion),
  minEvmVersion: optional(evmVersion),
  maxEvmVersion: optional(evmVersion),
}

/** Every setting that we read, under the camelCase form of forge's name, with forge's default. */
export const SETTINGS = {
  src: path,
  test: or(path, 'test'),
  script: or(path, 'script'),
  out: path,
  libs: list(path),
  includePaths: many(path),
  cache: on,
  cachePath: or(path, 'cache'),
  force: off,
  /** Only those that the settings list: `resolveRemappings` gives all that are in force. */
  remappings: many(text),
  autoDetectRemappings: on,
  /** Each as `path:name:address`. */
  libraries: many(text),
  /** Globs of sources that are not compiled. */
  skip: many(text),

  /** A version, or the path of a native compiler. `--use` overrides it. */
  solc: optional(text),
  offline: off,
  /** For a native compiler's command line. */
  extraArgs: many(text),
  /** What solc targets. Tests run on it too, unless `hardfork` is set. */
  evmVersion: or(evmVersion, 'osaka'),
  hardfork: optional(hardfork),
  optimizer: off,
  optimizerRuns: or(u32, 200),
  optimizerDetails: optional(section(optimizerDetails)),
  viaIr: off,
  /** Both need solc 0.8.35. The second implies `viaIr`. */
  experimental: off,
  viaSsaCfg: off,
  bytecodeHash: or(bytecodeHash, 'ipfs'),
  cborMetadata: on,
  useLiteralContent: off,
  /** Unset means the default of the version of forge that the project follows. So for `isolate`. */
  dynamicTestLinking: optional(flag),
  revertStrings: optional(oneOf('default', 'strip', 'debug', 'verboseDebug')),
  extraOutput: many(solcOutput),
  extraOutputFiles: many(solcOutput),
  ast: off,
  ignoredErrorCodes: or(list(errorCode), [1878, 5574, 3860, 2394, 9207, 2424]),
  ignoredErrorCodesFrom: many(errorCodesFrom),
  ignoredWarningsFrom: many(path),
  deny: or(denyLevel, 'never'),
  additionalCompilerProfiles: many(section(compilerProfile)),
  compilationRestrictions: many(section(restriction)),

  /** Regular expressions, but for the two paths, which are globs. */
  matchTest: optional(text),
  noMatchTest: optional(text),
  matchContract: optional(text),
  noMatchContract: optional(text),
  matchPath: optional(text),
  noMatchPath: optional(text),
  noMatchCoverage: optional(text),
  coverage: section(coverage, ['ir_minimum', 'lcov_version']),
  tracing: section(tracing, traceLayout),
  testFailuresFile: or(path, 'cache/test-failures'),
  /** Unset or 0 means one for each core. */
  threads: optional(count),
  verbosity: or(count, 0),
  showProgress: off,
  liveLogs: off,
  gasReports: or(list(text), ['*']),
  gasReportsIgnore: many(text),
  gasReportsIncludeTests: off,
  snapshots: or(path, 'snapshots'),
  gasSnapshotCheck: off,
  gasSnapshotEmit: on,
  /** `timeout` is in seconds, for the tests of one mutant. */
  mutation: section(
    { timeout: optional(u32), optimizerRuns: optional(u32), viaIr: optional(flag) },
    ['include_operators', 'exclude_operators'],
  ),
  broadcast: or(path, 'broadcast'),
  fuzz: section(fuzz, [
    ...corpusTuning,
    'failure_persist_file',
    'payable_value_weight',
    'run',
    'worker',
  ]),
  invariant: section(invariant, [...corpusTuning, 'show_solidity', 'workers']),

  /** Addresses are in lower case. */
  sender: or(address, DEFAULT_SENDER),
  txOrigin: or(address, DEFAULT_SENDER),
  initialBalance: or(u256, 2n ** 96n - 1n),
  /** Unset means 31337, or the chain of the fork. */
  chainId: optional(chainId),
  gasLimit: or(u64OrMax, 2 ** 30),
  gasPrice: optional(u64),
  blockNumber: or(u256, 1),
  blockTimestamp: or(u256, 1),
  blockBaseFeePerGas: or(u64, 0),
  blockCoinbase: or(address, '0'.repeat(40)),
  blockDifficulty: or(u64, 0),
  blockPrevrandao: or(bytes32, '0'.repeat(64)),
  /** Unset means `gasLimit`. */
  blockGasLimit: optional(u64OrMax),
  disableBlockGasLimit: off,
  enableTxGasLimit: off,
  network: optional(oneOf('ethereum', 'optimism', 'tempo', 'monad')),
  optimism: off,
  memoryLimit: or(u64, 2 ** 27),
  codeSizeLimit: optional(count),
  isolate: optional(flag),
  create2Deployer: or(address, '0x4e59b44847b379578588920ca78fbf26c0b4956c'),
  alwaysUseCreate2Factory: off,
  create2LibrarySalt: or(bytes32, '0'.repeat(64)),

  ffi: off,
  fsPermissions: list(section({ access: fsAccess, path })),
  allowInternalExpectRevert: off,
  assertionsRevert: on,
  legacyAssertions: off,
  uncheckedCheatcodeArtifacts: off,
  promptTimeout: or(count, 120),
  /** `out` holds the types that the EIP-712 cheatcodes look up by name. */
  bindJson: section({ out: or(path, 'utils/JsonBindings.sol') }, ['include', 'exclude']),
  /** By lower-case address. */
  labels: or(dictionary(address, text), {}),

  /** By alias. `${VARIABLE}` in a URL is left for whoever uses the endpoint to expand. */
  rpcEndpoints: or(dictionary(text, rpcEndpoint), {}),
  ethRpcUrl: rpcUrl,
  ethRpcTimeout: optional(count),
  ethRpcHeaders: many(text),
  forkBlockNumber: optional(u64),
  forkRetries: optional(count),
  forkRetryBackoff: optional(count),
  noStorageCaching: off,
  /** `endpoints` is `all`, `remote` or a regular expression. */
  rpcStorageCaching: section({ chains: or(cachedChains, 'all'), endpoints: or(text, 'all') }),
}

export type Settings = Parsed<typeof SETTINGS>
export type FuzzConfig = Settings['fuzz']
export type InvariantConfig = Settings['invariant']

/** A project's settings, as plain data that can be sent to a worker. Paths are absolute. */
export interface Config extends Settings {
  root: string
  profile: string
  /** The version of forge to follow. Until a project is opened, only the options have a say. */
  forge?: '1.7' | '1.8'
  /** Whether `dynamicTestLinking` spares scripts and modifiers. That version decides. */
  linksSparingly?: boolean
  /** Whether dependencies keep their own meanings of a prefix. That version decides this too. */
  scopesRemappings?: boolean
  /** Whether no filter leaves out the files of `test` that are no tests. So for this one. */
  compilesFixtures?: boolean
  /** Every profile that foundry.toml declares. */
  profiles: string[]
  /** The name of a Hardhat config that has no foundry.toml to stand in for it. */
  hardhatConfig?: string
  /** Variables from `.env` that the environment did not set already. */
  dotenv: Record<string, string>
  /** Unknown keys, and settings that would change results but are not honoured. Show them. */
  warnings: string[]
}
