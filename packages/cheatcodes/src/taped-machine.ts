import {
  type Answer,
  type Call,
  type DeferredAnswer,
  type Frame,
  type Inspector,
  type Machine,
  type MaybePromise,
  NO_BYTES,
  type Precompile,
  type Snapshot,
  type World,
} from '../../evm/src/index.ts'
import { readArguments, readField } from './checked-values.ts'
import { withDeadline } from './deadline.ts'
import type { Tape } from './tape.ts'

type Method = (...args: unknown[]) => unknown

/** What a replay gets once it has left the recording. */
const NOT_RECORDED: Answer = { status: 'revert', output: NO_BYTES }

/** The methods of `Machine`, `World` and `Snapshot` that change something. */
const CHANGES = /^(set|warm|cool|call|restore)/

/**
 * A view of an object that puts each change on the tape. `locate` finds the object again in a
 * replay, and `members` supplies those members that need more than that.
 */
function watch<Target extends object>(
  tape: Tape,
  locate: () => Target,
  members: Partial<Target> = {},
): Target {
  return new Proxy(members as Target, {
    get(_, key) {
      if (Object.hasOwn(members, key)) return Reflect.get(members, key)
      const value = Reflect.get(locate(), key)
      if (typeof value !== 'function') return value
      return (...given: unknown[]) => {
        const args = readArguments(String(key), given)
        const apply = (): unknown => (value as Method).apply(locate(), args)
        return CHANGES.test(String(key)) ? tape.affect(apply) : apply()
      }
    },
    set: (_, key, value) => tape.affect(() => Reflect.set(locate(), key, value)),
    has: (_, key) => Reflect.has(locate(), key),
    ownKeys: () => Reflect.ownKeys(locate()),
    getOwnPropertyDescriptor(_, key) {
      const descriptor = Reflect.getOwnPropertyDescriptor(locate(), key)
      return descriptor && { ...descriptor, configurable: true }
    },
  })
}

/** The same for the block or the transaction, whose fields take only values of their kind. */
function watchFields<Target extends object>(tape: Tape, locate: () => Target): Target {
  return new Proxy(watch(tape, locate), {
    set: (view, key, value) =>
      Reflect.set(view, key, readField(String(key), Reflect.get(view, key), value)),
  })
}

/** The EVM as users' handlers and hooks get it, so that a replay can do without them. */
export function tapedMachine(tape: Tape, machine: Machine): Machine {
  const frame = watch(tape, () => machine.frame as Frame)
  const world = watch<World>(tape, () => machine.world, {
    block: watchFields(tape, () => machine.world.block),
    transaction: watchFields(tape, () => machine.world.transaction),
    snapshot(): Snapshot {
      const snapshot = machine.world.snapshot()
      return watch(tape, () => snapshot)
    },
  })
  return watch<Machine>(tape, () => machine, {
    world,
    get frame() {
      return machine.frame && frame
    },
    sandbox: (work) => tape.affectAround((inner) => machine.sandbox(inner), work),
  })
}

/** The fields of a call that an `enter` hook may change. */
const ROUTE = ['caller', 'target', 'codeAddress', 'gasLimit'] as const

/** Users' hooks, with what they answer and change put on the tape. */
export function tapedInspector(
  tape: Tape,
  { enter, exit, log, storage, step }: Inspector,
): Inspector {
  let entering: Call
  const record = (call: Call): Answer | DeferredAnswer | undefined => {
    const before = ROUTE.map((field) => call[field])
    const answer = enter?.(call)
    if (ROUTE.some((field, index) => call[field] !== before[index])) {
      const route = Object.fromEntries(ROUTE.map((field) => [field, call[field]]))
      entering = call
      tape.affect(() => Object.assign(entering, route))
    }
    return answer
  }
  const enterTaped = (call: Call): Answer | DeferredAnswer | undefined => {
    entering = call
    const answer = tape.perform(() => record(call))
    if (typeof answer !== 'function') return answer
    return () => tape.perform(answer) ?? NOT_RECORDED
  }
  return {
    enter: enter && enterTaped,
    exit: exit && ((call, outcome) => tape.perform(() => exit(call, outcome))),
    log: log && ((entry) => tape.perform(() => log(entry))),
    storage: storage && ((access) => tape.perform(() => storage(access))),
    step: step && ((frame) => tape.perform(() => step(frame))),
  }
}

/** A user's precompile, with its answers and writes put on the tape, and `seconds` to settle. */
export function tapedPrecompile(
  precompile: Precompile,
  tape: Tape,
  machine: Machine,
  seconds: number,
): Precompile {
  const { world } = tapedMachine(tape, machine)
  const toError = (reason: string): Error =>
    new Error(`the precompile at ${precompile.address} ${reason}`)
  const run = (call: Call): MaybePromise<Answer> => {
    const answer = precompile.run(call, world)
    return answer instanceof Promise ? withDeadline(answer, seconds, toError) : answer
  }
  return { ...precompile, run: (call) => tape.perform(() => run(call)) ?? NOT_RECORDED }
}
