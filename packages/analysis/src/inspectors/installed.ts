import { CHEATS_ADDRESS, type Family, type HookContext } from '#cheatcodes'
import type { Call, Frame, Log, Outcome, StorageAccess } from '#evm'
import type { Inspector, InspectorContext, RunningTest, TestContext } from '#project'
import { addNote, type Note } from './notes.ts'
import type { Reader } from './reader.ts'
import type { SourceFollower } from './source-follower.ts'

/** An inspector's state on one chain. */
export interface Kept {
  own: unknown
  lastNote: Note | undefined
}

/** What the inspectors of one chain share. */
export interface Surroundings {
  readonly test: RunningTest | undefined
  readonly reader: Reader
  readonly follower: SourceFollower | undefined
}

type Context = InspectorContext<unknown, unknown>

/** It is told by its name, and its message is the whole reason. */
class InspectorFailure extends Error {
  override name = 'InspectorFailure'
}

export function testContext(
  { name }: Inspector,
  surroundings: Surroundings,
  kept: () => Kept,
): TestContext<unknown, unknown> {
  return {
    get state() {
      return kept().own
    },
    get test() {
      return surroundings.test
    },
    report(finding) {
      const state = kept()
      state.lastNote = addNote(state.lastNote, finding)
    },
    fail(message) {
      throw new InspectorFailure(`${name}: ${message}`)
    },
  }
}

/** Only a promise matters of what an inspector's hook returns, as it would hide a failure. */
function ifPromise(result: unknown): undefined {
  return (result instanceof Promise ? result : undefined) as undefined
}

/**
 * An inspector as a family without cheatcodes. So its state is restored with the chain's, and a
 * replay repeats its failures without running it.
 */
export function asFamily(inspector: Inspector, surroundings: Surroundings): Family<Kept> {
  /** The last call that was entered at each depth. Those below the running one are over. */
  const entered: Call[] = []
  let depth = 0
  let known: Context | undefined

  const calls = (): Call[] => entered.slice(0, depth + 1).flat()
  const makeContext = (given: HookContext<Kept>): Context => {
    const { reader, follower } = surroundings
    const context = Object.assign(
      testContext(inspector, surroundings, () => given.state),
      {
        world: given.world,
        calls: [],
        nameOf: (address) => reader.nameOf(address),
        contractAt: (address) => reader.contractAt(address),
        decodeCall: (call) => reader.call(call),
        decodeResult: (call, outcome) => reader.result(call, outcome),
        decodeLog: (log) => reader.log(log),
        decodeError: (data) => reader.error(data),
        stack: () =>
          calls()
            .flatMap((call) => {
              const frames = follower?.framesOf(call) ?? []
              return frames.length > 0 ? frames : { name: reader.frameName(call) }
            })
            .reverse(),
      } satisfies Omit<Context, keyof TestContext<unknown, unknown>>,
    )
    return Object.defineProperty(context, 'calls', { get: calls })
  }
  const contextOf = (given: HookContext<Kept>): Context => (known ??= makeContext(given))

  const { enter, exit, log, storage, step } = inspector
  const inFrame = <Event>(hook?: (context: Context, event: Event) => unknown) =>
    hook &&
    ((given: HookContext<Kept>, event: Event) =>
      ifPromise(hook.call(inspector, contextOf(given), event)))
  const watchesCalls = [enter, exit, log, storage, step].some(Boolean)
  return {
    name: `the inspector ${inspector.name}`,
    address: CHEATS_ADDRESS,
    types: [],
    cheats: [],
    state: () => ({ own: inspector.state?.(), lastNote: undefined }),
    seesRealOutcomes: true,
    log: inFrame<Log>(log),
    storage: inFrame<StorageAccess>(storage),
    step: inFrame<Frame>(step),
    ...(watchesCalls && {
      enter(given: HookContext<Kept>, call: Call) {
        // This leaves a gap at the depth of a call that the inspector does not see.
        entered.length = Math.min(entered.length, call.depth, depth + 1)
        depth = call.depth
        entered[depth] = call
        return ifPromise(enter?.call(inspector, contextOf(given), call))
      },
      exit(given: HookContext<Kept>, call: Call, outcome: Outcome) {
        if (entered[call.depth] !== call) return undefined
        depth = call.depth
        const result = exit?.call(inspector, contextOf(given), call, outcome)
        depth = call.depth - 1
        return ifPromise(result)
      },
    }),
  }
}
