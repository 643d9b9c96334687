// What users' code may hand to the EVM. Nothing checks the types in a config file, and the state
// would take a negative balance for a huge one.

import {
  fromHex,
  mismatch,
  objectOf,
  optional,
  type Reader,
  readAddress,
  readData,
  readQuantity,
} from '#evm'

export const readBytes: Reader<Uint8Array> = (value, name) =>
  value instanceof Uint8Array ? value : fromHex(readData(value, name))

const readNonce: Reader<bigint> = (value, name) => {
  const nonce = readQuantity(value, name)
  if (nonce >> 64n === 0n) return nonce
  throw mismatch(name, 'an unsigned integer of up to 64 bits', value)
}

/** Hooks would take a call at depth 0 for a new transaction, and forget what has failed this one. */
const readDepth: Reader<number> = (value, name) => {
  const depth = Number(readQuantity(value, name))
  if (depth > 0) return depth
  throw mismatch(name, 'at least 1, such as `call.depth + 1`', value)
}

const readCallFields = objectOf({
  caller: readAddress,
  target: optional(readAddress),
  data: readBytes,
  value: optional(readQuantity),
  gasLimit: readQuantity,
  salt: optional(readQuantity),
  depth: readDepth,
})

const readRequest: Reader<object> = (value, name) => ({
  ...(value as object),
  ...readCallFields(value, name),
})

type Readers = Readonly<Record<string, Reader<unknown>>>

const ACCOUNT: Readers = { address: readAddress }
const SLOT: Readers = { ...ACCOUNT, slot: readQuantity }

/** The leading parameters of the methods of `World` and `Machine`. */
const PARAMETERS: Readonly<Record<string, Readers>> = {
  balance: ACCOUNT,
  nonce: ACCOUNT,
  code: ACCOUNT,
  storage: SLOT,
  originalStorage: SLOT,
  transientStorage: SLOT,
  setBalance: { ...ACCOUNT, balance: readQuantity },
  setNonce: { ...ACCOUNT, nonce: readNonce },
  setCode: { ...ACCOUNT, code: readBytes },
  setStorage: { ...SLOT, value: readQuantity },
  setTransientStorage: { ...SLOT, value: readQuantity },
  warm: ACCOUNT,
  warmSlot: SLOT,
  setSlotState: SLOT,
  touch: ACCOUNT,
  untouch: ACCOUNT,
  isCodeUnset: ACCOUNT,
  isSlotWarm: SLOT,
  accessedSlots: ACCOUNT,
  isPrecompile: ACCOUNT,
  call: { request: readRequest },
  callAsTransaction: { request: readRequest },
}

export function readArguments(method: string, given: readonly unknown[]): unknown[] {
  const args = Object.entries(PARAMETERS[method] ?? {}).map(([name, read], index) =>
    read(given[index], `${method}: ${name}`),
  )
  return [...args, ...given.slice(args.length)]
}

/** A new value for a field of the block or the transaction, which must be like its present one. */
export function readField(name: string, present: unknown, value: unknown): unknown {
  if (typeof present === 'bigint') return readQuantity(value, name)
  return typeof present === 'string' ? readAddress(value, name) : value
}
