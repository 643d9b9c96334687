import {
  type Answer,
  andThen,
  type Call,
  type DeferredAnswer,
  ForkError,
  type Forks,
  type Frame,
  type Host,
  type Inspector,
  type Machine,
  NO_BYTES,
  type Outcome,
  type Snapshot,
  StateMiss,
  type World,
} from '#evm'
import { readArguments, readField } from './checked-values.ts'
import { failWith, onBehalf, performAnswer } from './faults.ts'
import { copyGraph } from './state/copy-graph.ts'
import type { Tape } from './tape.ts'

type Method = (...args: unknown[]) => unknown

/** What a replay gets once it has left the recording. */
const NOT_RECORDED: Answer = { status: 'revert', output: NO_BYTES }

/**
 * What the tape does about each member of an object, so that a new member does not compile until
 * it is listed. Every assignment is recorded, and so is every call of a method that `changes`.
 * A function stands in for a member that needs more.
 */
type Listing<Target> = {
  readonly [Key in keyof Target]-?: 'reads' | 'changes' | (() => Target[Key])
}

function all<const Key extends string, const Treatment>(
  treatment: Treatment,
  ...keys: Key[]
): Record<Key, Treatment> {
  return Object.fromEntries(keys.map((key) => [key, treatment])) as Record<Key, Treatment>
}

/**
 * A view of an object that puts each change on the tape. `locate` finds it again in a replay.
 * Without a listing, every method counts as a change.
 */
function watch<Target extends object>(
  tape: Tape,
  locate: () => Target,
  listing?: Listing<Target>,
  onError?: (error: unknown) => void,
): Target {
  const treatments = new Map<string | symbol, unknown>(Object.entries(listing ?? {}))
  return new Proxy({} as Target, {
    get(_, key) {
      const treatment = treatments.get(key)
      if (typeof treatment === 'function') return treatment()
      const value = Reflect.get(locate(), key)
      if (typeof value !== 'function') return value
      return (...given: unknown[]) => {
        const args = readArguments(String(key), given)
        try {
          if (treatment === 'reads') return (value as Method).apply(locate(), args)
          // The user may go on to fill the same buffer with something else.
          const kept = listing ? copyGraph(args) : args
          return onBehalf(() => tape.affect(() => (value as Method).apply(locate(), kept)))
        } catch (error) {
          onError?.(error)
          throw error
        }
      }
    },
    set(_, key, value) {
      const kept =
        typeof value === 'function'
          ? (...args: unknown[]) => tape.perform(() => value(...args), String(key))
          : copyGraph(value)
      return tape.affect(() => Reflect.set(locate(), key, kept))
    },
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

export function tapedWorld(tape: Tape, machine: Host): World {
  const block = watchFields(tape, () => machine.world.block)
  const transaction = watchFields(tape, () => machine.world.transaction)
  const snapshot = (): Snapshot => {
    let taken: Snapshot
    tape.affect(() => (taken = machine.world.snapshot()))
    return Object.freeze<Snapshot>({
      restore: (...args) => tape.affect(() => taken.restore(...args)),
    })
  }
  const listing: Listing<World> = {
    ...all('reads', 'balance', 'nonce', 'code', 'storage', 'originalStorage', 'transientStorage'),
    ...all('reads', 'isCodeUnset', 'isSlotWarm', 'accessedAccounts', 'accessedSlots', 'blockHash'),
    ...all('changes', 'setBalance', 'setNonce', 'setCode', 'setStorage', 'setTransientStorage'),
    ...all('changes', 'setSlotState', 'touch', 'untouch', 'warm', 'warmSlot'),
    block: () => block,
    transaction: () => transaction,
    snapshot: () => snapshot,
  }
  const onError = (error: unknown): void => {
    if (error instanceof StateMiss || error instanceof ForkError)
      machine.reruns.noteFailedRead(error)
  }
  return watch(tape, () => machine.world, listing, onError)
}

/** The EVM as users' handlers and hooks get it, so that a replay can do without them. */
export function tapedMachine(tape: Tape, machine: Host): Machine {
  const world = tapedWorld(tape, machine)
  const memory = (): Uint8Array => (machine.frame as Frame).memory
  const frame = watch(tape, () => machine.frame as Frame, {
    ...all('reads', 'depth', 'address', 'codeAddress', 'code', 'programCounter', 'opcode'),
    ...all('reads', 'gasLimit', 'gasLeft', 'gasRefund', 'outputSize', 'stackSize', 'peek'),
    pairHash: 'reads',
    memory: () => tape.lend(memory),
  })
  const forks = watch(tape, () => machine.forks as Forks)
  return watch<Machine>(tape, () => machine, {
    ...all('reads', 'hardfork', 'isGasPaused', 'lastCall', 'firstReverter', 'isPrecompile'),
    ...all('reads', 'lastFrame', 'createdAccounts', 'pricedHardfork', 'hardforkSource'),
    ...all('reads', 'create2Factory', 'staysWarm', 'initCodeSizeLimit', 'isStrict', 'isolatesAt'),
    ...all('changes', 'call', 'callAsTransaction', 'watchCallsTo'),
    world: () => world,
    frame: () => machine.frame && frame,
    forks: () => machine.forks && forks,
    sandbox: () => (work) => tape.affectAround((inner) => machine.sandbox(inner), work),
    unobserved: () => (work) => tape.affectAround((inner) => machine.unobserved(inner), work),
  })
}

/** A call is compared before and after a hook, not wrapped: users may know it by its identity. */
const CALL: Listing<Call> = {
  ...all(
    'reads',
    'kind',
    'depth',
    'isCheat',
    'isCreation',
    'isLinked',
    'ignoresDelegation',
    'isStatic',
    'value',
    'salt',
  ),
  ...all('changes', 'caller', 'target', 'codeAddress', 'gasLimit'),
  // `tapedInspector` sees to these itself.
  ...all('reads', 'data', 'initCode', 'replaceInitCode'),
}
const ROUTE = (Object.keys(CALL) as (keyof Call)[]).filter((field) => CALL[field] === 'changes')

/** A user's hooks, with what they answer, change and throw put on the tape. */
export function tapedInspector(
  tape: Tape,
  host: Host,
  evm: Machine,
  family: string,
  { enter, exit, log, storage, step }: Inspector,
): Inspector {
  /** What the hook was given, in the real run or in a replay. */
  let given = {} as { call: Call; outcome: Outcome }
  const contained = <Result>(hook: () => Result): Result | undefined => {
    try {
      return copyGraph(host.loadsLazily ? (host.reruns.once(hook) as Result) : hook())
    } catch (error) {
      return void failWith(error, tape, host)
    }
  }
  const perform = <Result>(
    kind: string,
    hook: () => Result,
    args?: Partial<typeof given>,
  ): Result | undefined => {
    const outer = given
    given = args as typeof given
    try {
      return tape.perform(() => contained(hook), `${family} ${kind}`)
    } finally {
      given = outer
    }
  }
  const recordEnter = (call: Call): Answer | DeferredAnswer | undefined => {
    const before = ROUTE.map((field) => call[field])
    tape.lend(() => given.call.data)
    const answer = enter?.(call)
    if (call.isCreation && call.initCode !== call.data) {
      const code = copyGraph(call.initCode)
      tape.affect(() => given.call.replaceInitCode(code))
    }
    for (const [index, field] of ROUTE.entries()) {
      const value = call[field]
      if (value !== before[index]) tape.affect(() => Reflect.set(given.call, field, value))
    }
    if (typeof answer !== 'function') return answer
    return () => performAnswer(tape, host, () => andThen(answer(), copyGraph)) ?? NOT_RECORDED
  }
  const recordExit = (call: Call, outcome: Outcome): Answer | undefined => {
    tape.lend(() => given.outcome.output)
    return exit?.(call, outcome)
  }
  return {
    enter: enter && ((call) => perform('enter', () => recordEnter(call), { call })),
    exit:
      exit && ((call, outcome) => perform('exit', () => recordExit(call, outcome), { outcome })),
    log: log && ((entry) => perform('log', () => log(entry))),
    // A twin reads slots more often than the real code does, and has other instructions.
    storage:
      storage &&
      ((access) => {
        const { address, slot, newValue } = access
        perform(`${address} ${slot} ${newValue === undefined}`, () => storage(access))
      }),
    step: step && ((frame) => perform(`step ${frame.code.length}`, () => step(evm.frame as Frame))),
  }
}
