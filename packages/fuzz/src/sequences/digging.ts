// Goes back to the places where branches were first taken, to take those that lie beyond them.

import type { Branches } from '#evm'
import type { Fuzzer } from '../fuzzer.ts'
import { DISCOVERY } from '../guidance/guide.ts'
import { shrinkList } from '../shrink.ts'
import type { Lead, Leads } from './leads.ts'
import type { Planner } from './planner.ts'
import type { Checkpoint, Stage } from './stage.ts'
import type { Step, StepInput } from './steps.ts'
import { varyStep } from './variation.ts'

const MAX_CALLS_TO_TRIM = 512
const VARIATIONS_PER_VISIT = 48
const MAX_GUIDED_CALLS = 96
const STUDY_PERCENT = 25
const SEQUEL_PERCENT = 35
const MAX_SEQUEL_CALLS = 128
/** How often a call of a sequel builds on the one before it. Each visit takes one of these. */
const CHAINING_PERCENTS = [30, 70, 95]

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
    const isFirst = lead.visits++ === 0
    const last = lead.steps.at(-1) as Step
    const isOpen = leads.openBranches(lead).length > 0
    if (!isOpen || (!isFirst && fuzzer.random.chance(SEQUEL_PERCENT))) {
      if (await stage.reach(lead)) await this.trySequels(lead)
    } else if (isFirst || (last.action.hasChoices && fuzzer.random.chance(60))) {
      if (await stage.reach({ ...lead, steps: lead.steps.slice(0, -1) }))
        await this.varyLast(lead, last, isFirst)
    } else {
      await this.varyStart(lead, last)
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

  /** Each variation builds on the last that still took the lead's open branches. */
  private async varyLast(lead: Lead, last: Step, isFirst: boolean): Promise<void> {
    const { fuzzer, planner, stage, leads, branches } = this.parts
    const before = stage.here
    if (!this.canCall(last)) return
    if (isFirst || fuzzer.random.chance(STUDY_PERCENT)) await this.attempt(before, last, true)
    const count = last.action.hasChoices ? VARIATIONS_PER_VISIT : 0
    for (let [left, step] = [count, last]; left > 0 && !stage.isOver; left--) {
      const variation = varyStep(fuzzer, planner, step)
      const open = leads.openBranches(lead)
      const areTaken = branches.expect(open)
      await this.attempt(before, variation)
      if (areTaken()) step = variation
    }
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

  /** Makes a call, and then those that the guide works out from it. */
  private async attempt(before: Checkpoint, step: Step, isStudied = false): Promise<void> {
    const { stage, fuzzer } = this.parts
    const { guide } = fuzzer
    const { action } = step
    await stage.beat()
    stage.goTo(before)
    const { news } = await stage.run(step)
    if (isStudied && guide?.isWatching) guide.studyAfresh(action.shape, step.input)
    for (let left = isStudied || news & DISCOVERY ? MAX_GUIDED_CALLS : 0; left > 0; left--) {
      const input = guide?.next() as StepInput | undefined
      if (!input) break
      await stage.beat()
      stage.goTo(before)
      await stage.run({ action, input })
    }
    guide?.abandon()
  }

  private canCall({ action }: Step): boolean {
    return this.parts.stage.here.actions.includes(action)
  }
}
