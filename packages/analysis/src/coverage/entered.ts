import type { Call } from '#evm'
import { functionName } from '#project'
import { Catalog, type KnownCode } from '../trace/catalog.ts'
import { InternalStack } from '../trace/internal-stack.ts'
import { type RecordedTransaction, replay } from '../trace/replay.ts'
import { ownSignature } from '../trace/signatures.ts'
import type { Place } from '../trace/source/program.ts'

/** Steps are slow, and a call that takes more is in a loop whose functions it has already entered. */
const MAX_STEPS_OF_CALL = 1_000_000
const MAX_STEPS = 10_000_000

/** Replays a transaction on its real code, and reports a place in each function of `codes` that it enters. */
export async function findEntered(
  transaction: RecordedTransaction,
  codes: ReadonlySet<KnownCode>,
  onEntered: (place: Place) => void,
): Promise<void> {
  const { chain, build, config } = transaction
  const catalog = Catalog.of(build)
  /** Makes a function that takes the call's next step, and says whether it wants more. */
  const follow = (call: Call, code: Uint8Array): ((programCounter: number) => boolean) => {
    const known = catalog.identify(code)
    const stack = known && codes.has(known) && InternalStack.of(code, catalog, config)
    if (!stack) return () => false
    const program = catalog.program(known)
    const signature = call.isCreation ? undefined : ownSignature(known.contract, call.data)
    const called = signature && functionName(signature)
    const namesake = program.find((one) => called && one?.place?.declaration.name === called)?.place
    let steps = 0
    return (programCounter) => {
      const { version } = stack
      stack.step(programCounter)
      for (const [level, place] of stack.version === version ? [] : stack.places().entries()) {
        const { kind, name } = place.declaration
        // Functions that compile to the same code share it, under the name of one of them.
        const entered =
          level === 0 && called && kind === 'function' && name !== called ? namesake : place
        if (entered) onEntered(entered)
      }
      return ++steps < MAX_STEPS_OF_CALL
    }
  }

  const running: { call: Call; step?: (programCounter: number) => boolean }[] = []
  let stepsLeft = MAX_STEPS
  const stepping = chain.inspectors.watch({
    step({ depth, code, programCounter }): undefined {
      const top = running[depth] as (typeof running)[number]
      top.step ??= follow(top.call, code)
      stepping.setActive(top.step(programCounter) && --stepsLeft > 0)
    },
  })
  const watching = chain.inspectors.watch({
    enter(call): undefined {
      running[call.depth] = { call }
      stepping.setActive(true)
    },
    exit: () => void stepping.setActive(true),
  })
  await replay(transaction, watching.remove, stepping.remove)
}
