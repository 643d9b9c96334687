import type { Address, Answer, Call, Hex, MaybePromise, Outcome, World } from '#evm'
import type { Family } from '../define.ts'
import type { ArgumentsOf, ResultOf } from '../signature-types.ts'

type NameIn<Signatures> = Signatures extends `${infer Name}(${string}` ? Name : never

type ArgumentsNamed<Signatures, Name extends string, Types extends string> = Readonly<
  ArgumentsOf<Extract<Signatures, `${Name}(${string}`>, Types>
>

/** A call that a precompile makes. */
export interface PrecompileRequest {
  target: string
  data?: Hex | Uint8Array
  value?: bigint
  /** Defaults to all that a call can be given: 63/64 of the gas that is left. */
  gasLimit?: bigint
  isStatic?: boolean
}

/** What a precompile works with during one call. Its methods need no `this`. */
export interface PrecompileContext<
  Types extends string = never,
  Events extends string = never,
  Errors extends string = never,
> {
  /** The call to the precompile. */
  readonly call: Call
  /** A write in a static call halts that call. */
  readonly world: World
  gasLeft(): bigint
  /** Charges gas. If there is not as much left, the call halts here. */
  useGas(amount: bigint): void
  /** Emits one of the declared `events`. */
  emit<Name extends NameIn<Events>>(name: Name, args: ArgumentsNamed<Events, Name, Types>): void
  /** Emits a log of up to four topics. */
  log(topics: readonly (Hex | Uint8Array)[], data?: Hex | Uint8Array): void
  /** Makes one of the declared `errors`, to be thrown. */
  error<Name extends NameIn<Errors>>(name: Name, args: ArgumentsNamed<Errors, Name, Types>): Error
  /** Calls an account from the precompile's address, and charges the gas that it uses. Await it. */
  send(request: PrecompileRequest): MaybePromise<Outcome>
}

/** One function of a precompile. */
export interface PrecompileFunction {
  readonly signature: string
  readonly description: string
  readonly handler: (context: never, args: never) => unknown
}

/** Declares one function. The signature gives its selector, its types and its Solidity form. */
export type DeclareFunction<Types extends string, Events extends string, Errors extends string> = <
  const Signature extends string,
  const Result extends ResultOf<Signature, Types>,
>(
  signature: Signature,
  description: string,
  handler: (
    context: PrecompileContext<Types, Events, Errors>,
    args: ArgumentsOf<Signature, Types>,
  ) => MaybePromise<Result>,
) => PrecompileFunction

interface Common<Types extends string, Events extends string, Errors extends string> {
  /** It starts warm. A standard precompile's address replaces that precompile. */
  address: string
  /** Whether the account has a byte of code, which Solidity checks for. True with `functions`. */
  hasCode?: boolean
  /** Structs and enums that the signatures use, such as `'struct Pair { address a; address b; }'`. */
  types?: readonly Types[]
  /** Such as `'Minted(address indexed to, uint256 amount)'`. */
  events?: readonly Events[]
  /** Such as `'TooMuch(uint256 limit)'`. */
  errors?: readonly Errors[]
}

/** The price of every call, before what `useGas` adds. One that was given less runs out of gas. */
type Price = bigint | ((input: Hex) => bigint)

export type PrecompileDefinition<
  Types extends string = never,
  Events extends string = never,
  Errors extends string = never,
> = Common<Types, Events, Errors> &
  (
    | {
        gas: Price
        /** Gives the call's output. Throw a `CheatError` to revert. */
        run(
          input: Hex,
          context: PrecompileContext<Types, Events, Errors>,
        ): MaybePromise<Hex | Uint8Array>
        functions?: undefined
      }
    | {
        /** Names the interface and the constant that `cheatvm generate` writes. */
        name: string
        gas?: Price
        functions(declare: DeclareFunction<Types, Events, Errors>): readonly PrecompileFunction[]
        run?: undefined
      }
  )

/** What the Solidity interface of a precompile is made from. */
export interface PrecompileInterface {
  /** Its functions and types. It is never installed. */
  readonly family: Family
  readonly events: readonly string[]
  readonly errors: readonly string[]
}

/** The part of the context that the EVM serves. */
export type PrecompileHost = Omit<PrecompileContext, 'emit' | 'error'>

/** A chain's own precompile, as `definePrecompile` makes it. */
export interface Precompile {
  readonly address: Address
  readonly hasCode: boolean
  /** Undefined for one that takes raw bytes. */
  readonly declared: PrecompileInterface | undefined
  run(host: PrecompileHost): MaybePromise<Answer>
}
