import type { Address, Endpoint, Hex, RemoteChains } from '#evm'
import type { ForgeRules } from './forge-rules.ts'
import type { AbiItem } from './format/revert.ts'

export interface FilePermission {
  /** An absolute path. The permission covers everything below it. */
  readonly path: string
  readonly access: 'read' | 'write' | 'read-write' | 'none'
}

/** A compiled contract. The getters may read from disk. */
export interface Artifact {
  readonly name: string
  /** The source file, relative to the project root. */
  readonly sourcePath: string
  readonly compilerVersion: string
  readonly compilerProfile: string
  /** The absolute path of its file in the output folder. */
  readonly artifactPath: string
  /** The contracts that `dynamic_test_linking` may have made it get from cheatcodes, as `source:name`. */
  readonly linkedPaths?: readonly string[]
  /** Linked. Undefined when it needs a library that has no address. */
  readonly creationCode: Hex | undefined
  readonly deployedCode: Hex | undefined
  /** The byte ranges of the deployed code that its constructor fills in. */
  readonly immutableRanges: readonly { readonly start: number; readonly length: number }[]
  readonly abi: readonly unknown[]
  /** solc's `storageLayout` output, when the project asks for it. */
  readonly storageLayout: unknown
}

export type StructDefinition = readonly [
  qualifiedName: string,
  fields: readonly string[],
  types: readonly string[],
]

/** What cheatcodes know of the project and of the test that is running. */
export interface CheatSettings {
  /** Those of the version of forge that the project follows. */
  rules: ForgeRules
  /** The absolute path that relative paths start from. */
  root: string
  /** The absolute path of the output folder. */
  outDirectory: string
  /** Its files are read in place of those in the output folder, which are out of date. */
  standInForOut?: string
  /** The absolute path of the folder in which scripts record their broadcasts. */
  broadcastDirectory: string
  /** The file that `forge bind-json` writes, from which EIP-712 types are read by name. */
  bindingsPath: string
  /** The structs of the compiled sources, from which JSON objects take the order of their keys. */
  structs: () => readonly StructDefinition[]
  /** The names and pieces of string literals that hold a text, where a short secret is a coincidence. */
  sourcePhrases: (text: string) => readonly string[]
  /** The events of the compiled sources, as their ABIs have them. */
  events: () => readonly AbiItem[]
  /** Applies the project's remappings to a path, as for an import in the source `importer`. */
  remap: (importer: string, path: string) => string
  artifacts: () => readonly Artifact[]
  /** Whether `dynamic_test_linking` makes tests get the contracts of this source from cheatcodes. */
  isLinked: (source: string) => boolean
  /** When false, `getCode` and its kin read the output folder and not `artifacts`. */
  knowsArtifacts: boolean
  /** Brings the output folder up to date for a contract that is about to be read from it. */
  refreshArtifact?: (query: { file?: string; name?: string }) => Promise<unknown> | undefined
  /** The command that runs the tests, for `isContext`. */
  command: 'test' | 'coverage' | 'snapshot'
  /** The test contract that is running. */
  runningArtifact: Artifact | undefined
  /** Describes revert data as forge does, with the project's custom errors decoded. */
  describeRevert: (data: Uint8Array) => string
  /** Such as `event Paid(address indexed to)`, for the message of a mismatch in `expectEmit`. */
  eventSignature: (topic: Hex) => string | undefined
  /** Starts as the process's variables and `.env`. `setEnv` changes it for later tests too. */
  environmentVariables: Map<string, string>
  filePermissions: readonly FilePermission[]
  /** Hears the real path of what a cheatcode is about to write, make or remove. */
  beforeFileChange?: (path: string) => void
  allowsFfi: boolean
  /** How long a user's handler may take to settle. 0 is no limit. */
  handlerTimeoutSeconds: number
  promptTimeoutSeconds: number
  allowsInternalExpectRevert: boolean
  /** Whether a failed assertion reverts, or only marks the test as failed. */
  assertionsRevert: boolean
  /** Whether forge would trace the test, without which it refuses to record instructions. */
  isTracing: boolean
  /** Whether the whole project runs under `isolate`. Forge's cheatcodes ignore the inline setting. */
  isolatesCalls: boolean
  /** Whether the running test is, by whichever setting. */
  isolatesTest: boolean
  alwaysUsesCreate2Factory: boolean
  create2Deployer: Address
  /** The account that runs tests, and the default for broadcasts. */
  sender: Address
  labels: ReadonlyMap<Address, string>
  /** Aliases and their URLs, with `${VARIABLES}` not yet filled in. */
  rpcEndpoints: ReadonlyMap<string, string>
  /** How to talk to a URL or an alias. Its headers may hold `${VARIABLES}` too. */
  endpointOptions: (urlOrAlias: string) => Omit<Endpoint, 'url'>
  remoteChains: RemoteChains
  /** Asks an endpoint for something that may change. The replay of a failure gets the same answer. */
  recorded: <Answer>(ask: () => Promise<Answer>) => Promise<Answer>
  /** Seeds the random cheatcodes. The runner gives each fuzz run another. */
  seed: bigint
}
