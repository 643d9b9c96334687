import { CallRecorder, type RecordedCall } from './call-recorder.ts'
import { Catalog } from './catalog.ts'
import type { TraceDecoder } from './decoder.ts'
import { InternalStack } from './internal-stack.ts'
import { type RecordedTransaction, replay } from './replay.ts'
import { qualifiedName } from './source/declarations.ts'
import type { Flame } from './types.ts'

/** A call that is running, and the function that its gas goes to. */
interface Burner {
  readonly base: Flame
  current: Flame
  stack?: InternalStack
  version: number
  /** What it and its callees have been charged so far. */
  charged: number
}

function calleeOf(caller: Flame, name: string): Flame {
  let callee = caller.callees.find((one) => one.name === name)
  if (!callee) {
    callee = { name, gas: 0, callees: [] }
    caller.callees.push(callee)
  }
  return callee
}

/** Adds the gas of callees to each function's own, and drops those that spent none. */
function total({ name, gas, callees }: Flame): Flame {
  const totals = callees.map(total).filter((callee) => callee.gas > 0)
  const own = Math.max(gas, 0)
  return { name, gas: totals.reduce((sum, callee) => sum + callee.gas, own), callees: totals }
}

/** Replays a transaction on its real code, and shares its gas out among functions. */
export async function traceFlame(
  transaction: RecordedTransaction,
  decoder: TraceDecoder,
): Promise<Flame | undefined> {
  const { chain, build, config } = transaction
  const catalog = Catalog.of(build)
  const ground: Flame = { name: '', gas: 0, callees: [] }
  const burners: Burner[] = []
  const recorder = new CallRecorder(chain)

  const chargeUpTo = (burner: Burner, spent: number): void => {
    burner.current.gas += spent - burner.charged
    burner.charged = spent
  }
  const follow = (burner: Burner, stack: InternalStack): void => {
    burner.version = stack.version
    const places = stack.places()
    // The outermost is the function that the call is named after, maybe under a base contract.
    const isEntry = burner.base.name.endsWith(`.${places[0]?.declaration.name}`)
    const names = places.slice(isEntry ? 1 : 0).map((place) => qualifiedName(place.declaration))
    burner.current = names.reduce(calleeOf, burner.base)
  }
  const watching = chain.inspectors.watch({
    enter() {
      const name = decoder.frameName(recorder.current as RecordedCall)
      const base = calleeOf(burners.at(-1)?.current ?? ground, name)
      burners.push({ base, current: base, version: -1, charged: 0 })
      return undefined
    },
    step(frame) {
      const burner = burners.at(-1) as Burner
      chargeUpTo(burner, Number(frame.gasLimit - frame.gasLeft))
      burner.stack ??= InternalStack.of(frame.code, catalog, config)
      burner.stack?.step(frame.programCounter)
      if (burner.stack && burner.stack.version !== burner.version) follow(burner, burner.stack)
      return undefined
    },
    exit(call, { gasUsed, status }) {
      const burner = burners.pop() as Burner
      const spent = Number(status === 'halt' ? call.gasLimit : gasUsed)
      // What no instruction spent, such as a deposit of code, is the call's own.
      burner.current = burner.base
      chargeUpTo(burner, spent)
      const caller = burners.at(-1)
      if (caller) caller.charged += spent
      return undefined
    },
  })
  await replay(transaction, watching.remove, recorder.stop)
  return total(ground).callees[0]
}
