import { Opcode } from './engine/opcodes.ts'
import type {
  Answer,
  Call,
  DeferredAnswer,
  Frame,
  HookFault,
  Inspector,
  Log,
  Outcome,
  StorageAccess,
} from './inspector.ts'
import type { MaybePromise } from './maybe-promise.ts'
import { StateMiss } from './world.ts'

export const EVERY_DEPTH = 1 << 20
/** Not even that of a transaction's own call. */
export const NO_DEPTH = -1

/** An engine can show these without stepping through the others. They have no fixed cost to prepay. */
const ANNOUNCED: ReadonlySet<number> = new Set([
  ...[Opcode.Keccak256, Opcode.Balance, Opcode.ExtCodeSize, Opcode.ExtCodeCopy, Opcode.ExtCodeHash],
  ...[Opcode.SLoad, Opcode.SStore],
  ...[Opcode.Create, Opcode.Create2, Opcode.Call, Opcode.CallCode, Opcode.DelegateCall],
  ...[Opcode.StaticCall, Opcode.Stop, Opcode.Return, Opcode.Revert, Opcode.SelfDestruct],
])

/** An inspector's place in the list. */
export interface Subscription {
  /** While inactive, its hooks are skipped and cost the engine nothing. */
  setActive(isActive: boolean): void
  /**
   * Says that `enter` and `exit` can do without the calls that are deeper, and may miss their start.
   * They still hear of cheat calls, creations, calls with data to an account with no code, and the
   * end of each call that fails.
   */
  watchDownTo(depth: number): void
  /** Says whether `step` can do without an EXTCODESIZE of an account that has code. */
  spareContracts(isSpared: boolean): void
  remove(): void
}

type Hook = Exclude<keyof Inspector, 'stepsOn' | 'ignoresCheatCalls'>

/** It has the inspector's hooks in one shape, whatever the inspector's own. */
interface Entry extends Inspector {
  readonly name: string
  readonly seesCheatCalls: boolean
  readonly isFamily: boolean
  readonly takesEveryStep: boolean
  isActive: boolean
  depth: number
  sparesContracts: boolean
}

/** The inspectors of one EVM, in the order that their hooks run. */
export class InspectorList {
  /** How many active inspectors have each of the hooks that an engine must go out of its way for. */
  enterWatchers = 0
  exitWatchers = 0
  /** Those of them that want the end of a cheat call. */
  cheatExitWatchers = 0
  logWatchers = 0
  storageWatchers = 0
  stepWatchers = 0
  /** The opcodes that other `step` hooks want, which `stepWatchers` leaves out. It is replaced when it changes. */
  watchedOpcodes: readonly number[] = []
  /** Whether none of those hooks wants an EXTCODESIZE of an account that has code. */
  sparesContracts = true
  /** How deep the calls are that an active hook must hear of. */
  watchedDepth = NO_DEPTH
  /** What has failed the running transaction, or else the last one. */
  fault: HookFault | undefined = undefined
  /** Runs ahead of the `step` hooks, and unlike them can make calls. Data reverts the frame. */
  interlude: (frame: Frame) => MaybePromise<Uint8Array | undefined> = () => undefined
  /** While frames are being ended for a fault, what the next one reverts with. */
  private failing: Uint8Array | undefined = undefined
  private entries: Entry[] = []
  private withHook = byHook([])
  /** The active ones with an `enter` or `exit` hook, in no order. */
  private readonly messageWatchers: Entry[] = []

  /**
   * Adds hooks after the others. `enter` is spared cheat calls. Those of a family, or of a user, take
   * part in the transaction: they stay on in its replays, and hear nothing more after a fault.
   */
  append(name: string, inspector: Inspector, isFamily = false): Subscription {
    return this.insert(this.entries.length, entryOf(name, inspector, false, isFamily))
  }

  /** Adds hooks that run before those that are appended, and see every call. */
  watch(inspector: Inspector, name = 'inspector', isFamily = false): Subscription {
    const watchers = this.entries.filter((entry) => entry.seesCheatCalls)
    // A user's `enter` may answer a call, and a tracer behind it would then hear only of its end.
    const answerer = watchers.findIndex((entry) => entry.isFamily && entry.enter)
    const place = isFamily || answerer < 0 ? watchers.length : answerer
    return this.insert(place, entryOf(name, inspector, true, isFamily))
  }

  /**
   * From a hook: makes each open frame revert before its next instruction, so that nothing can
   * catch the fault, and tracers see an ordinary failure.
   */
  fail(fault: HookFault): void {
    if (this.failing) return
    this.fault = fault
    this.setFailing(fault.output)
  }

  /** Hides what runs from the tracers that `watch` now, until the returned function is called. */
  suspendWatchers(): () => void {
    const watchers = this.entries.filter(
      (entry) => entry.seesCheatCalls && entry.isActive && !entry.isFamily,
    )
    for (const entry of watchers) this.setActive(entry, false)
    return () => {
      for (const entry of watchers) this.setActive(entry, true)
    }
  }

  /** Makes every inspector inactive, until the function that it returns is called. */
  suspend(): () => void {
    const active = this.entries.filter((entry) => entry.isActive)
    for (const entry of active) this.setActive(entry, false)
    return () => {
      for (const entry of active) this.setActive(entry, true)
    }
  }

  /** Comes before a transaction's own call. `enter` does that for one that is announced. */
  begin(): void {
    if (this.fault) {
      this.fault = undefined
      this.setFailing(undefined)
    }
    const entries = this.withHook.begin
    for (let index = 0; index < entries.length; index++) {
      if (entries[index]!.isActive) entries[index]!.begin!()
    }
  }

  enter(call: Call, sparesFamilies = false): Answer | DeferredAnswer | undefined {
    if (call.depth === 0) this.begin()
    const entries = this.enterWatchers > 0 ? this.withHook.enter : NO_ENTRIES
    // These loops run for every message, long before V8 has optimised an iterator away.
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!
      if (!entry.isActive || (call.isCheat && !entry.seesCheatCalls)) continue
      if (this.silences(entry, sparesFamilies)) continue
      const answer = entry.enter!(call)
      if (answer && !this.failing) return answer
    }
    return this.failing && { status: 'revert', output: this.failing }
  }

  /** Returns `outcome` itself unless a hook has replaced it. Tracers must not hear of an end with no start. */
  exit(call: Call, outcome: Outcome, sparesFamilies = false, sparesTracers = false): Outcome {
    let current = this.failing ? reverted(outcome, this.failing) : outcome
    const entries = this.withHook.exit
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!
      if (!entry.isActive || (call.isCheat && entry.ignoresCheatCalls)) continue
      if (this.silences(entry, sparesFamilies)) continue
      if (sparesTracers && (entry.seesCheatCalls || !entry.isFamily)) continue
      const answer = entry.exit!(call, current)
      if (this.failing) {
        // A replay alters the data, to see which frames pass it on.
        if (answer) this.failing = answer.output
        current = reverted(current, this.failing)
      }
      if (!answer || this.failing) continue
      current = {
        status: answer.status,
        reason: undefined,
        output: answer.output,
        gasUsed: answer.gasUsed ?? current.gasUsed,
        gasRefund: answer.gasRefund ?? current.gasRefund,
        createdAddress: answer.createdAddress ?? current.createdAddress,
        replacedBy: entry.name,
        isFinal: answer.isFinal ?? current.isFinal,
      }
    }
    if (this.failing && call.depth === 0) this.setFailing(undefined)
    return current
  }

  log(log: Log): Uint8Array | undefined {
    let revertData: Uint8Array | undefined
    const entries = this.withHook.log
    try {
      for (let index = 0; index < entries.length; index++) {
        const entry = entries[index]!
        if (entry.isActive && !this.silences(entry)) revertData = entry.log!(log) ?? revertData
      }
    } catch (error) {
      // The instruction has used up its operands by now, so an engine must not try it again.
      throw error instanceof StateMiss ? new Error(error.message, { cause: error }) : error
    }
    return this.failing ?? revertData
  }

  /** Returns whether the frame must go no further without a `step`. */
  storage(access: StorageAccess): boolean {
    const entries = this.withHook.storage
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!
      if (entry.isActive && !this.silences(entry)) entry.storage!(access)
    }
    return this.failing !== undefined
  }

  /** `opcode` spares it looking that up. */
  step(frame: Frame, opcode?: number): Uint8Array | undefined {
    let revertData: Uint8Array | undefined
    const entries = this.withHook.step
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!
      if (!entry.isActive || this.silences(entry)) continue
      if (entry.stepsOn) opcode ??= frame.opcode
      if (entry.stepsOn?.includes(opcode!) === false) continue
      revertData = entry.step!(frame) ?? revertData
    }
    return this.failing ?? revertData
  }

  /** Whether `step` must be called before such an instruction. */
  watchesStep(opcode: number): boolean {
    return this.stepWatchers > 0 || this.watchedOpcodes.includes(opcode)
  }

  private silences({ isFamily }: Entry, sparesFamilies = false): boolean {
    return isFamily && (sparesFamilies || this.failing !== undefined)
  }

  private setFailing(output: Uint8Array | undefined): void {
    const change = Number(output !== undefined) - Number(this.failing !== undefined)
    this.failing = output
    this.exitWatchers += change
    this.cheatExitWatchers += change
    this.stepWatchers += change
  }

  private insert(place: number, entry: Entry): Subscription {
    this.setEntries([...this.entries.slice(0, place), entry, ...this.entries.slice(place)])
    this.setActive(entry, true)
    return {
      setActive: (isActive) => this.setActive(entry, isActive),
      watchDownTo: (depth) => {
        if (entry.depth === depth) return
        entry.depth = depth
        this.findWatchedDepth()
      },
      spareContracts: (isSpared) => {
        if (entry.sparesContracts === isSpared) return
        entry.sparesContracts = isSpared
        this.findWatchedOpcodes()
      },
      remove: () => {
        this.setActive(entry, false)
        this.setEntries(this.entries.filter((other) => other !== entry))
      },
    }
  }

  private setEntries(entries: Entry[]): void {
    this.entries = entries
    this.withHook = byHook(entries)
  }

  private setActive(entry: Entry, isActive: boolean): void {
    if (entry.isActive === isActive) return
    entry.isActive = isActive
    const change = isActive ? 1 : -1
    const { enter, exit, log, storage } = entry
    if (enter) this.enterWatchers += change
    if (exit) this.exitWatchers += change
    if (exit && !entry.ignoresCheatCalls) this.cheatExitWatchers += change
    if (log) this.logWatchers += change
    if (storage) this.storageWatchers += change
    if (enter || exit) {
      const watchers = this.messageWatchers
      if (isActive) watchers.push(entry)
      else {
        watchers[watchers.indexOf(entry)] = watchers[watchers.length - 1]!
        watchers.pop()
      }
      this.findWatchedDepth()
    }
    if (entry.takesEveryStep) this.stepWatchers += change
    else if (entry.step) this.findWatchedOpcodes()
  }

  private findWatchedDepth(): void {
    const watchers = this.messageWatchers
    let deepest = NO_DEPTH
    for (let index = 0; index < watchers.length; index++) {
      if (watchers[index]!.depth > deepest) deepest = watchers[index]!.depth
    }
    this.watchedDepth = deepest
  }

  private findWatchedOpcodes(): void {
    const active = this.withHook.step.filter(({ isActive }) => isActive)
    this.watchedOpcodes = active.flatMap(({ stepsOn = [] }) =>
      stepsOn.filter((opcode) => ANNOUNCED.has(opcode)),
    )
    this.sparesContracts = active.every(
      ({ stepsOn, sparesContracts }) => sparesContracts || !stepsOn?.includes(Opcode.ExtCodeSize),
    )
  }
}

const NO_ENTRIES: readonly Entry[] = []

function entryOf(
  name: string,
  inspector: Inspector,
  seesCheatCalls: boolean,
  isFamily: boolean,
): Entry {
  const { step, stepsOn } = inspector
  const takesEveryStep = step !== undefined && !stepsOn?.every((opcode) => ANNOUNCED.has(opcode))
  return {
    name,
    begin: inspector.begin?.bind(inspector),
    enter: inspector.enter?.bind(inspector),
    exit: inspector.exit?.bind(inspector),
    log: inspector.log?.bind(inspector),
    storage: inspector.storage?.bind(inspector),
    step: step?.bind(inspector),
    stepsOn,
    ignoresCheatCalls: inspector.ignoresCheatCalls === true,
    seesCheatCalls,
    isFamily,
    takesEveryStep,
    isActive: false,
    depth: EVERY_DEPTH,
    sparesContracts: false,
  }
}

function reverted(outcome: Outcome, output: Uint8Array): Outcome {
  return { ...outcome, status: 'revert', reason: undefined, output }
}

function byHook(entries: readonly Entry[]): Record<Hook, Entry[]> {
  const having = (hook: Hook): Entry[] => entries.filter((entry) => entry[hook])
  return {
    begin: having('begin'),
    enter: having('enter'),
    exit: having('exit'),
    log: having('log'),
    storage: having('storage'),
    step: having('step'),
  }
}
