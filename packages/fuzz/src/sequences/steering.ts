// Guidance for sequences. It tries calls and takes them back, so that a sequence keeps its depth.

import { type MaybePromise, News } from '#evm'
import { DISCOVERY, type Guide } from '../guidance/guide.ts'
import type { Random } from '../random.ts'
import type { Planner } from './planner.ts'
import type { Attempt, Checkpoint, Stage } from './stage.ts'
import type { Action, Step, StepInput } from './steps.ts'

const MAX_TRIES_PER_CALL = 48
const MAX_ALTERNATIVES = 8
const SCOUTS_AFTER_DISCOVERY = 4
const MAX_PREPARATIONS = 4
/** One call in this many is worked on although it showed nothing new. */
const REVISIT_INTERVAL = 24
const MAX_FRUITLESS_SCOUTS = 64
const MAX_ADVANCE = 256

/** Calls that are taken back are extra work. They may add a share of those that are kept. */
class Budget {
  private left: number
  private readonly share: number

  constructor(share: number, plannedCalls: number) {
    this.share = share
    // It starts ahead, since a campaign's first calls have the most to show.
    this.left = Math.min(MAX_ADVANCE, (plannedCalls * share) / 2)
  }

  get isSpent(): boolean {
    return this.left <= 0
  }

  earn(): void {
    this.left += this.share
  }

  spend(): void {
    this.left--
  }
}

export interface SteeringParts<Trial extends Attempt> {
  guide: Guide
  random: Random
  planner: Planner
  stage: Stage<Trial>
}

/** New code counts most, then a solved equality, a new way out of a comparison, and coming closer. */
function scoreOf({ ending, news }: Attempt, isSolution = false): number {
  if (ending !== 'succeeded') return 0
  const merits = [news & News.closer, news & News.outcome, isSolution, news & News.probe]
  return merits.reduce<number>((score, merit, rank) => score + (merit ? 2 ** rank : 0), 0)
}

export class Steering<Trial extends Attempt> {
  private readonly parts: SteeringParts<Trial>
  private readonly solving: Budget
  private readonly searching: Budget
  /** Steps that showed their news while scouted, before the sequence got to them. */
  private readonly scouted = new WeakSet<Step>()
  private isAtFrontier = false
  private fruitlessScouts = 0

  constructor(parts: SteeringParts<Trial>) {
    this.parts = parts
    this.solving = new Budget(0.2, parts.guide.extent.runs)
    this.searching = new Budget(0.15, parts.guide.extent.runs)
  }

  /** Takes a call that was made from `before`. Returns the one to keep, and leaves the chain after it. */
  steer(before: Checkpoint, first: Trial): MaybePromise<Trial> {
    const { guide, planner, random } = this.parts
    if (this.scouted.has(first.step)) first.news |= News.outcome
    if (!guide.isWatching) return first
    this.solving.earn()
    this.searching.earn()
    const proposal = this.propose(first)
    const maySearch = !this.searching.isSpent && !planner.isFollowingPlan
    const looksAround = maySearch && this.isAtFrontier && !(first.news & DISCOVERY)
    const isScoutDue =
      this.fruitlessScouts < MAX_FRUITLESS_SCOUTS && random.below(REVISIT_INTERVAL) === 0
    const scouts = first.news & News.probe ? SCOUTS_AFTER_DISCOVERY : Number(isScoutDue)
    this.isAtFrontier = first.news !== 0 || planner.isFollowingPlan
    if (!proposal && !looksAround && !(maySearch && scouts > 0)) return first
    return this.work(before, first, proposal, looksAround, maySearch ? scouts : 0)
  }

  private async work(
    before: Checkpoint,
    first: Trial,
    proposal: StepInput | undefined,
    looksAround: boolean,
    scouts: number,
  ): Promise<Trial> {
    let kept = proposal ? await this.solve(before, first, proposal) : first
    if (looksAround && !(kept.news & DISCOVERY)) kept = await this.lookAround(before, kept)
    if (scouts > 0) await this.scout(kept.step, scouts)
    this.isAtFrontier ||= kept.news !== 0
    return kept
  }

  /** Another input for the call that was just made, if the guide has one. */
  private propose({ step: { action, input }, news }: Trial): StepInput | undefined {
    const { guide, random } = this.parts
    if (!this.solving.isSpent && guide.isWatching) {
      if (guide.hasKey(action.shape) && random.chance(50)) guide.unlock(action.shape, input, true)
      else if (news === 0 && random.below(REVISIT_INTERVAL) === 0)
        guide.revisit(action.shape, input)
      const proposal = guide.next()
      if (proposal) return proposal as StepInput
    }
    guide.abandon()
    return undefined
  }

  /** Runs the guide's inputs, and returns the step that got furthest, if one got anywhere. */
  private async follow(
    action: Action,
    proposal: StepInput | undefined,
    run: (step: Step) => Promise<Trial>,
  ): Promise<Trial | undefined> {
    const { guide } = this.parts
    let best: Trial | undefined
    let bestScore = 2
    for (let count = 0, input = proposal; input && count < MAX_TRIES_PER_CALL; count++) {
      const step = { action, input }
      const trial = { ...(await run(step)), step }
      const { solvedCount } = guide
      input = guide.next() as StepInput | undefined
      const score = scoreOf(trial, guide.solvedCount > solvedCount)
      if (score >= bestScore) [best, bestScore] = [trial, score]
    }
    guide.abandon()
    return best
  }

  private async tryFrom(start: Checkpoint, step: Step, budget: Budget): Promise<Trial> {
    const { stage } = this.parts
    await stage.beat()
    budget.spend()
    stage.goTo(start)
    return stage.run(step)
  }

  /** Makes the call again that the sequence is to keep. */
  private async settle(before: Checkpoint, trial: Trial, budget: Budget): Promise<Trial> {
    const again = await this.tryFrom(before, trial.step, budget)
    this.parts.guide.abandon()
    return { ...again, news: trial.news }
  }

  /** Tries other arguments and senders in place of a call's own. */
  private async solve(before: Checkpoint, first: Trial, proposal: StepInput): Promise<Trial> {
    const run = (step: Step): Promise<Trial> => this.tryFrom(before, step, this.solving)
    const best = await this.follow(first.step.action, proposal, run)
    return this.settle(before, best ?? first, this.solving)
  }

  /** Just after something new, one wrong call could undo it. So it tries other functions too. */
  private async lookAround(before: Checkpoint, first: Trial): Promise<Trial> {
    const { planner, random } = this.parts
    const others = before.actions.filter((action) => action !== first.step.action)
    let best = first
    for (const action of random.sample(others, MAX_ALTERNATIVES)) {
      let trial = await this.tryFrom(before, planner.stepFor(action), this.searching)
      const proposal = this.propose(trial)
      if (proposal) trial = await this.solve(before, trial, proposal)
      if (scoreOf(trial) > scoreOf(best)) best = trial
      if (best.news & DISCOVERY) break
    }
    return this.settle(before, best, this.searching)
  }

  /** A call's comparisons may turn on what another call stores. It plans any such calls that it finds. */
  private async scout(target: Step, scouts: number): Promise<void> {
    const { guide, planner, stage, random } = this.parts
    const start = stage.here
    const plan: Step[] = []
    let from = start
    const run = (step: Step): Promise<Trial> => this.tryAfter(from, step, target)
    const preparers = start.actions.filter(({ hasChoices }) => hasChoices)
    let candidates = random.sample(preparers, scouts)
    for (
      let action = candidates.pop();
      action && !this.searching.isSpent;
      action = candidates.pop()
    ) {
      const step = planner.stepFor(action)
      const trial = await run(step)
      if (guide.isWatching) guide.studyAfresh(action.shape, step.input)
      const isFound = trial.news & DISCOVERY
      const solved = await this.follow(action, guide.next() as StepInput, run)
      const found = solved?.step ?? (isFound ? step : undefined)
      this.fruitlessScouts = found ? 0 : this.fruitlessScouts + 1
      if (!found) continue
      if (plan.push(found) === MAX_PREPARATIONS) break
      stage.goTo(from)
      await stage.play(found)
      from = stage.here
      candidates = random.sample(preparers, SCOUTS_AFTER_DISCOVERY)
    }
    stage.goTo(start)
    if (plan.length === 0) return
    const last = { ...target }
    this.scouted.add(last)
    planner.plan([...plan, last])
  }

  private async tryAfter(start: Checkpoint, preparation: Step, target: Step): Promise<Trial> {
    const { stage } = this.parts
    await stage.beat()
    this.searching.spend()
    this.searching.spend()
    stage.goTo(start)
    await stage.play(preparation)
    return stage.run(target, preparation)
  }
}
