import { type AbiValue, HOOK_NAMES } from '#cheatcodes'
import {
  type Address,
  type Call,
  type Frame,
  type Log,
  mismatch,
  type Outcome,
  type StorageAccess,
  type World,
} from '#evm'

export interface RunningTest {
  /** `source:name` for a Solidity test, and else the titles of the suites around the test. */
  readonly suite: string
  /** A signature or a title. It is `setUp()` while a Solidity suite is deployed and set up. */
  readonly name: string
  /** The address of a Solidity test's contract. */
  readonly address?: Address
}

export type TestEnding = 'passed' | 'failed' | 'skipped'

/** A function call, an event or an error that one of the project's contracts declares. */
export interface DecodedItem {
  readonly name: string
  /** Such as `transfer(address,uint256)`. */
  readonly signature: string
  readonly args: readonly AbiValue[]
  /** Such as `transfer(alice, 5)`, with the names of the addresses that have one. */
  readonly text: string
}

export interface SolidityFrame {
  /** Such as `Vault.withdraw`. */
  readonly name: string
  /** Known only to an inspector that `followsSource`. */
  readonly location?: { readonly source: string; readonly line: number; readonly column: number }
}

/** What every hook of an inspector gets first. Its methods need no `this`. */
export interface TestContext<State, Finding> {
  /** The inspector's own state. Change it in place. */
  readonly state: State
  /** Undefined outside a test, as in a script or in mocha's `before`. */
  readonly test: RunningTest | undefined
  /** Adds a finding, which must be plain data. */
  report(finding: Finding): void
  /** Fails the running test. */
  fail(message: string): never
}

type Reading = 'balance' | 'nonce' | 'code' | 'storage' | 'originalStorage' | 'transientStorage'

/** What the hooks that run inside a transaction get first. Nothing is decoded until it is asked for. */
export interface InspectorContext<State, Finding> extends TestContext<State, Finding> {
  readonly world: Pick<World, Reading> & { readonly block: Readonly<World['block']> }
  /** The calls in progress, outermost first. In `enter` and `exit`, the last is the hook's own. */
  readonly calls: readonly Call[]
  /** An account's label, or else the name of its contract, or else its address. */
  nameOf(address: Address): string
  /** The name of the project's contract whose code an account has. */
  contractAt(address: Address): string | undefined
  decodeCall(call: Call): DecodedItem | undefined
  /** The values that a successful call has returned. */
  decodeResult(call: Call, outcome: Outcome): readonly AbiValue[] | undefined
  decodeLog(log: Log): DecodedItem | undefined
  /** Reads revert data, which may also be an `Error(string)` or a `Panic(uint256)`. */
  decodeError(data: Uint8Array): DecodedItem | undefined
  /** The Solidity stack, innermost frame first. */
  stack(): SolidityFrame[]
}

export interface InspectorDefinition<State = undefined, Finding = unknown> {
  /** Heads its findings and its failures. */
  name: string
  /** Makes the initial state, which is copied and restored as a family's is. */
  state?: () => State
  /** Gives `stack()` internal functions and lines. It follows every instruction, which is slow. */
  followsSource?: boolean
  startTest?(context: TestContext<State, Finding>): void
  endTest?(context: TestContext<State, Finding>, ending: TestEnding): void
  enter?(context: InspectorContext<State, Finding>, call: Call): void
  exit?(context: InspectorContext<State, Finding>, call: Call, outcome: Outcome): void
  log?(context: InspectorContext<State, Finding>, log: Log): void
  storage?(context: InspectorContext<State, Finding>, access: StorageAccess): void
  step?(context: InspectorContext<State, Finding>, frame: Frame): void
  /**
   * Makes a list of findings shorter, as by adding them up. It also gets its own earlier results.
   * Without it, equal findings are kept once.
   */
  merge?(findings: Finding[]): Finding[]
  /** The text that is printed for a finding. */
  format?(finding: Finding): string
}

/** Watches a whole run. */
export interface Inspector<State = unknown, Finding = unknown>
  extends Readonly<InspectorDefinition<State, Finding>> {
  readonly kind: 'inspector'
}

const HOOKS = ['startTest', 'endTest', ...HOOK_NAMES]
const FUNCTIONS = [...HOOKS, 'state', 'merge', 'format']
const FIELDS = ['name', 'followsSource', ...FUNCTIONS]

/**
 * Declares an inspector, for `inspectors` in cheatvm.config.ts or in `createRuntime`.
 *
 * @example
 * const noSelfCalls = defineInspector({
 *   name: 'noSelfCalls',
 *   enter({ fail, nameOf }, { caller, target }) {
 *     if (caller === target) fail(`${nameOf(target)} called itself`)
 *   },
 * })
 */
export function defineInspector<State = undefined, Finding = unknown>(
  definition: InspectorDefinition<State, Finding>,
): Inspector<State, Finding> {
  const { name } = Object(definition)
  if (typeof name !== 'string' || name === '') throw mismatch("an inspector's name", 'text', name)
  const given = Object.entries(definition).filter(([, value]) => value !== undefined)
  for (const [field, value] of given) {
    // A misspelt hook would check nothing, and every test would pass.
    if (!FIELDS.includes(field))
      throw mismatch(`each field of the inspector "${name}"`, `one of ${FIELDS.join(', ')}`, field)
    if (FUNCTIONS.includes(field) && typeof value !== 'function')
      throw mismatch(`\`${field}\` of the inspector "${name}"`, 'a function', value)
  }
  if (!given.some(([field]) => HOOKS.includes(field)))
    throw new TypeError(`the inspector "${name}" needs a hook: ${HOOKS.join(', ')}`)
  return { ...definition, kind: 'inspector' }
}
