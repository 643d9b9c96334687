import type { Branches } from '#evm'
import type { Random } from '../random.ts'
import type { Sequence, Step } from './steps.ts'

const RIVALS = 4
/** How many more visits a lead counts as having had, once all its jumps have gone both ways. */
const HANDICAP_WHEN_CLOSED = 8

/** A sequence whose last call was the first to take some branches. */
export interface Lead extends Sequence {
  steps: readonly Step[]
  readonly branches: readonly number[]
  isTrimmed: boolean
  visits: number
}

/** The leads of a campaign. Together they take every branch that it has reached. */
export class Leads {
  readonly all: Lead[] = []
  /** Those that the corpus has yet to get. */
  readonly unsaved: Lead[] = []
  /** Set while the corpus is replayed, whose sequences are short and saved already. */
  isRecalling = false
  private readonly branches: Branches
  private readonly unvisited: Lead[] = []
  private claimed = 0

  constructor(branches: Branches) {
    this.branches = branches
  }

  /** Whether there are branches that no lead has. */
  get hasNews(): boolean {
    return this.branches.count > this.claimed
  }

  add({ steps, cheatSeed }: Sequence): void {
    const branches = this.branches.since(this.claimed)
    const lead = { steps, cheatSeed, branches, isTrimmed: this.isRecalling, visits: 0 }
    this.claimed += branches.length
    this.all.push(lead)
    this.unvisited.push(lead)
    if (!this.isRecalling) this.unsaved.push(lead)
  }

  /** Its branches whose jumps have never gone the other way. */
  openBranches({ branches }: Lead): number[] {
    return branches.filter((branch) => !this.branches.isTurned(branch))
  }

  /** The newest that has not been visited, or else one that has been visited little. */
  next(random: Random): Lead | undefined {
    for (let lead = this.unvisited.pop(); lead; lead = this.unvisited.pop()) {
      if (this.openBranches(lead).length > 0) return lead
    }
    return this.pick(random)
  }

  pick(random: Random): Lead | undefined {
    if (this.all.length === 0) return undefined
    const wear = (lead: Lead): number =>
      (lead.visits + 1) * (this.openBranches(lead).length > 0 ? 1 : HANDICAP_WHEN_CLOSED)
    let best = random.pick(this.all)
    for (let count = 1; count < RIVALS; count++) {
      const rival = random.pick(this.all)
      if (wear(rival) < wear(best)) best = rival
    }
    return best
  }
}
