import {
  type Address,
  type Answer,
  andThen,
  type Hex,
  type MaybePromise,
  mismatch,
  NO_BYTES,
  readAddress,
  readQuantity,
  toHex,
} from '#evm'
import { decodeAbi, selectorOf } from '../abi/decode.ts'
import { encodeAbi } from '../abi/encode.ts'
import { AbiError } from '../abi/types.ts'
import { CheatError, encodeCheatcodeError } from '../cheat-error.ts'
import { readBytes } from '../checked-values.ts'
import type { Cheat, Family } from '../define.ts'
import { SignatureParser } from '../signature.ts'
import { DispatchTable, type TableEntry } from '../table.ts'
import { type Declaration, encodeError, encodeEvent, readDeclarations } from './events.ts'
import type {
  Precompile,
  PrecompileContext,
  PrecompileDefinition,
  PrecompileFunction,
  PrecompileHost,
} from './types.ts'

type Run = (input: Hex, context: PrecompileContext) => unknown

function toRevert(error: unknown): Answer {
  if (!(error instanceof CheatError)) throw error
  return { status: 'revert', output: error.options.data ?? encodeCheatcodeError(error.message) }
}

/** Runs the coder, and throws what `toError` makes of its complaint. */
function coding<Result>(code: () => Result, toError: (message: string) => Error): Result {
  try {
    return code()
  } catch (error) {
    throw error instanceof AbiError ? toError(error.message) : error
  }
}

function encodeResult({ family, name, outputs }: TableEntry, result: unknown): Uint8Array {
  if (outputs.length === 0) return NO_BYTES
  return coding(
    () => encodeAbi(outputs, outputs.length > 1 && Array.isArray(result) ? result : [result]),
    (message) => new TypeError(`${family.name}.${name} returned the wrong type: ${message}`),
  )
}

/** Does what the dispatcher of a Solidity contract does. */
function dispatching(family: Family, functions: readonly PrecompileFunction[]): Run {
  const table = new DispatchTable([family], [family])
  const handlers = new Map(functions.map(({ signature, handler }) => [signature, handler]))
  return (input, context) => {
    const { data, kind, value } = context.call
    // The caller and value of a DELEGATECALL are borrowed, so a contract could act for its users.
    if (kind === 'delegatecall' || kind === 'callcode')
      throw new CheatError(`${family.name} cannot be reached by ${kind}`)
    const selector = selectorOf(data)
    const entry = selector !== undefined && table.find(family.address, selector)
    if (!entry) throw new CheatError(`${family.name} has no function ${input.slice(0, 10)}`)
    const name = `${family.name}.${entry.name}`
    if (value > 0n && entry.mutability !== 'payable') throw new CheatError(`${name} is not payable`)
    const args = coding(
      () => decodeAbi(entry.inputs, data, 4),
      (message) => new CheatError(`${name}: cannot decode the arguments: ${message}`),
    )
    const result = handlers.get(entry.cheat.signature)?.(context as never, args as never)
    return andThen(result, (settled) => encodeResult(entry, settled))
  }
}

function familyOf(
  name: string,
  address: Address,
  types: readonly string[],
  functions: readonly PrecompileFunction[],
): Family {
  const cheats = functions.map((one): Cheat => ({ ...one, handle: () => undefined }))
  return { name, address, types, cheats, state: () => undefined }
}

/** Codes a declared event or error, by its name. */
function byName<Coded>(
  declarations: ReadonlyMap<string, Declaration>,
  what: string,
  encode: (declaration: Declaration, args: readonly unknown[]) => Coded,
): (name: string, args: readonly unknown[]) => Coded {
  return (name, args) => {
    const declaration = declarations.get(name)
    if (!declaration) throw mismatch(what, 'one that is declared', name)
    const { length } = declaration.inputs
    if (!Array.isArray(args) || args.length !== length)
      throw mismatch(`the arguments of ${name}`, `an array of ${length}`, args)
    return coding(
      () => encode(declaration, args),
      (message) => new TypeError(`an argument of ${name} has the wrong type: ${message}`),
    )
  }
}

/**
 * Declares a chain's own precompile, by Solidity signatures or as a function of raw bytes.
 *
 * @example
 * const echo = definePrecompile({ address: `0x${'0'.repeat(36)}0400`, gas: 15n, run: (input) => input })
 */
export function definePrecompile<
  const Types extends string = never,
  const Events extends string = never,
  const Errors extends string = never,
>(definition: PrecompileDefinition<Types, Events, Errors>): Precompile {
  const { types = [], events = [], errors = [], functions, run: raw } = definition
  const { gas = functions && 0n, hasCode = functions !== undefined } = definition
  const address = readAddress(definition.address, "a precompile's address")
  const partOf = (part: string): string => `the ${part} of the precompile at ${address}`
  const [gasName, resultName] = [partOf('gas'), partOf('result')]
  if (typeof gas !== 'function') readQuantity(gas, gasName)
  const part = functions ? 'functions' : 'run'
  if (typeof definition[part] !== 'function')
    throw mismatch(partOf(`\`${part}\``), 'a function', definition[part])

  let family: Family | undefined
  let run: Run = (input, context) => definition.run?.(input, context as never)
  if (definition.functions) {
    const { name } = definition
    if (typeof name !== 'string') throw mismatch(partOf('name'), 'a string', name)
    if (raw) throw mismatch(partOf('`run`'), 'left out beside `functions`', raw)
    const list = definition.functions((signature, description, handler) => ({
      signature,
      description,
      handler,
    }))
    family = familyOf(name, address, types, list)
    run = dispatching(family, list)
  }
  const parser = new SignatureParser(types)
  const toLog = byName(readDeclarations(parser, 'event', events), partOf('event'), encodeEvent)
  const toData = byName(readDeclarations(parser, 'error', errors), partOf('error'), encodeError)

  const toSuccess = (result: unknown): Answer => ({
    status: 'success',
    output: Uint8Array.from(readBytes(result, resultName)),
  })
  const answer = (host: PrecompileHost): MaybePromise<Answer> => {
    const input = toHex(host.call.data)
    try {
      host.useGas(readQuantity(typeof gas === 'function' ? gas(input) : gas, gasName))
      const result = run(input, {
        ...host,
        emit: (name, args) => host.log(...toLog(name, args)),
        error: (name, args) => new CheatError(name, { data: toData(name, args) }),
      })
      return result instanceof Promise ? result.then(toSuccess, toRevert) : toSuccess(result)
    } catch (error) {
      return toRevert(error)
    }
  }
  return { address, hasCode, declared: family && { family, events, errors }, run: answer }
}
