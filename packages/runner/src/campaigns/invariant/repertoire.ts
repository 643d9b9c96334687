import { codeAt } from '#analysis'
import { type Address, equalBytes } from '#evm'
import { Action, type Target } from '#fuzz'
import type { TestContext } from '../../suite/context.ts'
import type { TargetSelection } from './targets.ts'

/** Bounds memory when every run creates contracts at new addresses. */
const MAX_REMEMBERED_CONTRACTS = 1024

/** The functions that a sequence may call. The same code at the same address has the same ones in every run. */
export class Repertoire {
  /** Those after `setUp`. */
  readonly initial: readonly Action[]
  /** Whether the contracts that a sequence comes upon add to them. */
  readonly isOpen: boolean
  private readonly context: TestContext
  private readonly selection: TargetSelection
  private readonly discoveries = new Map<Address, { code: Uint8Array; actions: Action[] }>()

  constructor(context: TestContext, selection: TargetSelection) {
    this.context = context
    this.selection = selection
    this.isOpen = selection.isOpen
    this.initial = this.actionsFor(selection.initial)
  }

  /** Adds the actions of the contracts that a call has just created or reached. */
  extend(actions: readonly Action[], contracts: readonly Address[]): readonly Action[] {
    let extended = actions
    for (const address of contracts) {
      const found = this.selection.knows(address) ? [] : this.actionsAt(address)
      if (found.length > 0 && !extended.some(({ target }) => target.address === address))
        extended = [...extended, ...found]
    }
    return extended
  }

  private actionsAt(address: Address): readonly Action[] {
    const { discoveries } = this
    const code = codeAt(this.context.executor.chain.world, address)
    const known = discoveries.get(address)
    if (known && (known.code === code || equalBytes(known.code, code))) return known.actions
    const actions = this.actionsFor(this.selection.discovered(address))
    if (discoveries.size === MAX_REMEMBERED_CONTRACTS) discoveries.clear()
    if (code.length > 0) discoveries.set(address, { code, actions })
    return actions
  }

  private actionsFor(targets: readonly Target[]): Action[] {
    const { executor, project, fixtures } = this.context
    const sources = { build: project.build, config: executor.config.invariant, fixtures }
    return targets.map((target) => new Action(target, sources))
  }
}
