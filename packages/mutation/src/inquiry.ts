import type { Build } from '#compiler'
import type { Switch } from './builds/switches.ts'
import { type Candidate, nameOf, stepsOf } from './plan.ts'
import type { MutantVerdict } from './results.ts'
import type { Case, Step } from './trials/docket.ts'
import type { Finding } from './trials/trial.ts'

const ENDLESS = 'A loop ran until the gas was gone.'
const OVERDUE = 'It took longer than --mutation-timeout allows.'

/** Gathers what the trials of one mutant find, on however many builds. */
export class Inquiry {
  /** The tests that only a build of its own can judge. */
  readonly doubted = new Set<Candidate>()
  /** With the reason for which each fails without the mutant. */
  readonly unsound = new Map<Candidate, string>()
  readonly candidates: readonly Candidate[]
  private conclusion: Omit<MutantVerdict, 'coveredBy'> | undefined
  private unclear: string | undefined
  private milliseconds: number

  constructor(candidates: readonly Candidate[], milliseconds = Infinity) {
    this.candidates = candidates
    this.milliseconds = milliseconds
  }

  get isSettled(): boolean {
    return this.conclusion !== undefined
  }

  /** What it comes to if no more is found. */
  get verdict(): MutantVerdict {
    const coveredBy = this.candidates.map(nameOf)
    if (this.conclusion) return { ...this.conclusion, coveredBy }
    if (this.unclear) return { status: 'RuntimeError', reason: this.unclear, coveredBy }
    return { status: coveredBy.length > 0 ? 'Survived' : 'NoCoverage', coveredBy }
  }

  /** Without a switch, the build is the mutant's own. */
  caseOn(
    build: Build,
    on: Switch | undefined,
    candidates: readonly Candidate[],
    onEnd = () => {},
  ): Case {
    const made: Case = {
      steps: stepsOf(candidates, build, on),
      milliseconds: this.milliseconds,
      onFindings: (step, findings) => {
        this.milliseconds = made.milliseconds
        for (const finding of findings) this.take(made, step, finding, candidates)
        if (this.isSettled) made.steps = []
      },
      onEnd,
    }
    return made
  }

  private take(made: Case, step: Step, finding: Finding, candidates: readonly Candidate[]): void {
    const { planned, ending, reason } = finding
    const { source, name } = step.suite.contract
    const candidate = candidates.find(
      ({ suite: { contract }, test }) =>
        contract.source === source &&
        contract.name === name &&
        test.signature === planned.test.signature,
    ) as Candidate
    const killedBy = nameOf(candidate)
    if (ending === 'killed') {
      this.conclusion = { status: 'Killed', reason, killedBy }
    } else if (ending === 'endless') {
      this.conclusion = { status: 'Timeout', reason: ENDLESS, killedBy }
    } else if (ending === 'overdue') {
      this.conclusion = { status: 'RuntimeError', reason: OVERDUE }
    } else if (ending === 'stalled' && !step.on) {
      this.conclusion = { status: 'Timeout', reason, killedBy }
    } else if (ending === 'stalled') {
      // The other tests would most likely take as long.
      for (const one of candidates) this.doubted.add(one)
      made.steps = []
    } else if (ending === 'bounded') {
      made.steps.push({ ...step, tests: [planned], isUnbounded: true })
    } else if (ending === 'gasDependent') {
      this.doubted.add(candidate)
    } else if (ending === 'unsound') {
      this.unsound.set(candidate, reason)
    } else {
      this.unclear ??= `${name}.${planned.test.signature} did not fail in a repeatable way: ${reason}`
    }
  }
}
