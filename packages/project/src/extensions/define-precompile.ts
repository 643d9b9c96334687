import { CheatError, encodeCheatcodeError } from '#cheatcodes'
import {
  type Answer,
  type Call,
  fromHex,
  type Hex,
  type MaybePromise,
  mismatch,
  type Precompile,
  readAddress,
  readData,
  readQuantity,
  toHex,
  type World,
} from '#evm'

export interface PrecompileDefinition {
  /** It starts warm and has no code. A standard precompile's address replaces that precompile. */
  address: string
  /** The price of a call. One that was given less runs out of gas. */
  gas: bigint | ((input: Hex) => bigint)
  /** Gives the call's output. Throw a `CheatError` to revert. */
  run(input: Hex, context: { call: Call; world: World }): MaybePromise<Hex | Uint8Array>
}

function toRevert(error: unknown): Answer {
  if (!(error instanceof CheatError)) throw error
  return { status: 'revert', output: error.options.data ?? encodeCheatcodeError(error.message) }
}

/**
 * Declares a chain's own precompile.
 *
 * @example
 * const echo = definePrecompile({ address: `0x${'0'.repeat(36)}0400`, gas: 15n, run: (input) => input })
 */
export function definePrecompile(definition: PrecompileDefinition): Precompile {
  const { gas } = definition
  const address = readAddress(definition.address, "a precompile's address")
  const partOf = (part: string): string => `the ${part} of the precompile at ${address}`
  const [gasName, resultName] = [partOf('gas'), partOf('result')]
  if (typeof gas !== 'function') readQuantity(gas, gasName)
  if (typeof definition.run !== 'function')
    throw mismatch(partOf('`run`'), 'a function', definition.run)
  const toSuccess = (result: unknown): Answer => ({
    status: 'success',
    output: fromHex(readData(result, resultName)),
  })
  return {
    address,
    gas: ({ data }) => readQuantity(typeof gas === 'function' ? gas(toHex(data)) : gas, gasName),
    run(call, world) {
      try {
        const result = definition.run(toHex(call.data), { call, world })
        return result instanceof Promise ? result.then(toSuccess, toRevert) : toSuccess(result)
      } catch (error) {
        return toRevert(error)
      }
    },
  }
}
