import { Buffer } from 'node:buffer'
import { type Address, fromHex, toHex, toWordHex } from '../bytes.ts'
import { checksumAddress, create2Address } from '../crypto/addresses.ts'
import type { Answer, Call } from '../inspector.ts'
import type { Machine } from '../machine.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import { keccak256 } from '../scan.ts'

/** Forge accepts only the usual factory's code, at whatever address. */
const FACTORY_CODE_HASH = '0x2fa86add0aed31f33a762c9d88e807c475bd51d0f52bd0955754b2608f7e4989'

function failure(message: string): Answer {
  return { status: 'revert', output: Buffer.from(message) }
}

/** Runs a CREATE2 as a call to a factory that takes the salt and init code, as a broadcast must. */
export function createThroughFactory(
  machine: Machine,
  call: Call,
  factory: Address,
): MaybePromise<Answer> {
  machine.world.warm(factory)
  const code = machine.world.code(factory)
  if (code.length === 0) return failure(`missing CREATE2 deployer: ${checksumAddress(factory)}`)
  if (toHex(keccak256(code)) !== FACTORY_CODE_HASH)
    return failure('invalid CREATE2 deployer bytecode')
  const { caller, value, gasLimit, depth } = call
  // forge trusts all that its own factory creates, and so whatever a live chain's code asks it to.
  if (factory === machine.forks?.ownFactory) {
    const target = create2Address(factory, call.salt ?? 0n, keccak256(call.data))
    machine.forks.noteCreation({ depth, caller, target })
  }
  const data = Buffer.concat([fromHex(toWordHex(call.salt ?? 0n)), call.data])
  const outcome = machine.call({ caller, target: factory, data, value, gasLimit, depth })
  return andThen(outcome, ({ status, output, gasUsed, gasRefund }): Answer => {
    if (status !== 'success')
      return { status: 'revert', output, gasUsed: status === 'halt' ? gasLimit : gasUsed }
    if (output.length !== 20) return failure('invalid CREATE2 factory output')
    return { status, output, gasUsed, gasRefund, createdAddress: toHex(output) }
  })
}
