import { inspect } from 'node:util'
import {
  type Address,
  type Answer,
  type Call,
  type CheatAddress,
  type CheatService,
  checksumAddress,
  type Draft,
  type HookFault,
  type Host,
  type Inspector,
  type MaybePromise,
  NO_BYTES,
  toHex,
} from '#evm'
import { decodeAbi, isPlainCall, selectorOf } from './abi/decode.ts'
import { encodeAbi } from './abi/encode.ts'
import { AbiError, type AbiValue } from './abi/types.ts'
import { CONSOLE_ADDRESS, callCostAt, VM_ADDRESS } from './addresses.ts'
import { CheatError, encodeCheatcodeError } from './cheat-error.ts'
import { withDeadline } from './deadline.ts'
import type { Cheat, CheatContext, Family } from './define.ts'
import { failWith, performAnswer } from './faults.ts'
import { InstalledFamily, type Surroundings } from './installed-family.ts'
import type { CheatSettings } from './settings.ts'
import { Drafts, type SavedFamilyState } from './state/family-state.ts'
import { DispatchTable, formatSelector, type TableEntry } from './table.ts'
import { Tape } from './tape.ts'
import { tapedInspector, tapedMachine } from './taped-machine.ts'

function failure(message: string, gasUsed: bigint): Answer {
  return { status: 'revert', output: encodeCheatcodeError(message), gasUsed }
}

function qualifiedName({ family, name }: TableEntry): string {
  return `${family.address === VM_ADDRESS ? 'vm' : 'cheats'}.${name}`
}

/** A handler's fault, with the stack of its declaration. */
function handlerFault(entry: TableEntry, fault: string, Kind: ErrorConstructor = Error): Error {
  const error = new Kind(`${qualifiedName(entry)} ${fault}`)
  const declaration = entry.cheat.origin?.stack
  if (declaration) error.stack = declaration.replace(/.*/, () => String(error))
  return error
}

/** What each call of a cheatcode needs to know. */
interface Route {
  readonly address: Address
  readonly entry: TableEntry
  readonly installed: InstalledFamily
  readonly handle: Cheat['handle']
  readonly isIdle: Cheat['isIdle']
  readonly skipsDecoding: boolean
  /** Its answer when it succeeds with no result. */
  readonly success: Answer
  /** Whether its answer depends on its arguments alone. */
  readonly isPure: boolean
  readonly isExternal: boolean
  readonly isRefused: boolean
}

function admits({ entry: { cheat, inputs }, installed }: Route, call: Call): boolean {
  try {
    return cheat.admits?.(installed.contextFor(call), decodeAbi(inputs, call.data, 4)) === true
  } catch (error) {
    if (error instanceof AbiError) return false
    throw error
  }
}

/** Answers calls to the cheat addresses of one EVM, and holds the state of its families. */
export class Dispatcher implements CheatService {
  readonly addresses: readonly CheatAddress[]
  readonly settings: CheatSettings
  readonly table: DispatchTable
  readonly tape = new Tape()
  /** How often a cheatcode has been called that may reach outside the EVM. */
  externalCalls = 0
  /** How often one has been called whose answer may depend on more than its arguments. */
  impureCalls = 0
  private inspectorCount = 0
  private readonly host: Host
  private readonly drafts = new Drafts()
  private readonly families: readonly InstalledFamily[]
  private readonly taped: readonly InstalledFamily[]
  private readonly withFallback: readonly InstalledFamily[]
  private readonly used: InstalledFamily[] = []
  private readonly installed = new Map<Family, InstalledFamily>()
  /** By selector, for the address that it was last sent to. */
  private readonly routes = new Map<number, Route>()
  /** Families whose state the running handler has reached through `stateOf`. */
  private readonly borrowed: InstalledFamily[] = []

  /** Hooks run in the order of `families`. Those that are also in `custom` are users' own. */
  constructor(
    host: Host,
    families: readonly Family[],
    settings: CheatSettings,
    custom: readonly Family[] = [],
  ) {
    this.host = host
    this.settings = settings
    this.table = new DispatchTable(families, custom)
    this.addresses = this.table.addresses.map(describeAddress)
    const surroundings: Surroundings = {
      host,
      evm: host,
      drafts: this.drafts,
      used: this.used,
      settings,
      stateOf: (family) => this.borrow(family),
      peekAt: (family) => this.stateOf(family),
      updateBorrowed: () => this.updateBorrowed(),
    }
    const taped = { ...surroundings, evm: tapedMachine(this.tape, host), tape: this.tape }
    this.families = families.map(
      (family) => new InstalledFamily(family, custom.includes(family) ? taped : surroundings),
    )
    this.taped = this.families.filter(({ isTaped }) => isTaped)
    this.withFallback = this.families.filter(({ family }) => family.fallback)
    for (const installed of this.families) this.installed.set(installed.family, installed)
  }

  /** What a user's code has failed the running transaction with, or else the last one. */
  get fault(): HookFault | undefined {
    return this.host.inspectors.fault
  }

  /** A family's state as it is now, for reading only. */
  stateOf<State>(family: Family<State>): Readonly<State> {
    return this.find(family).state.forReading as State
  }

  /** The families whose hooks are on, less those built-in ones whose state has never changed. */
  watchingFamilies(): Family[] {
    const watching: Family[] = []
    for (const { isWatching, family } of this.used) if (isWatching) watching.push(family)
    for (const { isWatching, family } of this.taped) if (isWatching) watching.push(family)
    return watching
  }

  /** Changes a family's state from outside a cheatcode. */
  update<State>(family: Family<State>, change: (state: State) => void): void {
    const installed = this.find(family)
    change(installed.state.forWriting as State)
    installed.updateActivity()
  }

  /** Gives a family the state that it started with. */
  reset(family: Family): void {
    const installed = this.find(family)
    installed.state.restore(installed.state.unused, false)
    installed.updateActivity()
  }

  /** Resets families, until the function that it returns gives them their present state again. */
  setAside(families: readonly Family[]): () => void {
    const restore = this.saveState(families.map((family) => this.find(family)))
    for (const family of families) this.reset(family)
    return () => restore(true)
  }

  /** Adds a user's hooks ahead of the families, until the function that it returns is called. */
  inspect(hooks: Inspector): () => void {
    const { tape, host } = this
    const name = `inspect ${++this.inspectorCount}`
    const inspector = tapedInspector(tape, host, tapedMachine(tape, host), name, hooks)
    return host.inspectors.watch(inspector, 'inspector', true).remove
  }

  /** What a family's hooks need to be run from outside a call. */
  contextOf(family: Family, call: Call): CheatContext<unknown> {
    return this.find(family).contextFor(call)
  }

  /** Saves the state of users' families, which a replay does not bring back. */
  saveTapedState(): () => void {
    const restore = this.saveState(this.taped)
    return () => restore(true)
  }

  /** Every call of an invariant test saves, and most families are never used. */
  saveState(families: readonly InstalledFamily[] = this.used): (isLastUse: boolean) => void {
    // With `map`, V8 discards this optimised code in the middle of a campaign.
    const saved = new Array<SavedFamilyState>(families.length)
    for (let index = 0; index < families.length; index++)
      saved[index] = (families[index] as InstalledFamily).state.save()
    return (isLastUse) => {
      for (let index = 0; index < families.length; index++) {
        const installed = families[index] as InstalledFamily
        const { state } = installed
        const hasChanged = state.restore(saved[index] ?? state.unused, isLastUse)
        if (hasChanged && !installed.isTaped) installed.updateActivity()
      }
      // A replay leaves the state of taped families alone, so it cannot tell what has changed.
      for (const installed of this.taped) installed.updateActivity()
    }
  }

  draftState(): Draft {
    return this.tape.draft(this.drafts.begin())
  }

  answer(call: Call): MaybePromise<Answer> {
    const address = call.codeAddress
    const cost = callCostAt(address)
    if (call.gasLimit < cost) {
      const message = `a cheatcode call costs ${cost} gas, but was given ${call.gasLimit}`
      return failure(message, call.gasLimit)
    }
    const selector = selectorOf(call.data)
    const route = selector === undefined ? undefined : this.routeOf(address, selector)
    if (route ? !route.isPure : address !== CONSOLE_ADDRESS) this.impureCalls++
    if (!route) return this.answerUnknown(call, selector, cost)
    const user = call.kind === 'delegatecall' ? call.target : call.caller
    if (
      call.depth > 0 &&
      this.host.forks?.mayCallCheatcodes(user) === false &&
      !admits(route, call)
    ) {
      const remedy = 'see `vm.allowCheatcodes(address)`'
      return failure(`cheatcodes are not enabled for ${checksumAddress(user)}; ${remedy}`, cost)
    }
    if (route.isIdle && isPlainCall(route.entry.inputs, call.data) && route.isIdle(call.data)) {
      return route.success
    }
    if (!route.isExternal) return this.run(route, call, cost)
    this.externalCalls++
    this.host.reruns.barOuter()
    const run = (): MaybePromise<Answer> => this.run(route, call, cost)
    return (
      (route.installed.isTaped
        ? performAnswer(this.tape, this.host, run)
        : this.tape.perform(run)) ??
      failure(`${qualifiedName(route.entry)} has no recorded answer to replay`, cost)
    )
  }

  private routeOf(address: Address, selector: number): Route | undefined {
    // As a signed number it needs no allocation.
    const known = this.routes.get(selector | 0)
    if (known?.address === address) return known
    const entry = this.table.find(address, selector)
    if (!entry) return undefined
    const { family, name, cheat } = entry
    const installed = this.find(family)
    const route = {
      address,
      entry,
      installed,
      handle: cheat.handle,
      isIdle: cheat.isIdle,
      skipsDecoding: cheat.skipsDecoding === true,
      success: { status: 'success', output: NO_BYTES, gasUsed: callCostAt(address) } as const,
      // Being declared `pure` is not enough: `vm.getEvmVersion` is.
      isPure: (family.name === 'assertions' || name === 'toString') && !installed.isTaped,
      isExternal: cheat.isExternal === true || installed.isTaped,
      isRefused: cheat.needsInterceptor === true && this.host.backend === 'precompile',
    }
    this.routes.set(selector | 0, route)
    return route
  }

  private answerUnknown(call: Call, selector: number | undefined, cost: bigint): Answer {
    const installed = this.withFallback.find(({ family }) => family.address === call.codeAddress)
    const answer = installed?.answerFallback(call)
    if (answer) return cost === 0n ? answer : { gasUsed: cost, ...answer }
    if (selector === undefined) {
      return failure(`missing cheatcode selector: the calldata is ${toHex(call.data)}`, cost)
    }
    const remedy =
      call.codeAddress === VM_ADDRESS
        ? 'you may have a mismatch between the `Vm` interface (likely in `forge-std`) and the `forge` version'
        : 'check that the Solidity interface matches the installed cheatcodes'
    return failure(`unknown cheatcode with selector ${formatSelector(selector)}; ${remedy}`, cost)
  }

  private run(route: Route, call: Call, cost: bigint): MaybePromise<Answer> {
    const { installed, entry, handle, isRefused, skipsDecoding } = route
    if (isRefused) {
      const reason = 'it must see other calls, and a precompile sees only its own'
      const message = `${qualifiedName(entry)} needs the interceptor backend: ${reason}`
      this.host.refusals.add(qualifiedName(entry))
      // As a plain revert it could be caught, or pass for one of a handler's own.
      const error = Object.assign(new Error(message), { stack: `Error: ${message}` })
      return { ...failWith(error, this.tape, this.host, message), gasUsed: cost }
    }
    let args: AbiValue[]
    try {
      const isSpared = skipsDecoding && isPlainCall(entry.inputs, call.data)
      args = isSpared ? [] : decodeAbi(entry.inputs, call.data, 4)
    } catch (error) {
      if (!(error instanceof AbiError)) throw error
      const message = `cannot decode the arguments of ${entry.canonical}: ${error.message}`
      return failure(`${qualifiedName(entry)}: ${message}`, cost)
    }
    let result: unknown
    try {
      result = handle(installed.contextFor(call), args)
    } catch (error) {
      return this.fail(installed, entry, error, cost)
    }
    if (!isThenable(result)) return this.succeed(route, result)
    const seconds = this.settings.handlerTimeoutSeconds
    const pending = installed.isTaped
      ? withDeadline(result, seconds, (reason) => handlerFault(entry, reason))
      : Promise.resolve(result)
    return pending.then(
      (value) => this.succeed(route, value),
      (error) => this.fail(installed, entry, error, cost),
    )
  }

  private succeed({ installed, entry, success }: Route, result: unknown): Answer {
    this.updateActivity(installed)
    if (entry.outputs.length === 0) return success
    return { status: 'success', output: encodeResult(entry, result), gasUsed: success.gasUsed }
  }

  private fail(family: InstalledFamily, entry: TableEntry, error: unknown, cost: bigint): Answer {
    this.updateActivity(family)
    if (!(error instanceof CheatError)) {
      throw error instanceof Error ? error : handlerFault(entry, `threw ${inspect(error)}`)
    }
    const { data, isVerbatim } = error.options
    if (data) return { status: 'revert', output: data, gasUsed: cost }
    return failure(isVerbatim ? error.message : `${qualifiedName(entry)}: ${error.message}`, cost)
  }

  private updateActivity(installed: InstalledFamily): void {
    installed.updateActivity()
    this.updateBorrowed()
  }

  private updateBorrowed(): void {
    while (this.borrowed.length > 0) this.borrowed.pop()?.updateActivity()
  }

  private borrow<State>(family: Family<State>): State {
    const installed = this.find(family)
    if (!this.borrowed.includes(installed)) this.borrowed.push(installed)
    return installed.state.forWriting as State
  }

  private find(family: Family): InstalledFamily {
    const installed = this.installed.get(family)
    if (!installed) throw new TypeError(`the family "${family.name}" is not installed`)
    return installed
  }
}

function describeAddress(address: Address): CheatAddress {
  const isFoundrys = address === VM_ADDRESS || address === CONSOLE_ADDRESS
  return { address, hasCode: address !== CONSOLE_ADDRESS, actsAsPrecompile: !isFoundrys }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof value === 'object' && typeof (value as PromiseLike<unknown>)?.then === 'function'
}

function encodeResult(entry: TableEntry, result: unknown): Uint8Array {
  const { outputs } = entry
  try {
    return encodeAbi(outputs, outputs.length > 1 && Array.isArray(result) ? result : [result])
  } catch (error) {
    if (!(error instanceof AbiError)) throw error
    throw handlerFault(entry, `returned the wrong type: ${error.message}`, TypeError)
  }
}
