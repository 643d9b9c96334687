import type {
  Address,
  Answer,
  BlockValues,
  Call,
  DeferredAnswer,
  Frame,
  Log,
  Machine,
  MaybePromise,
  Outcome,
  StorageAccess,
  World,
} from '#evm'
import { CHEATS_ADDRESS, VM_ADDRESS } from './addresses.ts'
import type { CheatSettings } from './settings.ts'
import type { ArgumentsOf, ResultOf } from './signature-types.ts'

/** What a family's hooks and handlers work with. */
export interface HookContext<State> {
  /** The family's own state. Change it in place. */
  readonly state: State
  readonly world: World
  readonly block: BlockValues
  /** Nested calls, the running frame and the hardfork. */
  readonly evm: Machine
  readonly settings: CheatSettings
  /** The state of another installed family. */
  readonly stateOf: <Other>(family: Family<Other>) => Other
  /** @internal Any family's state, for reading only, which spares copying it. */
  readonly peekAt: <Other>(family: Family<Other>) => Readonly<Other>
}

export interface CheatContext<State> extends HookContext<State> {
  /** The call to the cheat address. Its `caller` is the contract that used the cheatcode. */
  readonly call: Call
}

export interface CheatOptions {
  /** Marks a cheatcode that must see other calls, which only the interceptor backend can serve. */
  needsInterceptor?: boolean
  /**
   * Marks a built-in cheatcode that reads or changes something outside the EVM, and nothing in it.
   * The replay of a failure gets its recorded answer. Users' cheatcodes never run in a replay.
   */
  isExternal?: boolean
  /** Marks a deprecated cheatcode, with the name of the one to use. */
  replacedBy?: string
  /** @internal Whether a call with this well-formed data is sure to succeed and do nothing, which spares decoding it. */
  isIdle?(data: Uint8Array): boolean
  /** @internal Says that the handler reads `call.data` itself, and may be given no arguments. */
  skipsDecoding?: boolean
  /** @internal Whether to answer this call although a fork denies cheatcodes to its caller. */
  admits?(context: CheatContext<unknown>, args: unknown[]): boolean
}

export interface Cheat<State = unknown, Signature extends string = string> extends CheatOptions {
  readonly signature: Signature
  readonly description: string
  /** Its `stack` leads to the declaration, for faults that the handler does not throw itself. */
  readonly origin?: Error
  handle(context: CheatContext<State>, args: unknown[]): unknown
}

/** Declares one cheatcode. The signature gives its selector, its types and its Solidity form. */
export type DeclareCheat<State, Types extends string = never> = <
  const Signature extends string,
  // As a const parameter, it makes a returned `[a, b]` a tuple and `'0x01'` hex.
  const Result extends ResultOf<Signature, Types>,
>(
  signature: Signature,
  description: string,
  handler: (
    context: CheatContext<State>,
    args: ArgumentsOf<Signature, Types>,
  ) => MaybePromise<Result>,
  options?: CheatOptions,
) => Cheat<State, Signature>

// biome-ignore lint/suspicious/noConfusingVoidType: lets a hook end with no return statement
export type Optional<Value> = Value | undefined | void

/** The hooks of an Inspector, with the family's context first. `enter` is spared cheat calls. */
export interface FamilyHooks<State> {
  /**
   * Whether the hooks have anything to do. It is asked after each use of the family's state by a
   * cheatcode, and while it is false they cost nothing. Without it they always run.
   */
  isActive?(state: State): boolean
  enter?(context: HookContext<State>, call: Call): Optional<Answer | DeferredAnswer>
  exit?(context: HookContext<State>, call: Call, outcome: Outcome): Optional<Answer>
  log?(context: HookContext<State>, log: Log): Optional<Uint8Array>
  storage?(context: HookContext<State>, access: StorageAccess): void
  step?(context: HookContext<State>, frame: Frame): Optional<Uint8Array>
}

/** What lets the calls and instructions that a family does not need stay in the core. */
interface Sparing<State> {
  /**
   * @internal How deep the calls are that `enter` and `exit` need, by default all. They also hear of
   * cheat calls, creations, failures, and calls to an address given to `evm.watchCallsTo`.
   */
  watchedDepth?(state: State): number
  /** @internal The opcodes that `step` needs, by default all. */
  readonly stepsOn?: readonly number[]
  /** @internal Spares `exit` the calls to a cheat address. */
  readonly ignoresCheatCalls?: boolean
}

export interface FamilyDefinition<State, Types extends string, Signature extends string>
  extends FamilyHooks<State>,
    Sparing<State> {
  name: string
  /** Where the cheatcodes answer. Defaults to the `Cheats` address. */
  address?: Address
  /** Structs and enums that the signatures use, such as `'struct Pair { address a; address b; }'`. */
  types?: readonly Types[]
  /**
   * Makes the initial state: an object without `#private` fields. Every test and fuzz run gets a
   * deep copy of what `setUp` left. Frozen objects are shared, with all that they hold.
   */
  state?: () => State
  cheats?: (cheat: DeclareCheat<State, Types>) => readonly Cheat<State, Signature>[]
  /** Answers calls to the family's address that no cheatcode takes. */
  fallback?(context: CheatContext<State>): Optional<Answer>
  /** The default for the family's cheatcodes. It is true for a family that has hooks. */
  needsInterceptor?: boolean
  /** The default for the family's cheatcodes. */
  isExternal?: boolean
}

/** Cheatcodes that belong together, with their state and hooks. */
export interface Family<
  State = unknown,
  Types extends string = string,
  Signature extends string = string,
> extends FamilyHooks<State>,
    Sparing<State> {
  readonly name: string
  readonly address: Address
  readonly types: readonly Types[]
  readonly state: () => State
  readonly cheats: readonly Cheat<State, Signature>[]
  /** Makes `exit` run before expectations have turned a revert into a success. */
  readonly seesRealOutcomes?: boolean
  fallback?(context: CheatContext<State>): Optional<Answer>
}

/**
 * Declares a family of cheatcodes.
 *
 * @example
 * const clock = defineCheatcodes({
 *   name: 'clock',
 *   cheats: (cheat) => [
 *     cheat('skipDays(uint256 days)', 'Moves time forward.', ({ block }, [days]) => {
 *       block.timestamp += days * 86_400n
 *     }),
 *   ],
 * })
 */
export function defineCheatcodes<
  State = undefined,
  const Types extends string = never,
  Signature extends string = never,
>(definition: FamilyDefinition<State, Types, Signature>): Family<State, Types, Signature> {
  const { enter, exit, log, storage, step } = definition
  const needsInterceptor =
    definition.needsInterceptor ?? [enter, exit, log, storage, step].some(Boolean)
  const declare: DeclareCheat<State, Types> = (signature, description, handler, options) => ({
    signature,
    description,
    // Stacks for Foundry's hundreds of cheatcodes would slow down every start.
    origin: definition.address === VM_ADDRESS ? undefined : new Error(),
    handle: handler as Cheat<State>['handle'],
    needsInterceptor,
    isExternal: definition.isExternal,
    ...options,
  })
  return {
    ...definition,
    address: (definition.address?.toLowerCase() as Address | undefined) ?? CHEATS_ADDRESS,
    types: definition.types ?? [],
    state: definition.state ?? (() => undefined as State),
    cheats: definition.cheats?.(declare) ?? [],
  }
}
