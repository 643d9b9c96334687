import { inspect } from 'node:util'
import {
  AbiError,
  type AbiType,
  type AbiValue,
  decodeAbi,
  encodeAbi,
  type Family,
  formatSelector,
  handlesSecrets,
  Secrets,
  type TableEntry,
  tupleMembers,
} from '#cheatcodes'
import { type Address, checksumAddress, fromHex, type Hex, InputError } from '#evm'
import type { LocalNode } from './local-node.ts'

type Method = (...args: unknown[]) => Promise<unknown>

/** Families that act on a running Solidity test, or do what chai does. */
const SOLIDITY_ONLY = new Set([
  'accessList',
  'assertions',
  'assume',
  'assumeNoRevert',
  'attachments',
  'broadcast',
  'callers',
  'debugTrace',
  'expectCreate',
  'expectEmit',
  'forgeTools',
  'gasMetering',
  'gasSnapshots',
  'rawTransactions',
  'safeMemory',
  'skip',
  'warmth',
])

/** The built-in cheatcodes that TypeScript can use. */
export function isOffered({ family, name }: TableEntry): boolean {
  return !SOLIDITY_ONLY.has(family.name) && !name.startsWith('_')
}

async function withAddresses(value: unknown): Promise<unknown> {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return value
  if ('getAddress' in value && typeof value.getAddress === 'function') return value.getAddress()
  if (Array.isArray(value)) return Promise.all(Array.from(value, withAddresses))
  if (Object.getPrototypeOf(value) !== Object.prototype) return value
  const fields = Object.entries(value).map(async ([key, field]) => [
    key,
    await withAddresses(field),
  ])
  return Object.fromEntries(await Promise.all(fields))
}

/** ethers and viem give addresses with checksums, and tests compare ours with theirs. */
function withChecksums(type: AbiType, value: AbiValue): unknown {
  if (type.kind === 'address') return checksumAddress(value as Address)
  if (type.kind === 'array') {
    return (value as AbiValue[]).map((element) => withChecksums(type.element, element))
  }
  if (type.kind !== 'tuple') return value
  const members = tupleMembers(type.fields, value as AbiValue[])
  const fields = type.fields.map(({ name, type }, index) => [
    name,
    withChecksums(type, members[index] as AbiValue),
  ])
  return Array.isArray(value) ? fields.map(([, member]) => member) : Object.fromEntries(fields)
}

/** Takes the first overload that the arguments fit. */
function encodeCall(overloads: readonly TableEntry[], args: unknown[]): [TableEntry, Uint8Array] {
  const isSecret = overloads.some(handlesSecrets)
  const misfits = overloads.map(({ canonical }) => `  ${canonical}`)
  for (const [index, entry] of overloads.entries()) {
    if (entry.inputs.length !== args.length) continue
    try {
      return [entry, encodeAbi(entry.inputs, args, fromHex(formatSelector(entry.selector) as Hex))]
    } catch (error) {
      if (!(error instanceof AbiError)) throw error
      if (!isSecret) misfits[index] += `: ${error.message}`
    }
  }
  const shown = inspect(isSecret ? args.map((arg) => typeof arg) : args, {
    maxStringLength: 80,
    breakLength: Infinity,
  })
  throw new InputError([`the arguments ${shown} fit none of:`, ...misfits].join('\n'))
}

async function use(node: LocalNode, overloads: TableEntry[], args: unknown[]): Promise<unknown> {
  const [{ family, outputs }, data] = encodeCall(
    overloads,
    (await withAddresses(args)) as unknown[],
  )
  const result = await node.cheat(family.address, data)
  if (result.status !== 'success')
    throw new Error(Secrets.of(node.dispatcher.settings).mask(node.describe(result)))
  const values = decodeAbi(outputs, result.output)
  const results = outputs.map(({ type }, index) => withChecksums(type, values[index] as AbiValue))
  return results.length > 1 ? results : results[0]
}

/** Calls a cheatcode by its name, from inside a request. */
export function useCheat(node: LocalNode, name: string, args: unknown[]): Promise<unknown> {
  const overloads = node.dispatcher.table.entries().filter((entry) => entry.name === name)
  return use(node, overloads, args)
}

/** A method for each name in the dispatch table. The user's own overloads are tried first. */
export function createCheats(node: LocalNode, custom: readonly Family[]): Record<string, Method> {
  const entries = node.dispatcher.table.entries()
  const isCustom = ({ family }: TableEntry): boolean => custom.includes(family)
  const builtIn = entries.filter((entry) => !isCustom(entry) && isOffered(entry))
  const byName = new Map<string, TableEntry[]>()
  for (const entry of [...entries.filter(isCustom), ...builtIn]) {
    byName.set(entry.name, [...(byName.get(entry.name) ?? []), entry])
  }
  return Object.fromEntries(
    [...byName].map(([name, overloads]): [string, Method] => [
      name,
      function method(...args) {
        if (/^(expect|prank)/.test(name))
          Error.captureStackTrace(node.expectations.callSite, method)
        return node.run(() => use(node, overloads, args))
      },
    ]),
  )
}
