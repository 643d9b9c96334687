import type { Hand } from './crew.ts'
import type { Finding, Trial } from './trial.ts'
import type { Builds } from './worker.ts'

export interface Step extends Omit<Trial, 'deadline'> {
  /** Whether its tests may change files or run programs, so that no two such steps may run at once. */
  isExclusive: boolean
}

/** One mutant on one build. */
export interface Case {
  /** Those still to take, in order. */
  steps: Step[]
  /** The time that it may still take. */
  milliseconds: number
  /** Takes in a step's findings, and may change the steps that are left. */
  onFindings(step: Step, findings: Finding[]): void
  onEnd(): void
}

/** Takes the steps of all cases. A thread keeps to its suite while it can, to reuse `setUp`. */
export async function hear(
  hands: readonly Hand[],
  builds: Builds,
  cases: readonly Case[],
): Promise<void> {
  const queues = new Map<string, Case[]>()
  const advance = (one: Case): void => {
    const id = one.steps[0]?.suite.contract.id
    if (id === undefined) one.onEnd()
    else if (queues.has(id)) queues.get(id)?.push(one)
    else queues.set(id, [one])
  }
  cases.forEach(advance)

  async function take(hand: Hand, one: Case, step: Step): Promise<void> {
    const start = Date.now()
    const deadline = one.milliseconds < Infinity ? start + one.milliseconds : undefined
    const findings = await hand.trial(builds, { ...step, deadline })
    one.milliseconds -= Date.now() - start
    one.onFindings(step, findings)
  }

  async function serve(hand: Hand): Promise<void> {
    for (let queue: Case[] | undefined; ; ) {
      if (!queue?.length) [queue] = [...queues.values()].sort((a, b) => b.length - a.length)
      const one = queue?.shift()
      if (!one) return
      const step = one.steps.shift() as Step
      await (step.isExclusive ? hand.alone(take, hand, one, step) : take(hand, one, step))
      advance(one)
    }
  }
  await Promise.all(hands.map(serve))
}
