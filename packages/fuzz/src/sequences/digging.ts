// Goes back to the places where branches were first taken, to take those that lie beyond them.

import type { Branches } from '#evm'
import type { Fuzzer } from '../fuzzer.ts'
import { DISCOVERY } from '../guidance/guide.ts'
import { shrinkList } from '../shrink.ts'
import type { Lead, Leads } from './leads.ts'
import type { Planner } from './planner.ts'
import type { Checkpoint, Stage } from './stage.ts'
import type { Step, StepInput } from './steps.ts'
import { imitate, varyStep } from './variation.ts'
import { Yields } from './yields.ts'

const MAX_CALLS_TO_TRIM = 512
const VARIATIONS_PER_VISIT = 48
const MAX_GUIDED_CALLS = 96
const STUDY_PERCENT = 25
const MENDING_PERCENT = 25
const RESTART_PERCENT = 10
const MAX_SEQUEL_CALLS = 128
/** How often a call of a sequel builds on the one before it. Each visit takes one of these. */
const CHAINING_PERCENTS = [30, 70, 95]

/** What a visit varies: a lead's last call, the calls before it, or those after it. */
type Method = 'last' | 'start' | 'sequels'

export interface DiggingParts {
  fuzzer: Fuzzer
  planner: Planner
  stage: Stage
  leads: Leads
  branches: Branches
  depth: number
}

export class Digger {
  private readonly parts: DiggingParts
  private readonly yields = new Yields<Method>()

  constructor(parts: DiggingParts) {
    this.parts = parts
  }

  /** Leaves out the calls that a lead can do without. Their delays go with them, to stay in bounds. */
  async trim(lead: Lead): Promise<void> {
    const { stage, branches } = this.parts
    if (lead.isTrimmed) return
    const last = lead.steps.at(-1) as Step
    const end = stage.callCount + MAX_CALLS_TO_TRIM + lead.steps.length
    const start = await shrinkList(lead.steps.slice(0, -1), async (steps) => {
      if (stage.callCount >= end || stage.isOver) return false
      if (!(await stage.reach({ ...lead, steps })) || !this.canCall(last)) return false
      const areTaken = branches.expect(lead.branches)
      await stage.play(last)
      return areTaken()
    })
    lead.steps = [...start, last]
    lead.isTrimmed = true
  }

  /** Tries what can follow one lead, or variations of its last call or of the calls before that. */
  async visit(lead: Lead): Promise<void> {
    const { fuzzer, stage, leads } = this.parts
    await this.trim(lead)
    if (lead.hasFailed) await this.tryImitations(lead)
    const isFirst = lead.visits++ === 0
    const last = lead.steps.at(-1) as Step
    const isOpen = leads.openBranches(lead).length > 0
    const methods: Method[] = last.action.hasChoices
      ? ['last', 'start', 'sequels']
      : ['start', 'sequels']
    const method = !isOpen
      ? 'sequels'
      : isFirst
        ? 'last'
        : this.yields.choose(fuzzer.random, methods)
    const [leadCount, callCount] = [leads.all.length, stage.callCount]
    if (method === 'start') await this.varyStart(lead, last)
    else if (method === 'sequels') {
      if (await stage.reach(lead)) await this.trySequels(lead)
    } else if (await stage.reach({ ...lead, steps: lead.steps.slice(0, -1) })) {
      await this.varyLast(lead, last, isFirst)
    }
    // A first visit has the easy finds, whatever its method.
    if (!isFirst)
      this.yields.note(method, leads.all.length - leadCount, stage.callCount - callCount)
  }

  /** What breaks one function tends to break others that are called like it, in its place. */
  private async tryImitations(lead: Lead): Promise<void> {
    const { fuzzer, planner, stage } = this.parts
    const last = lead.steps.at(-1) as Step
    if (!(await stage.reach({ ...lead, steps: lead.steps.slice(0, -1) }))) return
    const before = stage.here
    const others = before.actions.filter((action) => action !== last.action)
    for (const action of fuzzer.random.sample(others, MAX_SEQUEL_CALLS)) {
      if (stage.isOver) return
      await this.attempt(before, imitate(fuzzer.random, planner.stepFor(action), last))
    }
  }

  /** A long sequence soon undoes what is special about a state, so these go back to it often. */
  private async trySequels({ steps }: Lead): Promise<void> {
    const { fuzzer, planner, stage, depth } = this.parts
    const { random, dictionary } = fuzzer
    const start = stage.here
    if (start.length >= depth) return
    dictionary.forgetRecent()
    for (const { input } of steps) planner.remember(input)
    const actions = random.sample(start.actions, MAX_SEQUEL_CALLS)
    while (actions.length < VARIATIONS_PER_VISIT) actions.push(random.pick(start.actions))
    const chainingPercent = random.pick(CHAINING_PERCENTS)
    planner.choosePace()
    for (const action of actions) {
      if (stage.isOver) return
      const isChained = stage.here.length < depth && random.chance(chainingPercent)
      await this.attempt(isChained ? stage.here : start, planner.stepFor(action))
    }
  }

  /** Each variation builds on the last that still took the lead's open branches, from visit to visit. */
  private async varyLast(lead: Lead, last: Step, isFirst: boolean): Promise<void> {
    const { fuzzer, planner, stage, leads } = this.parts
    const { random } = fuzzer
    const before = stage.here
    if (!this.canCall(last)) return
    const open = leads.openBranches(lead)
    let step = random.chance(RESTART_PERCENT) ? last : (lead.variant ?? last)
    if (isFirst || random.chance(STUDY_PERCENT))
      step = (await this.attempt(before, step, 'study', open)) ?? step
    const count = last.action.hasChoices ? VARIATIONS_PER_VISIT : 0
    for (let left = count; left > 0 && !stage.isOver; left--) {
      const task = random.chance(MENDING_PERCENT) ? 'mend' : undefined
      step = (await this.attempt(before, varyStep(fuzzer, planner, step), task, open)) ?? step
    }
    lead.variant = step
  }

  private async varyStart(lead: Lead, last: Step): Promise<void> {
    const { fuzzer, planner, stage, depth } = this.parts
    const { random } = fuzzer
    const end = stage.callCount + VARIATIONS_PER_VISIT
    let steps = lead.steps.slice(0, -1)
    do {
      const at = random.below(steps.length + 1)
      const old = steps[at]
      if (old && random.chance(50)) steps = steps.with(at, varyStep(fuzzer, planner, old))
      else if (steps.length + 1 < depth)
        steps = steps.toSpliced(at, 0, planner.stepFor(random.pick(stage.here.actions)))
      if (!(await stage.reach({ ...lead, steps })) || !this.canCall(last)) return
      await this.attempt(stage.here, last)
    } while (stage.callCount < end && !stage.isOver)
  }

  /**
   * Makes a call, and then those that the guide works out from it. Returns the last of them that
   * took the `wanted` branches. To mend a call that has lost them is to restore one of its equalities.
   */
  private async attempt(
    before: Checkpoint,
    step: Step,
    task?: 'study' | 'mend',
    wanted: readonly number[] = [],
  ): Promise<Step | undefined> {
    const { stage, fuzzer, branches } = this.parts
    const { guide } = fuzzer
    const { action } = step
    let kept: Step | undefined
    const run = async (each: Step): Promise<number> => {
      await stage.beat()
      stage.goTo(before)
      const areTaken = branches.expect(wanted)
      const { news } = await stage.run(each)
      if (areTaken()) kept = each
      return news
    }
    const news = await run(step)
    const isMended = task === 'mend' && !kept
    if (guide?.isWatching && task === 'study') guide.studyAfresh(action.shape, step.input)
    if (guide?.isWatching && isMended) guide.unlock(action.shape, step.input, false)
    const isGuided = task === 'study' || isMended || news & DISCOVERY
    for (let left = isGuided ? MAX_GUIDED_CALLS : 0; left > 0; left--) {
      const input = guide?.next() as StepInput | undefined
      if (!input) break
      await run({ action, input })
      if (isMended && kept && !(news & DISCOVERY)) break
    }
    guide?.abandon()
    return kept
  }

  private canCall({ action }: Step): boolean {
    return this.parts.stage.here.actions.includes(action)
  }
}
