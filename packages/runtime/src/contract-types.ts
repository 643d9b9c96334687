// What the file from `cheatvm generate` is written in, and how a contract's name leads to its types.

import type {
  Addressable,
  BaseContract,
  BlockTag,
  Contract,
  ContractDeployTransaction,
  ContractEvent,
  ContractEventName,
  ContractEventPayload,
  ContractFactory,
  ContractMethod,
  ContractRunner,
  ContractTransaction,
  ContractTransactionResponse,
  DeferredTopicFilter,
  EventLog,
  FunctionFragment,
  Indexed,
  Interface,
  Listener,
  Log,
  Overrides,
  Result,
  Typed,
} from 'ethers'

declare global {
  /** `cheatvm generate` fills these in. */
  namespace Cheatvm {
    /** By name: the `contract`, and the constructor's `args` if it can be deployed. */
    interface Contracts {}
    /** The methods for the cheatcodes of cheatvm.config.ts. */
    interface Cheats {}
  }
}

type Entries = Cheatvm.Contracts

/** A name that is known only at run time cannot be checked, and passes. */
type OneOf<Name extends string, Known> = string extends Name
  ? Name
  : Name extends Known
    ? Name
    : Known & string

/** Solidity tests and scripts get no types. Until types are generated, no contract has any. */
type Untyped = [keyof Entries] extends [never] ? string : `${string}.${'t' | 's'}.sol:${string}`

type Deployable = {
  [Name in keyof Entries]: 'args' extends keyof Entries[Name] ? Name : never
}[keyof Entries]

/** Checks that a name is that of a contract, an interface or a library. */
export type ContractName<Name extends string> = OneOf<Name, keyof Entries | Untyped>

/** Checks that a name is that of a contract with code. */
export type DeployableName<Name extends string> = OneOf<Name, Deployable | Untyped>

/** What `deploy` gives for a name, such as `ContractOf<'Vault'>`. */
export type ContractOf<Name extends string> = Name extends keyof Entries
  ? Entries[Name] extends { contract: infer Instance }
    ? Instance
    : never
  : Contract

/** The arguments of a contract's constructor. */
export type ConstructorArguments<Name extends string> = Name extends keyof Entries
  ? Entries[Name] extends { args: infer Args extends unknown[] }
    ? OrTyped<Args>
    : never
  : unknown[]

/** The constructor's arguments, which can be left out if there are none, and then the overrides. */
export type DeployParameters<Name extends string> =
  [] extends ConstructorArguments<Name>
    ? [args?: Readonly<ConstructorArguments<Name>>, overrides?: Overrides]
    : [args: Readonly<ConstructorArguments<Name>>, overrides?: Overrides]

export type IntegerInput = bigint | number | `${bigint}`
export type AddressInput = string | Addressable | Promise<string>

/** A struct or several results: an array, whose members can also be read by name. */
export type Decoded<Members extends unknown[], Named> = Members &
  Omit<Named, keyof unknown[] | 'then' | 'toArray' | 'toObject' | 'getValue'> & {
    toArray(deep?: boolean): Members
    toObject(): Named
    toObject(deep: boolean): ReturnType<Result['toObject']>
  }

type OrTyped<Args extends unknown[]> = { [Index in keyof Args]: Args[Index] | Typed }

type Mutability = 'view' | 'nonpayable' | 'payable'

type OverridesFor<Kind> = Kind extends 'payable' ? Overrides : Omit<Overrides, 'value'>

/** ethers tells overloads apart by the number of arguments, which can rule out one of these. */
type Form = 'any' | 'plain' | 'overridden'

type WithOverrides<Args extends unknown[], Kind, Allowed> = Allowed extends 'plain'
  ? Args
  : Allowed extends 'overridden'
    ? [...args: Args, overrides: OverridesFor<Kind>]
    : [...args: Args, overrides?: OverridesFor<Kind>]

interface Callable<Args extends unknown[], Output, Outcome> {
  (...args: Args): Promise<Outcome>
  name: string
  fragment: FunctionFragment
  getFragment(...args: Args): FunctionFragment
  populateTransaction(...args: Args): Promise<ContractTransaction>
  staticCall(...args: Args): Promise<Output>
  staticCallResult(...args: Args): Promise<Result>
  send(...args: Args): Promise<ContractTransactionResponse>
  estimateGas(...args: Args): Promise<bigint>
}

/** A function of a contract. */
export type Method<
  Args extends unknown[],
  Output,
  Kind extends Mutability,
  Allowed extends Form = 'any',
> = Callable<
  WithOverrides<OrTyped<Args>, Kind, Allowed>,
  Output,
  Kind extends 'view' ? Output : ContractTransactionResponse
>

/** The arguments of an event as a filter or a matcher takes them, and as a log holds them. */
export interface EventTypes<Inputs extends unknown[], Outputs> {
  inputs: Inputs
  outputs: Outputs
}

/** Each table is by signature. It has a plain name only where that is overloaded. */
export interface AbiTypes {
  functions: object
  events: object
  errors: object
}

type NameIn<Signature> = Signature extends `${infer Name}(${string}` ? Name : never

/** A table by signature and by name. A name that ethers finds ambiguous is `never`, and drops out. */
type ByName<Table> = {
  [Key in keyof Table as [Table[Key]] extends [never]
    ? never
    : Key | Exclude<NameIn<Key>, keyof Table>]: Table[Key]
}

interface Filter<Outputs> extends DeferredTopicFilter {
  readonly '~outputs': Outputs
}

interface FilterMaker<Inputs extends unknown[], Outputs>
  extends Pick<ContractEvent, keyof ContractEvent> {
  (...args: Topics<Inputs>): Filter<Outputs>
  /** It exists only in the types. */
  readonly '~outputs': Outputs
}

type Topics<Inputs extends unknown[]> = {
  [Index in keyof Inputs]?: Inputs[Index] | readonly Inputs[Index][] | Typed | null
}

type Filters<Events> = {
  [Key in keyof Events]: Events[Key] extends EventTypes<infer Inputs, infer Outputs>
    ? FilterMaker<Inputs, Outputs>
    : never
}

type Spread<Outputs> = Outputs extends { toArray(): infer Members extends unknown[] }
  ? Members
  : never

export type TypedEventLog<Outputs> = Omit<EventLog, 'args'> & { readonly args: Outputs }

interface Subscribe<Self> {
  <Outputs>(
    event: { readonly '~outputs': Outputs },
    listener: (...args: [...Spread<Outputs>, ContractEventPayload]) => void,
  ): Promise<Self>
  (event: ContractEventName, listener: Listener): Promise<Self>
}

type Replaced = 'interface' | 'filters' | 'connect' | 'attach' | 'queryFilter' | 'getFunction'

/** The methods that return `this`, which `Omit` would turn into a plain BaseContract. */
interface Chaining {
  waitForDeployment(): Promise<this>
  on: Subscribe<this>
  once: Subscribe<this>
  addListener: Subscribe<this>
  off(event: ContractEventName, listener?: Listener): Promise<this>
  removeListener(event: ContractEventName, listener: Listener): Promise<this>
  removeAllListeners(event?: ContractEventName): Promise<this>
}

interface ContractCore<Abi extends AbiTypes>
  extends Omit<BaseContract, Replaced | keyof Chaining>,
    Chaining {
  /** Its `~abi` exists only in the types. */
  readonly interface: Interface & { readonly '~abi': Abi }
  readonly filters: Filters<ByName<Abi['events']>>
  connect(runner: ContractRunner | null): TypedContract<Abi>
  attach(target: string | Addressable): TypedContract<Abi>
  getFunction<Key extends keyof ByName<Abi['functions']>>(key: Key): ByName<Abi['functions']>[Key]
  getFunction<Found extends ContractMethod = ContractMethod>(key: string | FunctionFragment): Found
  queryFilter<Outputs>(
    event: { readonly '~outputs': Outputs },
    from?: BlockTag,
    to?: BlockTag,
  ): Promise<TypedEventLog<Outputs>[]>
  queryFilter(event: ContractEventName, from?: BlockTag, to?: BlockTag): Promise<(EventLog | Log)[]>
}

/** An ethers contract. A function with the name of one of its members goes by its signature. */
export type TypedContract<Abi extends AbiTypes> = ContractCore<Abi> &
  Omit<ByName<Abi['functions']>, keyof BaseContract | 'then'>

interface TypedFactory<Args extends unknown[], Instance>
  extends Pick<ContractFactory, 'bytecode' | 'runner'> {
  readonly interface: Instance extends { interface: infer Abi } ? Abi : never
  deploy(
    ...args: WithOverrides<Args, 'payable', 'any'>
  ): Promise<Instance & { deploymentTransaction(): ContractTransactionResponse }>
  getDeployTransaction(
    ...args: WithOverrides<Args, 'payable', 'any'>
  ): Promise<ContractDeployTransaction>
  attach(target: string | Addressable): Instance
  connect(runner: ContractRunner | null): TypedFactory<Args, Instance>
}

/** The ethers factory of a contract, such as `FactoryOf<'Vault'>`. */
export type FactoryOf<Name extends string> = Name extends keyof Entries
  ? TypedFactory<ConstructorArguments<Name>, ContractOf<Name>>
  : ContractFactory<unknown[], Contract>

type Table = 'events' | 'errors'

/** Undefined for a contract that has no types. */
type TableOf<Instance, Kind extends Table> = 0 extends 1 & Instance
  ? undefined
  : Instance extends { interface: { '~abi': infer Abi extends AbiTypes } }
    ? ByName<Abi[Kind]>
    : undefined

/** Checks that a contract has an event or a custom error of this name or signature. */
export type MemberName<Instance, Kind extends Table, Name extends string> =
  TableOf<Instance, Kind> extends object ? OneOf<Name, keyof TableOf<Instance, Kind>> : Name

// biome-ignore lint/suspicious/noExplicitAny: a predicate gets the decoded value, not the input
type Predicate = (actual: any) => unknown

type Members<Value> = { readonly [Key in keyof Value]: Expected<Value[Key]> }

type Expected<Value> =
  | Predicate
  | Typed
  | Indexed
  | Promise<Value>
  | (Value extends Addressable | Uint8Array | Promise<unknown> ? Value : Members<Value>)

/** What `withArgs` takes for an event or a custom error. */
export type ExpectedValues<Instance, Kind extends Table, Name extends string> =
  TableOf<Instance, Kind> extends Record<Name, { inputs: infer Inputs extends unknown[] }>
    ? string extends Name
      ? unknown[]
      : { [Index in keyof Inputs]: Expected<Inputs[Index]> }
    : unknown[]
