import { Buffer, isAscii, isUtf8 } from 'node:buffer'
import { asBuffer, type Outcome, startsWith, toHex } from '#evm'
import { selectorOf } from '../abi/decode.ts'
import { type AbiField, type AbiParameter, type AbiValue, parseAbiFields } from '../abi/types.ts'
import { fieldsOf, hashSignature, tryDecode } from './decoding.ts'
import { formatValues } from './values.ts'

/** An entry of a JSON ABI. Only errors are read. */
export interface AbiItem {
  readonly type: string
  readonly name?: string
  readonly inputs?: readonly AbiParameter[]
}

interface CustomError {
  readonly name: string
  readonly inputs: readonly AbiField[]
}

type Ending = Pick<Outcome, 'status' | 'reason'>

export const ERROR_SELECTOR = 0x08c379a0
const PANIC_SELECTOR = 0x4e487b71
export const CHEATCODE_ERROR_SELECTOR = 0xeeaa9e6f
const STRING = fieldsOf('string')
const WORD = fieldsOf('uint256')
export const SKIP_PREFIX = Buffer.from('FOUNDRY::SKIP')

const BUILT_IN: AbiItem[] = [
  { type: 'error', name: 'Error', inputs: [{ type: 'string' }] },
  { type: 'error', name: 'CheatcodeError', inputs: [{ type: 'string' }] },
  { type: 'error', name: 'Panic', inputs: [{ type: 'uint256' }] },
]

const PANICS = new Map([
  [0x00n, 'generic/unspecified error'],
  [0x01n, 'assertion failed'],
  [0x11n, 'arithmetic underflow or overflow'],
  [0x12n, 'division or modulo by zero'],
  [0x21n, 'failed to convert value into enum type'],
  [0x22n, 'storage byte array incorrectly encoded'],
  [0x31n, 'called `.pop()` on an empty array'],
  [0x32n, 'array out-of-bounds access'],
  [0x41n, 'memory allocation error'],
  [0x51n, 'called an invalid internal function'],
])

/** What `vm.skip` gave as its reason, which may be empty. Undefined for other revert data. */
export function decodeSkipReason(data: Uint8Array): string | undefined {
  return startsWith(data, SKIP_PREFIX)
    ? asBuffer(data).toString('utf8', SKIP_PREFIX.length)
    : undefined
}

function describePanic(code: bigint): string {
  const meaning = PANICS.get(code)
  const digits = code.toString(16)
  return `panic: ${meaning ?? 'unknown code'} (0x${meaning ? digits.padStart(2, '0') : digits})`
}

function describeBuiltIn(data: Uint8Array): string | undefined {
  const selector = selectorOf(data)
  if (selector === ERROR_SELECTOR || selector === CHEATCODE_ERROR_SELECTOR) {
    return tryDecode(STRING, data, 4)?.[0] as string | undefined
  }
  const code = selector === PANIC_SELECTOR ? tryDecode(WORD, data, 4)?.[0] : undefined
  return code === undefined ? undefined : describePanic(code as bigint)
}

/** Reads an ABI-encoded string or bare ASCII, unless it is empty. */
function describeAsText(data: Uint8Array): string | undefined {
  const encoded = tryDecode(STRING, data)?.[0] as string | undefined
  return encoded || (isAscii(data) && asBuffer(data).toString()) || undefined
}

function describeUnknownError(data: Uint8Array): string {
  const heading = `custom error ${toHex(data.subarray(0, 4))}`
  const rest = asBuffer(data.subarray(4))
  return rest.length === 0 ? heading : `${heading}: ${rest.toString(isUtf8(rest) ? 'utf8' : 'hex')}`
}

function indexErrors(items: Iterable<AbiItem>): Map<number | undefined, CustomError[]> {
  const errors = new Map<number | undefined, CustomError[]>()
  for (const { type, name = '', inputs: parameters = [] } of items) {
    if (type !== 'error') continue
    const inputs = parseAbiFields(parameters)
    const selector = selectorOf(hashSignature(name, inputs))
    const known = errors.get(selector)
    if (known) known.push({ name, inputs })
    else errors.set(selector, [{ name, inputs }])
  }
  return errors
}

/** Puts revert data into forge's words. */
export class RevertDecoder {
  private readonly abiItems: () => Iterable<AbiItem>
  private errors: Map<number | undefined, CustomError[]> | undefined = undefined

  /** `abiItems` gives the project's custom errors. It is called when one is first needed. */
  constructor(abiItems: () => Iterable<AbiItem> = () => []) {
    this.abiItems = abiItems
  }

  /** With `ending`, a failure without data reads `EvmError: OutOfGas` or the like. */
  describe(data: Uint8Array, ending?: Ending): string {
    const text = describeBuiltIn(data) ?? this.describeCustomError(data) ?? describeAsText(data)
    if (text !== undefined) return text
    if (data.length >= 4) return describeUnknownError(data)
    if (ending && ending.status !== 'success') return `EvmError: ${ending.reason ?? 'Revert'}`
    return data.length === 0 ? '<empty revert data>' : `custom error bytes ${toHex(data)}`
  }

  /** Undefined for data that is neither a built-in error nor one of the project's. */
  decode(data: Uint8Array): (CustomError & { values: AbiValue[] }) | undefined {
    if (data.length < 4) return undefined
    this.errors ??= indexErrors([...BUILT_IN, ...this.abiItems()])
    for (const { name, inputs } of this.errors.get(selectorOf(data)) ?? []) {
      const values = tryDecode(inputs, data, 4)
      if (values) return { name, inputs, values }
    }
    return undefined
  }

  private describeCustomError(data: Uint8Array): string | undefined {
    const error = this.decode(data)
    return error && `${error.name}(${formatValues(error.inputs, error.values)})`
  }
}

const withoutCustomErrors = new RevertDecoder()

/** Describes revert data with no knowledge of a project's custom errors. */
export function describeRevert(data: Uint8Array): string {
  return withoutCustomErrors.describe(data)
}
