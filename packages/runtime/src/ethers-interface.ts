// ethers' ABI coding is a large part of what a request costs, so the commonest cases go around it.

import {
  type BytesLike,
  type ErrorFragment,
  type EventFragment,
  type Fragment,
  type FunctionFragment,
  getAddress,
  Interface,
  type InterfaceAbi,
  type ParamType,
  Result,
  Typed,
} from 'ethers'

const MOST_ADDRESSES = 1000

const checksums = new Map<string, string>()
const interfaces = new WeakMap<object, Interface>()

/** `getAddress`, which also refuses a wrong checksum, without its cost. */
export function checked(address: string): string {
  if (checksums.size > MOST_ADDRESSES) checksums.clear()
  const known = checksums.get(address) ?? getAddress(address)
  checksums.set(address, known)
  return known
}

/** The hex digits of an address or an unsigned bigint. Undefined for all else, and for what is wrong. */
function digitsOf({ baseType }: ParamType, value: unknown): string | undefined {
  if (typeof value === 'bigint' && baseType.startsWith('uint')) {
    return value >> BigInt(baseType.slice(4)) === 0n ? value.toString(16) : undefined
  }
  if (typeof value !== 'string' || baseType !== 'address') return undefined
  try {
    return checked(value).slice(2).toLowerCase()
  } catch {
    return undefined
  }
}

/** Undefined for all but an unsigned integer, an address and a boolean. */
function valueIn({ baseType }: ParamType, word: string): unknown {
  const value = BigInt(word)
  if (baseType.startsWith('uint')) return BigInt.asUintN(Number(baseType.slice(4)), value)
  if (baseType === 'bool') return value !== 0n
  return baseType === 'address' && value >> 160n === 0n ? checked(`0x${word.slice(26)}`) : undefined
}

/** Makes a callback that files fragments by name. An overloaded name has none. */
function fileIn<Named extends { name: string }>(
  byName: Map<string, Named | undefined>,
): (fragment: Named) => void {
  return (one) => void byName.set(one.name, byName.has(one.name) ? undefined : one)
}

class QuickInterface extends Interface {
  // To find a name, ethers splits every signature, and does so four times for each call.
  readonly #byName = new Map<string, FunctionFragment | undefined>()
  readonly #errors = new Map<string, ErrorFragment | undefined>()
  readonly #events = new Map<string, EventFragment | undefined>()

  constructor(abi: InterfaceAbi) {
    super(abi)
    this.fragments.forEach(keepHashes)
    this.forEachFunction(fileIn(this.#byName))
    this.forEachError(fileIn(this.#errors))
    this.forEachEvent(fileIn(this.#events))
  }

  override getError(key: string, values?: unknown[]): ErrorFragment | null {
    return this.#errors.get(key) ?? super.getError(key, values)
  }

  override getEvent(key: string, values?: unknown[]): EventFragment | null {
    return (!values && this.#events.get(key)) || super.getEvent(key, values)
  }

  override hasFunction(key: string): boolean {
    return this.#byName.has(key) || super.hasFunction(key)
  }

  override getFunctionName(key: string): string {
    return this.#byName.has(key) ? key : super.getFunctionName(key)
  }

  override getFunction(key: string, values?: unknown[]): FunctionFragment | null {
    const only = this.#byName.get(key)
    const fits = !values || (values.length === only?.inputs.length && !values.some(Typed.isTyped))
    return only && fits ? only : super.getFunction(key, values)
  }

  override decodeFunctionResult(fragment: FunctionFragment | string, data: BytesLike): Result {
    const [output, more] = typeof fragment === 'object' ? fragment.outputs : []
    const isWord = output && !more && typeof data === 'string' && /^0x[\da-f]{64}$/.test(data)
    const value = isWord ? valueIn(output, data) : undefined
    if (value === undefined) return super.decodeFunctionResult(fragment, data)
    return Result.fromItems([value], [output?.name || null])
  }

  override encodeFunctionData(
    fragment: FunctionFragment | string,
    values: readonly unknown[] = [],
  ): string {
    if (typeof fragment === 'object' && fragment.inputs.length === values?.length) {
      const words = fragment.inputs.map((type, at) => digitsOf(type, values[at])?.padStart(64, '0'))
      if (!words.includes(undefined)) return fragment.selector + words.join('')
    }
    return super.encodeFunctionData(fragment, values)
  }
}

/** ethers formats and hashes a signature each time that these are read. */
function keepHashes(fragment: Fragment): void {
  for (const key of ['selector', 'topicHash'].filter((name) => name in fragment)) {
    let value: unknown
    const get = (): unknown => {
      value ??= Reflect.get(Object.getPrototypeOf(fragment), key, fragment)
      return value
    }
    Object.defineProperty(fragment, key, { get })
  }
}

/** Parsing an ABI takes longer than deploying its contract, so each is parsed once. */
export function interfaceOf(abi: readonly object[]): Interface {
  const parsed = interfaces.get(abi) ?? new QuickInterface(abi)
  interfaces.set(abi, parsed)
  return parsed
}
