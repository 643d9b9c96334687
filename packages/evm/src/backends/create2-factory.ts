import { Buffer } from 'node:buffer'
import { type Address, fromHex, toHex, toWordHex } from '../bytes.ts'
import type { Answer, Call } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'

function failure(message: string): Answer {
  return { status: 'revert', output: Buffer.from(message) }
}

/** Runs a CREATE2 as a call to a factory that takes the salt and init code, as a broadcast must. */
export function createThroughFactory(
  machine: Machine,
  call: Call,
  factory: Address,
): MaybePromise<Answer> {
  if (machine.world.code(factory).length === 0)
    return failure(`missing CREATE2 deployer: ${factory}`)
  const { caller, value, gasLimit, depth } = call
  const data = Buffer.concat([fromHex(toWordHex(call.salt ?? 0n)), call.data])
  machine.world.warm(factory)
  const outcome = machine.call({ caller, target: factory, data, value, gasLimit, depth })
  return andThen(outcome, ({ status, output, gasUsed, gasRefund }): Answer => {
    if (status !== 'success')
      return { status: 'revert', output, gasUsed: status === 'halt' ? gasLimit : gasUsed }
    if (output.length !== 20) return failure('invalid CREATE2 factory output')
    return { status, output, gasUsed, gasRefund, createdAddress: toHex(output) }
  })
}
