import type { Address } from '../bytes.ts'
import { assignBlockValues, type BlockValues } from '../environment.ts'
import type { Hardfork } from '../hardfork.ts'
import { type Account, EMPTY_ACCOUNT } from '../state/account.ts'
import { CREATED, KNOWN, LOADED, TOUCHED, WARM } from '../state/protocol.ts'
import { STORED, VALUE } from '../state/records.ts'
import type { Store } from '../state/store.ts'
import type { View } from '../state/stored-state.ts'
import { WholeState } from '../state/whole-state.ts'
import {
  capture,
  loadAccount,
  overlay,
  reread,
  rereadAccounts,
  resume,
  type WorkingSet,
  withoutSlotsOf,
} from '../state/working-set.ts'
import { type Snapshot, type World, whenLoaded } from '../world.ts'
import { Privileges } from './privileges.ts'
import type { RemoteState } from './remote-chain.ts'

/** Rolling a fork gives it a new space. */
interface Fork extends View {
  readonly source: RemoteState
  readonly block: Readonly<BlockValues>
  /** What a transaction goes on with when it next selects the fork. */
  readonly workingSet: WorkingSet
  /** Made while a fork was active, and never left since. */
  readonly isNew: boolean
}

/** Never changed, only replaced, so that saving it costs nothing. */
interface Table {
  readonly forks: readonly Fork[]
  readonly activeId: number | undefined
  /** The working set with which a transaction left the local chain. Every fork starts from it. */
  readonly initial: WorkingSet
}

/**
 * The forks of one chain. Each has its own stored state and working set. As in forge, persistent
 * accounts are copied from one to the next.
 */
export class Forks extends Privileges {
  /** That of the active fork, or else of the local chain. */
  readonly state: WholeState
  private readonly store: Store
  private readonly world: World
  private table: Table
  private lastSpace = 0
  /** forge replays on a backend of one fork, whose id is 0 there. */
  isReplaying = false

  constructor(store: Store, world: World) {
    super()
    this.store = store
    this.state = new WholeState(store)
    this.world = world
    this.table = { forks: [], activeId: undefined, initial: capture(store) }
  }

  get activeId(): number | undefined {
    return this.table.activeId
  }

  get count(): number {
    return this.table.forks.length
  }

  remoteOf(id: number): RemoteState {
    return this.table.forks[id]!.source
  }

  /** Returns the id of the new fork, which is not yet selected. */
  create(source: RemoteState): number {
    const { forks, initial: workingSet } = this.table
    const fork = { space: ++this.lastSpace, source, block: source.block, workingSet, isNew: true }
    this.update({ forks: [...forks, fork] })
    return forks.length
  }

  /**
   * forge does not update the stored balance, nonce and code of a persistent account that the fork
   * knows already, and counts on the transaction having loaded it. `copiesAll` does update them.
   */
  async select(id: number, copiesAll = false): Promise<void> {
    const { store, activeId } = this
    this.own()
    if (id === activeId) return
    const { view: from } = store
    const left = capture(store)
    if (activeId === undefined) {
      await this.leaveLocalChain(left)
    } else {
      // A persistent account that nothing has read yet comes from the fork that is being left.
      const fetch = (address: Address): unknown =>
        whenLoaded(() => store.fetchAccount(from, store.localAccount(address)))
      await Promise.all([...this.persistent].map(fetch))
      // Of the block values that cheatcodes have changed, a fork keeps these.
      const { number, timestamp, hashes } = this.world.block
      const block = { ...this.table.forks[activeId]!.block, number, timestamp, hashes }
      this.change(activeId, { block, workingSet: left, isNew: false })
    }
    const fork = this.table.forks[id]!
    const sender = store.accountIn(from.space, store.localAccount(this.world.transaction.origin))
    const senderValues = left.accounts.get(sender)
    const isForeignSender = (account: Account): boolean =>
      account === sender && fork.isNew && !this.isPersistent(sender.hex)
    const withSender = await rereadAccounts(store, left, fork, isForeignSender)

    // A new fork takes the sender's slots from the one that is left, in place of its own.
    const takesSender = fork.isNew && senderValues
    resume(
      store,
      fork,
      takesSender ? withoutSlotsOf(store, fork.workingSet, sender) : fork.workingSet,
    )
    overlay(store, withSender, isForeignSender)
    const senderHere = store.accountIn(fork.space, sender)
    if (store.checkpointCount > 0 && !(senderHere.flags & LOADED)) {
      const { balance, nonce, code } = senderValues ?? EMPTY_ACCOUNT
      if (!senderHere.stored) store.storeAccount(senderHere, { balance, nonce, code, flags: 0 })
      loadAccount(store, sender, { balance, nonce, code, flags: LOADED | WARM })
    }
    this.copyPersistent(from, fork, copiesAll)
    overlay(store, left, ({ hex }) => this.isPersistent(hex))
    store.merelyRead.length = 0
    this.change(id, { workingSet: capture(store) })
    this.update({ activeId: id })
    assignBlockValues(this.world.block, fork.block)
  }

  /** Says under which hardfork new and rolled forks keep their accounts, whatever the transaction's is. */
  startForksUnder(hardfork: Hardfork): void {
    const { initial } = this.table
    this.update({ initial: { ...initial, prewarmed: { ...initial.prewarmed, hardfork } } })
  }

  /** Moves a fork to another block, where it starts afresh but for what is persistent. */
  async roll(id: number, source: RemoteState): Promise<void> {
    const { store, world } = this
    const from = this.table.forks[id]!
    const fork = this.change(id, { space: ++this.lastSpace, source, block: source.block })
    this.copyPersistent(from, fork, false)
    if (id !== this.activeId) return
    const left = capture(store)
    resume(store, fork, this.table.initial)
    overlay(
      store,
      left,
      ({ hex }, { flags }) =>
        this.isPersistent(hex) ||
        hex === this.outermost.caller ||
        (flags & (CREATED | TOUCHED)) === (CREATED | TOUCHED),
    )
    const others = [...left.accounts].filter(([, { flags }]) => !(flags & CREATED))
    await Promise.all(others.map(([{ hex }]) => whenLoaded(() => world.nonce(hex))))
    for (const [{ hex }] of others) world.warm(hex)
    store.merelyRead.length = 0
    this.change(id, { workingSet: capture(store) })
    assignBlockValues(world.block, fork.block)
  }

  /** Replaces the block values that a fork starts with. */
  setBlock(id: number, block: BlockValues): void {
    this.change(id, { block })
  }

  /**
   * Runs transactions on a fork's stored state, active or not, out of sight of the running one.
   * That one then sees the results, but for persistent accounts, unless it `isLeftAlone`.
   */
  async replay(id: number, runs: (() => Promise<unknown>)[], isLeftAlone = false): Promise<void> {
    const { store } = this
    const fork = this.table.forks[id]!
    const isOwn = ({ hex }: Account): boolean => !this.isPersistent(hex)
    const { isReplaying } = this
    this.isReplaying = true
    try {
      await this.runApart(fork, runs, false, (account) => !isLeftAlone && isOwn(account))
    } finally {
      this.isReplaying = isReplaying
    }
    this.change(id, { workingSet: await reread(store, fork.workingSet, fork, isOwn) })
  }

  /** Stores what the running transaction has done, and then runs another on the stored state. */
  runAfterStoring(run: () => Promise<unknown>): Promise<void> {
    this.own()
    const runAside = (): Promise<unknown> => {
      const end = this.setAside()
      return run().finally(() => end(true))
    }
    return this.runApart(this.store.view, [runAside], true, () => true)
  }

  /**
   * Comes before a transaction of which only the working set is to last, as when forge runs it on a
   * copy of its backend. The function that it returns undoes the rest, unless there is none.
   */
  setAside(): (hasRest: boolean) => void {
    const { store } = this
    const mark = store.mark()
    const restoreForks = this.save()
    const fetched = store.view.source && []
    store.fetched = fetched
    return (hasRest) => {
      store.fetched = undefined
      if (hasRest) {
        const left = capture(store)
        store.endTransaction(false)
        store.restore(mark)
        overlay(store, left)
      } else if (fetched) {
        // What it has only read must not go to another fork with a persistent account.
        for (const record of fetched) store.forgetUntouched(record)
      }
      store.release(mark)
      restoreForks()
    }
  }

  /** Stores an account on the active fork or the local chain, which a test's reads do not. It may throw a StateMiss. */
  keep(address: Address): void {
    const { store } = this
    const local = store.localAccount(address)
    store.fetchAccount(store.view, local)
    if (!store.view.source && !local.stored) store.storeAccount(local, EMPTY_ACCOUNT)
  }

  /** It stores nothing, which would keep a persistent account from being copied. It may throw a StateMiss. */
  hasCode(id: number, address: Address): boolean {
    const { store } = this
    const fork = this.table.forks[id]!
    const loaded = [...fork.workingSet.accounts].find(([{ hex }]) => hex === address)?.[1]
    const record = store.accountIn(fork.space, store.localAccount(address))
    const stored = record.stored ?? fork.source.account(address, store.reruns.areBarred)
    return [stored, loaded ?? stored].some(({ code }) => !code.isEmpty)
  }

  /** Code from a live chain must not reach the files and programs of whoever tests against it. */
  mayCallCheatcodes(address: Address): boolean {
    // A fork that is not active runs its chain's code too, when it replays a transaction.
    return this.store.view.source === undefined || this.trusted.has(address)
  }

  /** Returns a function that goes back to how all forks stand now. Their accounts are the Store's to undo. */
  override save(): () => void {
    const { table } = this
    const restorePrivileges = super.save()
    return () => {
      this.table = table
      restorePrivileges()
    }
  }

  /** Saves the active fork or the local chain. The stored state of the others stays as it comes to be. */
  snapshot(): Snapshot {
    const { store, world } = this
    this.own()
    const { activeId, forks } = this.table
    const mark = store.mark()
    const block = { ...world.block }
    const isElsewhere = ({ space }: Account): boolean => space !== mark.view.space
    const restore = (staysOnFork = false): void => {
      this.own()
      const { view } = store
      const { hashes } = world.block
      if (view.space !== mark.view.space) store.endTransaction(false)
      const keepsFork = activeId === undefined && view.source && staysOnFork
      // What a test has only read must not go through a roll with a persistent account.
      const read = store.merelyRead.splice(0)
      if (keepsFork && this.isLent) for (const record of read) store.forgetUntouched(record)
      store.restore(mark, { spares: this.count > 0 ? isElsewhere : undefined })
      assignBlockValues(world.block, block)
      if (activeId !== undefined) this.change(activeId, forks[activeId]!)
      if (keepsFork) {
        resume(store, view, capture(store))
        world.block.hashes = hashes
      } else this.update({ activeId })
    }
    return Object.freeze({ restore })
  }

  private async leaveLocalChain(initial: WorkingSet): Promise<void> {
    // An empty account that `setUp` has read is known to be empty, also on the fork that it is copied to.
    for (const account of this.isLent ? [] : initial.accounts.keys()) {
      if (!account.stored) this.store.storeAccount(account, EMPTY_ACCOUNT)
    }
    const start = async (fork: Fork): Promise<Fork> => {
      const workingSet = await rereadAccounts(
        this.store,
        initial,
        fork,
        ({ hex, isAlwaysWarm }, { flags }) =>
          !(flags & CREATED) && !isAlwaysWarm && !this.isPersistent(hex),
      )
      return { ...fork, workingSet, isNew: false }
    }
    this.update({ initial, forks: await Promise.all(this.table.forks.map(start)) })
  }

  private copyPersistent(from: View, to: View, copiesAll: boolean): void {
    const { store } = this
    for (const address of this.persistent) {
      const source = store.accountIn(from.space, store.localAccount(address))
      const target = store.accountIn(to.space, source)
      if (source.stored && (copiesAll || !target.stored)) store.storeAccount(target, source.stored)
      for (const sibling of store.slotsOf(source)) {
        if (!store.has(sibling, KNOWN)) continue
        const slot = store.recordIn(to.space, sibling)
        const value = store.word(sibling, STORED)
        store.storeSlot(slot, value)
        if (from.source) store.setWord(slot, VALUE, value)
      }
    }
  }

  private async runApart(
    view: View,
    runs: (() => Promise<unknown>)[],
    storesFirst: boolean,
    seesResult: (account: Account) => boolean,
  ): Promise<void> {
    const { store } = this
    const { view: home } = store
    let running = capture(store)
    store.endTransaction(storesFirst)
    store.setView(view)
    try {
      for (const run of runs) {
        await run()
        store.endTransaction()
      }
      running = await reread(store, running, view, seesResult)
    } finally {
      resume(store, home, running)
    }
  }

  private change(id: number, changes: Partial<Fork>): Fork {
    const fork = { ...this.table.forks[id]!, ...changes }
    this.update({ forks: this.table.forks.toSpliced(id, 1, fork) })
    return fork
  }

  private update(changes: Partial<Table>): void {
    this.table = { ...this.table, ...changes }
  }
}
