export const FORGE_VERSIONS = ['1.7', '1.8'] as const
export type ForgeVersion = (typeof FORGE_VERSIONS)[number]

/**
 * Where the versions of forge give different results: each rule, with the first version that has it.
 * Code asks for a rule and never for a version. docs/forge-versions.md describes them for users.
 */
const FIRST_VERSIONS = {
  /** `isolate` is on unless the project sets it. */
  isolatesByDefault: '1.8',
  /** So is `dynamic_test_linking`. */
  linksDynamicallyByDefault: '1.8',
  /** That setting leaves scripts as they are, and `creationCode` in modifiers. */
  linksSparingly: '1.8',
  /** A dependency keeps its own meaning of a prefix, and a narrow remapping hides no broader one. */
  scopesRemappings: '1.8',
  /** A filtered run also compiles the files of `test` that are no tests, imported or not. */
  compilesFixtures: '1.8',
  /** Libraries are deployed through the CREATE2 factory, so their code decides their addresses. */
  deploysLibrariesByCreate2: '1.8',
  /** What `fee`, `txGasPrice` and `blobhashes` set holds in isolated calls, for each fork and snapshot. */
  keepsCheatedFees: '1.8',
  /** A constructor that `deployCode` runs sees the test's `tx.origin`, and not zero. */
  deploysWithOrigin: '1.8',
  /** SELFDESTRUCT removes a contract that an earlier isolated call of the transaction created. */
  remembersCreations: '1.8',
  /** A transaction that halts loses its deals and its isolated calls, as one that reverts does. */
  undoesHalts: '1.8',
  /** The history contract of EIP-2935 exists, and follows `roll` and `setBlockhash`. */
  hasBlockHistory: '1.8',
  /** Selecting or rolling a fork keeps the hardfork, and does not bring in Osaka. */
  keepsHardforkOnForks: '1.8',
  /** On a fork of Arbitrum, `ArbSys.arbBlockNumber()` gives the fork's block. */
  answersArbSys: '1.8',
  /** On the OP Stack, Osaka means Karst and not Jovian. */
  runsKarst: '1.8',
  /** A transaction that begins with a chain id of BSC has that chain's P-256 precompile. */
  hasBscP256: '1.8',
  /** A low-level call of `lastCallGas` gets the sixth field, `gasStateUsed`. */
  reportsStateGas: '1.8',
  /** `load` reads the storage of a precompile, and does not refuse it. */
  loadsFromPrecompiles: '1.8',
  /** A slot that `store` has written never gets an arbitrary value, and one that has got one keeps it. */
  settlesArbitrarySlots: '1.8',
  /** `dumpState` lists new contracts first, in the order of their creation. */
  dumpsInCreationOrder: '1.8',
  /** Recording a state diff warms no slot or account, so it changes no gas. */
  recordsWithoutWarming: '1.8',
  /** The first state diff begins with the deployment of the libraries that the test links. */
  recordsLinkedLibraries: '1.8',
  /** `getStateDiff` leaves out the nonce of a creation that was reverted. */
  omitsRevertedNonces: '1.8',
  /** Tracing puts no reason into the empty revert that follows a call to an account with no code. */
  keepsEmptyReverts: '1.8',
  /** `expectRevert` compares a failure that has no data as `EvmError: OutOfGas` and the like. */
  matchesEvmErrors: '1.8',
  /** Its `reverter` may be a call that halted, or the innermost of nested creations. */
  blamesInnermostFailure: '1.8',
  /** With `allow_internal_expect_revert`, it waits through calls that succeed. */
  awaitsInternalRevert: '1.8',
  /** A failed `expectEmit` names the events and parameters, from the project's ABIs. */
  namesMismatchedEvents: '1.8',
  /** It says so if the two logs differ in their number of topics. */
  countsMismatchedTopics: '1.8',
  /** `skip` works after a call that reverted. */
  skipsAfterRevert: '1.8',
  /** `parseJson` encodes an array as one of fixed size where the project's struct has that. */
  infersFixedArrays: '1.8',
  /** `getCode` and its kin take a compiler profile where they take a version. */
  findsArtifactsByProfile: '1.8',
  /** `deriveKey` refuses an index of 2^31 or more, and does not wrap it around. */
  refusesHardenedIndexes: '1.8',
} as const satisfies Record<string, ForgeVersion>

/** What `getFoundryVersion` tells tests. */
const RELEASES: Record<ForgeVersion, string> = {
  '1.7': '1.7.1+4072e48705.1778226655.dist',
  '1.8': '1.8.0+2a5df2c4d8.1787399759.dist',
}

export type ForgeRules = Readonly<
  Record<keyof typeof FIRST_VERSIONS, boolean> & { release: string }
>

export function rulesOf(version: ForgeVersion = '1.7'): ForgeRules {
  const rules = Object.entries(FIRST_VERSIONS).map(([rule, first]) => [
    rule,
    FORGE_VERSIONS.indexOf(version) >= FORGE_VERSIONS.indexOf(first),
  ])
  return { ...Object.fromEntries(rules), release: RELEASES[version] }
}
