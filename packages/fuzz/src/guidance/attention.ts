import { type Feedback, News } from '#evm'

/** The news of a run that has gone where none went before. */
export const DISCOVERY = News.probe | News.outcome

/** Long enough for translating code anew at each change to cost next to nothing. */
const STRETCH = 1024
const MAX_FIRST_STRETCH = 8 * STRETCH
const WATCHED_SHARE = 1 / 32
const MAX_RESTING_STRETCHES = 7

/** The share of a campaign that guidance may spend in vain before it waits for something new. */
const PATIENT_SHARE = 0.2
const LEAST_PATIENCE = 48
/** What a guided run earns with news from another turn of a loop, in runs. */
const REWARD = 3

/** What a campaign is going to run. */
export interface Extent {
  runs: number
  /** Whether runs build on one another, so that the next discovery can be long in coming. */
  hasState: boolean
}

/**
 * Decides when guidance rests, in proportion to the length of the campaign. It proposes inputs only
 * while they lead somewhere. And as watching adds about a fifth to a run, a campaign that has stopped
 * finding anything is watched only in stretches, with ever longer rests between them.
 */
export class Attention {
  private readonly feedback: Feedback
  private readonly fullPatience: number
  private readonly firstStretch: number
  private patience: number
  /** Until it rests, or if negative until it is alert again. */
  private runsLeft: number
  private restingStretches = 0

  constructor(feedback: Feedback, { runs, hasState }: Extent) {
    this.feedback = feedback
    this.patience = this.fullPatience = Math.max(LEAST_PATIENCE, runs * PATIENT_SHARE)
    const stretch = hasState ? Infinity : STRETCH + runs * WATCHED_SHARE
    this.runsLeft = this.firstStretch = Math.ceil(Math.min(MAX_FIRST_STRETCH, stretch))
  }

  get isAlert(): boolean {
    return this.runsLeft > 0
  }

  /** Whether it is worth proposing inputs. */
  get isHopeful(): boolean {
    return this.isAlert && this.patience > 0
  }

  spend(runs: number): void {
    this.patience -= runs
  }

  /** Call it after each run, watched or not. */
  note(news: number, isGuided: boolean): void {
    if (news & DISCOVERY) {
      const earned = news & News.site ? Infinity : isGuided ? REWARD : 0
      this.patience = Math.min(this.fullPatience, this.patience + earned)
      this.runsLeft = this.firstStretch
      this.restingStretches = 0
    }
    const { isAlert } = this
    this.runsLeft += isAlert ? -1 : 1
    if (this.runsLeft === 0) this.turn(!isAlert)
  }

  private turn(isAlert: boolean): void {
    this.feedback.setRecording(isAlert)
    if (!isAlert) this.restingStretches = Math.min(MAX_RESTING_STRETCHES, this.restingStretches + 1)
    this.runsLeft = STRETCH * (isAlert ? 1 : -this.restingStretches)
  }
}
