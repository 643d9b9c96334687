import type { Abi, AbiError, AbiEvent } from 'abitype'
import type { InlineConfig } from '../config/inline.ts'
import type { Hex } from '../config/values.ts'
import type { Diagnostic } from '../errors.ts'

/** What is known about a contract without reading its code. */
export interface Contract {
  /**
   * `source:name`, as forge prints it. Where several compilers or profiles built the source, the
   * name has the suffix of its artifact, as in `Token.0.8.26` or `Token.fast`.
   */
  id: string
  /** Relative to the root, with forward slashes. */
  source: string
  name: string
  /** The compiler's version, such as `0.8.26`. */
  version: string
  /** The compiler profile: `default`, or one of `additional_compiler_profiles`. */
  profile: string
  isViaIr: boolean
  /** The absolute path of its artifact in `out`. */
  artifactPath: string
  /** False for interfaces and abstract contracts. */
  hasCode: boolean
  constructorTakesArguments: boolean
  /** The selector of each external function, by signature, inherited ones included. */
  selectors: Record<string, Hex>
  /** Those of the signatures that the ABI lacks, such as a library's that can change state. */
  outsideAbi: string[]
  inlineConfig?: InlineConfig
  /** What `dynamic_test_linking` made its source and that one's imports get from cheatcodes, as `source:name`. */
  linkedPaths?: string[]
}

export interface ByteRange {
  start: number
  length: number
}

/** Where library addresses go, by source and library name. */
export type LinkReferences = Record<string, Record<string, ByteRange[]>>

/** Creation or deployed code, with its libraries linked. */
export interface Code {
  bytes: Uint8Array
  linkReferences: LinkReferences
  /** By the AST id of the variable. Empty for creation code. */
  immutableReferences: Record<string, ByteRange[]>
  /** In solc's compressed form. */
  sourceMap: string
}

export interface ContractDetails {
  abi: Abi
  creation: Code
  deployed: Code
  /** The source behind each file index of this contract's source maps. */
  sourceIds: Record<number, string>
  /** solc's output for the contract, with whatever `extra_output` asked for. */
  output: Record<string, unknown>
}

/** `source:name` without any suffix, which is how code refers to a library. */
export function qualifiedName({ source, name }: Contract): string {
  return `${source}:${name}`
}

/** A library for `LIBRARY_DEPLOYER` to create, in order from nonce 0, before any test contract. */
export interface Library {
  contract: Contract
  /** In lower case. */
  address: Hex
}

/** All that `openBuild` needs. It is small, and can be sent to a worker. */
export interface BuildDescriptor {
  root: string
  out: string
  /** The folder that has the artifacts, if `out` is read-only and does not. */
  standInForOut?: string
  /** As in the config, unless the imports have needed it to be on. */
  scopesRemappings?: boolean
  /** Where the compiled data is. */
  directory: string
  /** The name of the index in that directory. */
  index: string
}

/** A compiled project. Code is read from the cache on first use. */
export interface Build {
  readonly descriptor: BuildDescriptor
  /** In forge's order, which is that of their artifact paths. */
  readonly contracts: readonly Contract[]
  readonly libraries: readonly Library[]
  /** Every source unit, imported ones included. */
  readonly sources: readonly string[]
  /** The text of a source unit, in the form that source maps count bytes in. */
  sourceText(source: string): string
  /** The distinct errors and events of all contracts. */
  errorsAndEvents(): { errors: readonly AbiError[]; events: readonly AbiEvent[] }
  details(contract: Contract): ContractDetails
}

export type Progress =
  | { kind: 'fetching'; version: string }
  /** Sent at the start, and whenever a part of the work ends. Never sent for a warm cache. */
  | {
      kind: 'compiling'
      versions: string[]
      /** Those that run as solc-js, although `cheatvm solc install` has a native build of them. */
      installable: string[]
      files: number
      done: number
    }

export interface CompileOptions {
  /**
   * Compiles as `forge test` does: all of `src`, and those files of `test` that this accepts,
   * with what they import. It gets a path relative to the root and the names of the contracts in
   * that file. Without it, everything is compiled, scripts too, as by `forge build`.
   */
  testFiles?: (source: string, contractNames: readonly string[]) => boolean
  /**
   * Also leaves out those files of `test` that can have no test whose name this accepts, be it
   * their own or an inherited one.
   */
  testNames?: (name: string) => boolean
  /** Also takes tests from `script`, as forge does when it has a filter. */
  testScripts?: boolean
  /**
   * Whether a filter selects a test of this contract, which only its ABI can tell for sure. forge
   * builds only the test files that have such a contract, and that decides the addresses of
   * libraries and which sources are built twice.
   */
  isSelected?: (contract: Contract) => boolean
  /** Compiles only these source units of a build, with what they import. */
  entries?: readonly string[]
  /**
   * Changes what solc gets, but for imports and pragmas. An equal id and version must mean equal
   * changes. In the cache, later versions supersede earlier ones.
   */
  rewrite?: { id: string; version?: string; apply(source: string, text: string): string }
  /** Set to false to leave `out` alone. */
  publishes?: boolean
  onProgress?: (progress: Progress) => void
}

export interface CompileResult {
  build: Build
  /** The sources that solc had to compile: none when the cache was warm. */
  compiled: string[]
  /** solc's warnings about those sources, less the ignored ones. */
  warnings: Diagnostic[]
}

/** The account that creates libraries before tests, as in forge. */
export const LIBRARY_DEPLOYER = '0x1f95d37f27ea0dea9c252fc09d5a6eaa97647353'
