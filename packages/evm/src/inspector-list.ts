import type {
  Answer,
  Call,
  DeferredAnswer,
  Frame,
  Inspector,
  Log,
  Outcome,
  StorageAccess,
} from './inspector.ts'
import { StateMiss } from './world.ts'

/** An inspector's place in the list. */
export interface Subscription {
  /** While inactive, its hooks are skipped and cost the engine nothing. */
  setActive(isActive: boolean): void
  remove(): void
}

interface Entry {
  readonly name: string
  readonly inspector: Inspector
  readonly seesCheatCalls: boolean
  isActive: boolean
}

/** The inspectors of one EVM, in the order that their hooks run. */
export class InspectorList {
  /** How many active inspectors have each of the hooks that an engine must go out of its way for. */
  exitWatchers = 0
  logWatchers = 0
  storageWatchers = 0
  stepWatchers = 0
  private entries: Entry[] = []
  private withHook = byHook([])

  /** Adds a cheatcode family, after the others. Its `enter` hook is spared cheat calls. */
  append(name: string, inspector: Inspector): Subscription {
    return this.insert(this.entries.length, {
      name,
      inspector,
      seesCheatCalls: false,
      isActive: false,
    })
  }

  /** Adds a tracer or a user's inspector. It runs before the families and sees every call. */
  watch(inspector: Inspector, name = 'inspector'): Subscription {
    const place = this.entries.filter((entry) => entry.seesCheatCalls).length
    return this.insert(place, { name, inspector, seesCheatCalls: true, isActive: false })
  }

  /** Hides what runs from those that `watch` now, until the returned function is called. */
  suspendWatchers(): () => void {
    const watchers = this.entries.filter((entry) => entry.seesCheatCalls && entry.isActive)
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

  enter(call: Call): Answer | DeferredAnswer | undefined {
    for (const entry of this.withHook.enter) {
      if (!entry.isActive || (call.isCheat && !entry.seesCheatCalls)) continue
      const answer = entry.inspector.enter!(call)
      if (answer) return answer
    }
    return undefined
  }

  /** Returns `outcome` itself unless a hook has replaced it. */
  exit(call: Call, outcome: Outcome): Outcome {
    let current = outcome
    for (const entry of this.withHook.exit) {
      const answer = entry.isActive ? entry.inspector.exit!(call, current) : undefined
      if (!answer) continue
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
    return current
  }

  log(log: Log): Uint8Array | undefined {
    let revertData: Uint8Array | undefined
    try {
      for (const entry of this.withHook.log) {
        if (entry.isActive) revertData = entry.inspector.log!(log) ?? revertData
      }
    } catch (error) {
      // The instruction has used up its operands by now, so an engine must not try it again.
      throw error instanceof StateMiss ? new Error(error.message, { cause: error }) : error
    }
    return revertData
  }

  storage(access: StorageAccess): void {
    for (const entry of this.withHook.storage) if (entry.isActive) entry.inspector.storage!(access)
  }

  step(frame: Frame): Uint8Array | undefined {
    let revertData: Uint8Array | undefined
    for (const entry of this.withHook.step) {
      if (entry.isActive) revertData = entry.inspector.step!(frame) ?? revertData
    }
    return revertData
  }

  private insert(place: number, entry: Entry): Subscription {
    this.setEntries([...this.entries.slice(0, place), entry, ...this.entries.slice(place)])
    this.setActive(entry, true)
    return {
      setActive: (isActive) => this.setActive(entry, isActive),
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
    if (entry.inspector.exit) this.exitWatchers += change
    if (entry.inspector.log) this.logWatchers += change
    if (entry.inspector.storage) this.storageWatchers += change
    if (entry.inspector.step) this.stepWatchers += change
  }
}

function byHook(entries: readonly Entry[]): Record<keyof Inspector, Entry[]> {
  const having = (hook: keyof Inspector): Entry[] =>
    entries.filter((entry) => entry.inspector[hook])
  return {
    enter: having('enter'),
    exit: having('exit'),
    log: having('log'),
    storage: having('storage'),
    step: having('step'),
  }
}
