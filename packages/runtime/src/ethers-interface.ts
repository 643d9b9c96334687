// ethers' ABI coding is a large part of what a request costs, so the commonest cases go around it.

import { type Fragment, type FunctionFragment, getAddress, Interface, type ParamType } from 'ethers'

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

class QuickInterface extends Interface {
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
  let parsed = interfaces.get(abi)
  if (parsed) return parsed
  parsed = new QuickInterface(abi)
  interfaces.set(abi, parsed)
  parsed.fragments.forEach(keepHashes)
  return parsed
}
