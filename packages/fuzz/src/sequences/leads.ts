import type { Branches } from '#evm'
import type { Random } from '../random.ts'
import type { Sequence, Step } from './steps.ts'

const RIVALS = 4
const FAILED_PERCENT = 20
/** How many more visits a lead counts as having had, if it shows no promise. */
const HANDICAP_WHEN_CLOSED = 8

/** A sequence whose last call was the first to take some branches. */
export interface Lead extends Sequence {
  steps: readonly Step[]
  readonly branches: readonly number[]
  readonly hasFailed: boolean
  /** Whether that call failed, or stored a value of a new size. Other calls may go wrong there too. */
  readonly isUnusual: boolean
  /** The latest variation of the last call that still took its open branches. */
  variant?: Step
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
  /** Those of jumps alone. */
  branchCount = 0
  private readonly branches: Branches
  private readonly failed: Lead[] = []
  private readonly unvisited: Lead[] = []
  private claimed = 0

  constructor(branches: Branches) {
    this.branches = branches
  }

  /** Whether there are branches that no lead has. */
  get hasNews(): boolean {
    return this.branches.count > this.claimed
  }

  add({ steps, cheatSeed }: Sequence, hasFailed: boolean): void {
    const branches = this.branches.since(this.claimed)
    const ofJumps = branches.filter(this.branches.isOfJump).length
    const isUnusual = hasFailed || ofJumps < branches.length
    const isTrimmed = this.isRecalling
    const lead = { steps, cheatSeed, branches, hasFailed, isUnusual, isTrimmed, visits: 0 }
    if (hasFailed) this.failed.push(lead)
    this.branchCount += ofJumps
    this.claimed += branches.length
    this.all.push(lead)
    this.unvisited.push(lead)
    if (!this.isRecalling) this.unsaved.push(lead)
  }

  /** Its branches whose jumps have never gone the other way. */
  openBranches({ branches }: Lead): number[] {
    return branches.filter(
      (branch) => this.branches.isOfJump(branch) && !this.branches.isTurned(branch),
    )
  }

  isPromising(lead: Lead): boolean {
    return lead.isUnusual || this.openBranches(lead).length > 0
  }

  /** The newest that has not been visited, or else one that has been visited little. */
  next(random: Random): Lead | undefined {
    for (let lead = this.unvisited.pop(); lead; lead = this.unvisited.pop()) {
      if (this.isPromising(lead)) return lead
    }
    return this.pick(random)
  }

  pick(random: Random): Lead | undefined {
    if (this.all.length === 0) return undefined
    // A state that breaks one property tends to break others.
    const leads = this.failed.length > 0 && random.chance(FAILED_PERCENT) ? this.failed : this.all
    const wear = (lead: Lead): number =>
      (lead.visits + 1) * (this.isPromising(lead) ? 1 : HANDICAP_WHEN_CLOSED)
    let best = random.pick(leads)
    for (let count = 1; count < RIVALS; count++) {
      const rival = random.pick(leads)
      if (wear(rival) < wear(best)) best = rival
    }
    return best
  }
}
