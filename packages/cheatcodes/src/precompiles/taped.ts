import {
  type Answer,
  andFinally,
  andThen,
  type Call,
  fromHex,
  type Host,
  type Precompile as Installed,
  listOf,
  type MaybePromise,
  mismatch,
  NO_BYTES,
  objectOf,
  optional,
  type PrecompileFrame,
  readAddress,
  readData,
  readHash,
  readQuantity,
} from '#evm'
import { withDeadline } from '../deadline.ts'
import { onBehalf, performAnswer } from '../faults.ts'
import type { Tape } from '../tape.ts'
import { tapedWorld } from '../taped-machine.ts'
import type { Precompile, PrecompileHost } from './types.ts'

const MAX_TOPICS = 4
/** The answer of a frame that has ended already, or of a replay that has left the recording. */
const NO_ANSWER: Answer = { status: 'revert', output: NO_BYTES }

/** Takes the user's code out of a call that has halted. Catching it changes nothing. */
class Ended extends Error {
  override message = 'the call to the precompile has ended'
}

const copyBytes = (value: unknown, name: string): Uint8Array => fromHex(readData(value, name))

const readRequest = objectOf({
  target: readAddress,
  data: optional(copyBytes),
  value: optional(readQuantity),
  gasLimit: optional(readQuantity),
  isStatic: Boolean,
})

/** A user's precompile, with all that it does put on the tape, and `seconds` to settle. */
export function tapedPrecompile(
  precompile: Precompile,
  tape: Tape,
  host: Host,
  seconds: number,
): Installed {
  const taped = tapedWorld(tape, host)
  /** That of the innermost call, in the real run or in a replay. */
  let current: PrecompileFrame
  const toError = (reason: string): Error =>
    new Error(`the precompile at ${precompile.address} ${reason}`)

  function hostOf(call: Call, frame: PrecompileFrame): PrecompileHost {
    const act = <Result>(effect: () => MaybePromise<Result>): MaybePromise<Result> =>
      andThen(
        onBehalf(() => tape.affect(effect)),
        (result) => {
          if (frame.hasEnded) throw new Ended()
          return result
        },
      )
    const world = new Proxy(taped, {
      get(target, key) {
        const member = Reflect.get(target, key)
        if (!call.isStatic || !String(key).startsWith('set')) return member
        return () => act(() => current.checkWrite())
      },
    })
    return {
      call,
      world,
      gasLeft: () => frame.gasLeft,
      useGas(given) {
        const amount = readQuantity(given, 'useGas: amount')
        void act(() => current.useGas(amount))
      },
      log(given, data = NO_BYTES) {
        const topics = listOf(readHash)(given, 'log: topics').map(fromHex)
        if (topics.length > MAX_TOPICS) throw mismatch('log: topics', 'four at most', given)
        const log = { topics, data: copyBytes(data, 'log: data') }
        void act(() => current.log(log))
      },
      send(given) {
        const request = readRequest(given, 'send: request')
        return act(() => current.call(request))
      },
    }
  }

  function answer(call: Call, frame: PrecompileFrame): MaybePromise<Answer> {
    const unlessEnded = (error: unknown): Answer => {
      if (frame.hasEnded) return NO_ANSWER
      throw error
    }
    try {
      const given = precompile.run(hostOf(call, frame))
      if (!(given instanceof Promise)) return given
      return withDeadline(given.catch(unlessEnded), seconds, toError)
    } catch (error) {
      return unlessEnded(error)
    }
  }

  const run: Installed['run'] = (call, frame) => {
    const outer = current
    current = frame
    return andFinally(
      () => performAnswer(tape, host, () => answer(call, frame)) ?? NO_ANSWER,
      () => {
        current = outer
      },
    )
  }
  return { address: precompile.address, hasCode: precompile.hasCode, run }
}
