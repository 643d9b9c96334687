import type { TypedTransaction } from '@ethereumjs/tx'
import type { JsonRpcSigner } from 'ethers'
import type { TraceCall } from '#analysis'
import type { Family } from '#cheatcodes'
import type { Address, Hardfork, Hex, Inspector } from '#evm'
import type { CheatvmConfig } from '#project'
import type { BuiltInCheats } from './built-in-cheats.generated.ts'
import type { BytesLike, CheatsOf, IntegerLike } from './cheat-types.ts'
import type { ContractOf, DeployableName, DeployParameters } from './contract-types.ts'

/** Each option beats what the project's cheatvm.config.ts and foundry.toml say. */
export interface RuntimeOptions<Families extends Family = Family> extends CheatvmConfig {
  /** Families made with `defineCheatcodes`. They take the place of those in the config file. */
  cheatcodes?: readonly Families[]
  /** The Foundry project. By default, the nearest folder with a foundry.toml. None is needed. */
  root?: string | URL
  /** Defaults to the project's `evm_version`, or to `osaka`. */
  hardfork?: Hardfork
  /** Whether the limits of a real chain on code size and gas apply. Defaults to true. */
  chainLimits?: boolean
  /** How many accounts are funded, and with how many wei. Defaults to ten with 10,000 ether each. */
  accounts?: { count?: number; balance?: IntegerLike }
  /** A `wall` clock follows real time, and moves at least a second with each block. Defaults to `still`. */
  clock?: 'still' | 'wall'
  /** In a `market` the base fee starts at 1 gwei and moves by EIP-1559. Defaults to `fixed`. */
  fees?: 'fixed' | 'market'
  /** Whether each block has another `block.prevrandao`. Defaults to `fixed`. */
  prevRandao?: 'fixed' | 'changing'
  /** Values of the block that the chain starts with. */
  firstBlock?: FirstBlock
  /** Starts from a live chain's state. A string is its `url`. */
  fork?: string | ForkOptions
}

export interface FirstBlock {
  chainId?: IntegerLike
  number?: IntegerLike
  timestamp?: IntegerLike
  gasLimit?: IntegerLike
  baseFee?: IntegerLike
  coinbase?: string
}

export interface ForkOptions {
  /** An http(s) URL, or an alias of `rpc_endpoints`. */
  url: string
  /** Defaults to the latest block. */
  blockNumber?: bigint | number
  headers?: Readonly<Record<string, string>>
  /** Whether state at `blockNumber` is kept on disk for later runs. Defaults to true. */
  caches?: boolean
}

/** An EIP-1193 provider. */
export interface Provider {
  // biome-ignore lint/suspicious/noExplicitAny: the result that ethers and viem expect
  request(args: { readonly method: string; readonly params?: unknown }): Promise<any>
  on(event: string, listener: (...args: unknown[]) => void): unknown
  removeListener(event: string, listener: (...args: unknown[]) => void): unknown
}

/** A call, or a creation when it has no `to`. */
export interface Message {
  /** Any address. Defaults to the first account. */
  from?: string
  to?: string
  data?: BytesLike
  value?: IntegerLike
  /** Defaults to the most that a transaction may have, or for a call to the block's gas limit. */
  gas?: IntegerLike
}

/** How a call or transaction ended. */
export interface Execution {
  status: 'success' | 'revert' | 'halt'
  /** Why it failed, in forge's words. */
  reason: string | undefined
  /** Return or revert data. */
  output: Hex
  /** With the intrinsic gas, and after refunds. */
  gasUsed: bigint
  logs: { address: Address; topics: Hex[]; data: Hex }[]
  createdAddress: Address | undefined
}

/** The calls and logs of a transaction, decoded with the project's ABIs and labels. */
export interface CallTrace {
  root: TraceCall
  /** In the layout of `cheatvm test -vvvv`. */
  text: string
}

/** A chain with cheatcodes. Requests run one at a time, in the order in which they are made. */
export interface Runtime<Families = never> {
  /** The funded accounts: those of anvil and Hardhat. */
  readonly accounts: readonly [Address, Address, Address, Address, ...Address[]]
  /** The cheatcodes. Pranks, expectations and mocks apply to the calls that follow. */
  readonly cheats: ([Families] extends [never] ? Cheatvm.Cheats : CheatsOf<Families>) &
    BuiltInCheats
  /** For ethers' `BrowserProvider` and viem's `custom` transport. */
  readonly provider: Provider
  /**
   * Compiles a contract if need be, and deploys it with its libraries. `cheatvm generate` types it.
   *
   * @param name Such as `Token` or `src/Token.sol:Token`.
   */
  deploy<Name extends string>(
    name: DeployableName<Name>,
    ...rest: DeployParameters<Name>
  ): Promise<ContractOf<Name>>
  /** An ethers signer for one of `accounts`, by its index, or for any address. */
  getSigner(account?: number | string): Promise<JsonRpcSigner>
  /** Runs a message and undoes it. A revert is a result, not a rejection. */
  call(message: Message): Promise<Execution>
  /** Mines a message, or a signed transaction: one of `@ethereumjs/tx`, or its bytes. */
  send(transaction: Message | Pick<TypedTransaction, 'serialize'> | BytesLike): Promise<Execution>
  /** Takes a transaction's hash, response or receipt, a revert's error, or what `call` or `send` gives. */
  trace(transaction: string | object): Promise<CallTrace>
  /**
   * Returns a function that runs `setUp` the first time, and afterwards puts the chain back to
   * where that left it.
   *
   * @example
   * const deployed = runtime.fixture(() => runtime.deploy('Counter'))
   * it('starts at zero', async () => expect(await (await deployed()).count()).to.equal(0n))
   */
  fixture<Value>(setUp: () => Promise<Value> | Value): () => Promise<Value>
  /** Observes calls or answers them, until the function that it returns is called. */
  inspect(hooks: Hooks): () => void
  /** What each inspector has reported since this was last called. It is then not printed. */
  takeFindings(): Record<string, unknown[]>
}

/** An inspector whose hooks may end with no return statement. */
export type Hooks = {
  [Name in keyof Inspector]: Inspector[Name] extends
    | ((...args: infer Args) => infer Result)
    | undefined
    ? // biome-ignore lint/suspicious/noConfusingVoidType: a hook with no return statement
      (...args: Args) => Result | void
    : never
}
