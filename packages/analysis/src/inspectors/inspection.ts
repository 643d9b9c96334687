import { type Family, Secrets } from '#cheatcodes'
import {
  type Inspector,
  type InspectorFindings,
  maskFindings,
  type RunningTest,
  type TestContext,
  type TestEnding,
} from '#project'
import { asFamily, type Kept, type Surroundings, testContext } from './installed.ts'
import { Tally } from './notes.ts'
import { Reader, type Stage } from './reader.ts'
import { SourceFollower } from './source-follower.ts'

interface Member {
  readonly inspector: Inspector
  readonly family: Family<Kept>
  readonly tally: Tally
}

/** Users' inspectors on one chain. Install its `families` there, then call `open`. */
export class Inspection implements Surroundings {
  test: RunningTest | undefined
  reader!: Reader
  follower: SourceFollower | undefined
  private readonly members: readonly Member[]
  private stage!: Stage

  constructor(inspectors: readonly Inspector[]) {
    this.members = inspectors.map((inspector) => ({
      inspector,
      family: asFamily(inspector, this),
      tally: new Tally(inspector),
    }))
  }

  get families(): Family[] {
    return this.members.map(({ family }) => family)
  }

  open(stage: Stage): void {
    this.stage = stage
    this.reader = new Reader(stage)
    if (!this.members.some(({ inspector }) => inspector.followsSource)) return
    this.follower = new SourceFollower(stage)
    stage.chain.inspectors.watch(this.follower)
  }

  /** Throws if an inspector fails the test. */
  startTest(test: RunningTest): void {
    this.test = test
    this.tell('startTest', (inspector, context) => inspector.startTest?.(context))
  }

  /** Throws if an inspector fails the test. */
  endTest(ending: TestEnding): void {
    this.tell('endTest', (inspector, context) => inspector.endTest?.(context, ending))
  }

  /** Counts what was reported on the way to the chain's present state. Nothing counts twice. */
  count(): void {
    for (const { family, tally } of this.members)
      tally.count(this.stage.cheats.stateOf(family).lastNote)
  }

  /** What has been counted since this was last called, with secrets masked. */
  take(): InspectorFindings | undefined {
    const secrets = Secrets.of(this.stage.cheats.settings)
    const found = this.members
      .map(({ inspector, tally }) => [inspector.name, maskFindings(tally.take(), secrets)] as const)
      .filter(([, findings]) => findings.length > 0)
    return found.length > 0 ? new Map(found) : undefined
  }

  /** All hear it, even if one fails the test. */
  private tell(
    hook: 'startTest' | 'endTest',
    run: (inspector: Inspector, context: TestContext<unknown, unknown>) => unknown,
  ): void {
    const errors: unknown[] = []
    for (const { inspector, family } of this.members) {
      if (!inspector[hook]) continue
      try {
        this.stage.cheats.update(family, (kept) => {
          const result = run(
            inspector,
            testContext(inspector, this, () => kept),
          )
          if (!(result instanceof Promise)) return
          result.catch(() => {})
          throw new TypeError(`the ${hook} hook returned a promise. Hooks are synchronous.`)
        })
      } catch (error) {
        errors.push(error)
      }
    }
    this.count()
    if (errors.length > 0) throw errors[0]
  }
}
