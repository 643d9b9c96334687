// Inputs as plain data, which saved failures and the corpus both hold.

import { join } from 'node:path'
import { type AbiField, type Dispatcher, Secrets, tryDecode } from '#cheatcodes'
import { type Contract, digest } from '#compiler'
import { type Address, fromHex, type Hex } from '#evm'
import {
  fromAbiValues,
  type Input,
  memberOf,
  type Shape,
  type Tuple,
  type Value,
  wrap,
} from './shapes.ts'

/** A fuzz test's call has only calldata. Numbers are decimal text. */
export interface SavedCall {
  calldata: Hex
  sender?: Address
  target?: Address
  /** Such as `Pool.put`. The corpus finds the function by it once its address or selector has changed. */
  function?: string
  warp?: string
  roll?: string
  reentrySeed?: string
  value?: string
}

export interface Recording {
  /** The seed of the random cheatcodes in its run. */
  cheatSeed: string
  calls: SavedCall[]
}

const DECIMAL = /^\d{1,78}$/
const ADDRESS = /^0x[\da-f]{40}$/
const CALLDATA = /^0x([\da-f]{2}){4,}$/

function isText(value: unknown, pattern: RegExp): boolean {
  return typeof value === 'string' && pattern.test(value)
}

export function isDecimal(value: unknown): boolean {
  return isText(value, DECIMAL)
}

function isCall(call: Partial<Record<keyof SavedCall, unknown>> | null): boolean {
  if (!call || !isText(call.calldata, CALLDATA)) return false
  const areAbsentOr = (pattern: RegExp, ...values: unknown[]): boolean =>
    values.every((value) => value === undefined || isText(value, pattern))
  return (
    areAbsentOr(ADDRESS, call.sender, call.target) &&
    areAbsentOr(DECIMAL, call.warp, call.roll, call.reentrySeed, call.value) &&
    areAbsentOr(/\./, call.function)
  )
}

export function isRecording(data: { cheatSeed?: unknown; calls?: unknown }): data is Recording {
  return isDecimal(data.cheatSeed) && Array.isArray(data.calls) && data.calls.every(isCall)
}

export function holdsSecret(cheats: Dispatcher, { calls }: Recording): boolean {
  const text = JSON.stringify(calls.map(Object.values))
  return Secrets.of(cheats.settings).mask(text, text) !== text
}

/** Suites of one name are told apart by the path of their source. */
export function folderOf(directory: string, { name, source }: Contract, test: string): string {
  return join(directory, 'cheatvm', `${name}-${digest(source).slice(0, 8)}`, test)
}

function intoRange(shape: Shape, value: Value): Value {
  if (shape.kind === 'scalar') return wrap(shape, value as bigint)
  if (shape.kind === 'blob') return value
  return (value as Input).map((member, index) => intoRange(memberOf(shape, index), member))
}

/** Reads calldata that may have been made for other parameters. Those that it lacks are zero. */
export function adaptArguments(
  calldata: Hex,
  fields: readonly AbiField[],
  shape: Tuple,
): Input | undefined {
  const headSize = shape.members.reduce((sum, member) => sum + member.headSize, 0)
  const args = tryDecode(fields, Buffer.concat([fromHex(calldata), Buffer.alloc(headSize)]), 4)
  return args && (intoRange(shape, fromAbiValues(fields, args)) as Input)
}
