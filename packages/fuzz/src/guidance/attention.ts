import type { Feedback } from '#evm'

/** Long enough for translating code anew at each change to cost next to nothing. */
const STRETCH = 1024
const FIRST_STRETCH = 8 * STRETCH
const MAX_RESTING_STRETCHES = 7

/**
 * Watching adds about a fifth to a run. So once a campaign has stopped finding anything, it is
 * watched only in stretches, with ever longer rests between them.
 */
export class Attention {
  isAlert = true
  private readonly feedback: Feedback
  private runsLeft = FIRST_STRETCH
  private restingStretches = 0

  constructor(feedback: Feedback) {
    this.feedback = feedback
  }

  /** Call it after each run, watched or not. */
  note(hasFoundSomething: boolean): void {
    if (hasFoundSomething) {
      this.runsLeft = FIRST_STRETCH
      this.restingStretches = 0
    }
    if (--this.runsLeft > 0) return
    this.isAlert = !this.isAlert
    this.feedback.setRecording(this.isAlert)
    if (!this.isAlert)
      this.restingStretches = Math.min(MAX_RESTING_STRETCHES, this.restingStretches + 1)
    this.runsLeft = STRETCH * (this.isAlert ? 1 : this.restingStretches)
  }
}
