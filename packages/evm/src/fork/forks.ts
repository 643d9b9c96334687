import type { Address } from '../bytes.ts'
import { assignBlockValues, type BlockValues } from '../environment.ts'
import type { Call } from '../inspector.ts'
import type { Store } from '../state/store.ts'
import { LOCAL_SPACE, type View } from '../state/tables.ts'
import { NO_ROW } from '../state/word-table.ts'
import { whenLoaded } from '../world.ts'
import { type Carried, capture, carryInto, type Extent, wasCreated } from './carry-over.ts'
import type { RemoteState } from './remote-state.ts'

interface Fork {
  readonly remote: RemoteState
  /** Which of the Store's records are its own. Rolling it gives it new ones. */
  readonly space: number
  readonly block: Readonly<BlockValues>
  /** The accounts that were persistent whenever it was left. It has had a copy of each. */
  readonly hasSeen?: readonly Address[]
  /** What goes into it when it is next selected. */
  readonly pending: { readonly accounts: readonly Carried[]; readonly extent: Extent } | undefined
}

/** Never changed, only replaced, so that saving it costs nothing. */
interface Table {
  readonly forks: readonly Fork[]
  readonly activeId: number | undefined
  /** What the transaction had touched when it left the local chain. */
  readonly touchedBefore: readonly Carried[]
  /** Made persistent before any fork was selected. Those that are unused by then are the fork's. */
  readonly unsettled: readonly Address[]
  readonly view: View
}

/** The forks of one chain. Each has its own state, but for the accounts that are persistent. */
export class Forks {
  private readonly store: Store
  private readonly block: BlockValues
  private table: Table
  private lastSpace = LOCAL_SPACE
  /** The contracts that may call cheatcodes on a fork, as a set and in the order of their adding. */
  private readonly trusted = new Set<Address>()
  private readonly trustedInOrder: Address[] = []

  constructor(store: Store, block: BlockValues) {
    this.store = store
    this.block = block
    this.table = {
      forks: [],
      activeId: undefined,
      touchedBefore: [],
      unsettled: [],
      view: store.view,
    }
  }

  get activeId(): number | undefined {
    return this.table.activeId
  }

  get count(): number {
    return this.table.forks.length
  }

  remoteOf(id: number): RemoteState {
    return this.table.forks[id]!.remote
  }

  /** Returns the id of the new fork, which is not yet selected. */
  create(remote: RemoteState): number {
    const pending =
      this.activeId === undefined
        ? undefined
        : { accounts: this.table.touchedBefore, extent: 'all' as const }
    this.setFork(this.count, { remote, space: ++this.lastSpace, block: remote.block, pending })
    return this.count - 1
  }

  async select(id: number): Promise<void> {
    const { activeId, forks } = this.table
    if (id === activeId) return
    const accounts = capture(this.store)
    if (activeId === undefined) {
      const pending = { accounts, extent: 'warmth and storage' as const }
      this.update({ touchedBefore: accounts, forks: forks.map((fork) => ({ ...fork, pending })) })
      this.settleOn(forks[id]!)
    } else {
      // Of the block values that cheatcodes have changed, a fork keeps these two.
      const { number, timestamp } = this.block
      const left = forks[activeId]!
      this.setFork(activeId, {
        ...left,
        hasSeen: [...new Set([...(left.hasSeen ?? []), ...this.table.view.shared.keys()])],
        block: { ...left.block, number, timestamp },
        pending: { accounts, extent: 'warmth' },
      })
    }
    await this.enter(id)
  }

  /** Moves a fork to another block, where it starts afresh but for what is persistent. */
  async roll(id: number, remote: RemoteState): Promise<void> {
    const { pending } = this.table.forks[id]!
    const fresh = { remote, space: ++this.lastSpace, block: remote.block }
    if (id !== this.activeId) {
      this.setFork(id, {
        ...fresh,
        pending: pending?.extent === 'warmth' ? { ...pending, extent: 'all' } : pending,
      })
      return
    }
    const touched = capture(this.store).filter(({ address }) => !this.isPersistent(address))
    const accounts = [...this.table.touchedBefore, ...touched.filter(wasCreated)]
    this.setFork(id, { ...fresh, pending: { accounts, extent: 'all' } })
    await this.enter(id)
    await this.carry(
      touched.map((account) => ({ ...account, rows: [] })),
      'warmth',
    )
  }

  /** Replaces the block values that a fork starts with. */
  setBlock(id: number, block: BlockValues): void {
    this.setFork(id, { ...this.table.forks[id]!, block })
    if (id === this.activeId) assignBlockValues(this.block, block)
  }

  /** Shows a fork's state, without selecting it, until the function that this returns is called. */
  visit(id: number): () => void {
    const { view } = this.store
    this.store.view = this.viewOf(id)
    return () => {
      this.store.view = view
    }
  }

  isPersistent(address: Address): boolean {
    return this.table.view.shared.has(address)
  }

  /** From now on every fork shows the account as the active one does, or as the local chain does. */
  persist(address: Address, from: 'active' | 'local' = 'active'): void {
    const { view } = this.table
    if (view.shared.has(address)) return
    const space = from === 'local' ? LOCAL_SPACE : view.space
    if (from === 'active' && space === LOCAL_SPACE) {
      this.update({ unsettled: [...this.table.unsettled, address] })
    }
    this.update({ view: { ...view, shared: new Map(view.shared).set(address, space) } })
  }

  /** Each fork that has shown the account keeps a copy. It may throw a StateMiss. */
  revokePersistence(address: Address): void {
    const { store } = this
    const { view } = this.table
    if (!view.shared.has(address)) return
    const account = store.account(address)
    const { cells, rowSize } = store.slots
    const rows = store.slotsOf(account).map((row) => cells.slice(row, row + rowSize))
    const shared = new Map(view.shared)
    shared.delete(address)
    this.update({ view: { ...view, shared } })
    const carried = { address, values: account.values(), rows }
    carryInto(store, carried, 'all')
    for (const [id, { hasSeen }] of this.table.forks.entries()) {
      if (!hasSeen?.includes(address)) continue
      const leave = this.visit(id)
      carryInto(store, carried, 'all')
      leave()
    }
  }

  trust(address: Address): void {
    if (this.trusted.has(address)) return
    this.trusted.add(address)
    this.trustedInOrder.push(address)
  }

  /** Contracts that tests deploy may call cheatcodes, and so may those that these deploy. */
  noteCreation(call: Call): void {
    if (call.depth <= 1 || this.trusted.has(call.caller)) this.trust(call.target)
  }

  /** Code from a live chain must not reach the files and programs of whoever tests against it. */
  mayCallCheatcodes(address: Address): boolean {
    // A fork that is not active runs its chain's code too, when it replays a transaction.
    return this.store.view.source === undefined || this.trusted.has(address)
  }

  /** Returns a function that goes back to how all forks stand now. Their accounts are the Store's to undo. */
  save(): () => void {
    const { table } = this
    const { length } = this.trustedInOrder
    return () => {
      this.table = table
      this.store.view = table.view
      while (this.trustedInOrder.length > length) this.trusted.delete(this.trustedInOrder.pop()!)
    }
  }

  /** The same for a state snapshot, which leaves forks that are not active now as they come to be. */
  saveActive(): () => void {
    const { activeId, forks, view } = this.table
    return () => {
      if (activeId !== undefined) this.setFork(activeId, forks[activeId]!)
      if (view !== this.table.view)
        this.update({ activeId, view: { ...view, shared: this.table.view.shared } })
    }
  }

  /** As in forge, `makePersistent` of a chain's contract may come before the fork of that chain. */
  private settleOn({ space }: Fork): void {
    const { view, unsettled } = this.table
    const shared = new Map(view.shared)
    for (const address of unsettled) {
      const { isEmpty, isAccessed, newestSlot } = this.store.localAccount(address)
      const isUnused = isEmpty && !isAccessed && newestSlot === NO_ROW
      if (isUnused && shared.has(address)) shared.set(address, space)
    }
    this.update({ unsettled: [], view: { ...view, shared } })
  }

  private async enter(id: number): Promise<void> {
    const fork = this.table.forks[id]!
    this.setFork(id, { ...fork, pending: undefined })
    this.update({ activeId: id, view: this.viewOf(id) })
    assignBlockValues(this.block, fork.block)
    if (fork.pending) await this.carry(fork.pending.accounts, fork.pending.extent)
  }

  private async carry(accounts: readonly Carried[], extent: Extent): Promise<void> {
    // A persistent account is there already, but the fork remembers which of its slots were warm.
    const extentOf = ({ address }: Carried): Extent =>
      this.isPersistent(address) ? 'warmth' : extent
    await Promise.all(
      accounts.map((account) =>
        whenLoaded(() => carryInto(this.store, account, extentOf(account))),
      ),
    )
  }

  private viewOf(id: number): View {
    const { space, remote } = this.table.forks[id]!
    return { space, source: remote, shared: this.table.view.shared }
  }

  private setFork(id: number, fork: Fork): void {
    this.update({ forks: this.table.forks.toSpliced(id, 1, fork) })
  }

  private update(changes: Partial<Table>): void {
    this.table = { ...this.table, ...changes }
    if (changes.view) this.store.view = changes.view
  }
}
