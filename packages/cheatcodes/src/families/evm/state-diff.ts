import { type Address, checksumAddress, toWordHex } from '#evm'
import { canonicalType } from '../../abi/types.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import type { Artifact } from '../../settings.ts'
import { labelOf } from '../utility/labels.ts'
import { type AccountAccess, accountAccesses, recordedAccesses } from './account-accesses.ts'
import { identifyContract } from './identify-contract.ts'
import { mappingSlots } from './mapping-slots.ts'
import { type Change, type DecodedSlot, decodeSlot } from './slot-values.ts'
import {
  identifySlot,
  longContent,
  type SlotRole,
  type StorageLayout,
  typeOf,
  wordsIn,
} from './storage-layout.ts'

interface SlotDiff extends Change<bigint> {
  readonly role: SlotRole | undefined
  content: DecodedSlot | undefined
}

interface AccountDiff {
  readonly label: string | undefined
  readonly artifact: Artifact | undefined
  balance: Change<bigint> | undefined
  nonce: Change<bigint> | undefined
  readonly slots: Map<bigint, SlotDiff>
}

type Context = HookContext<undefined>

function sortedByKey<Key extends bigint | string, Value>(map: Map<Key, Value>): [Key, Value][] {
  return [...map].sort(([left], [right]) => (left < right ? -1 : 1))
}

function extend(change: Change<bigint> | undefined, from: bigint, to: bigint): Change<bigint> {
  return { previousValue: change?.previousValue ?? from, newValue: to }
}

function layoutOf(artifact: Artifact | undefined): StorageLayout | undefined {
  const layout = artifact?.storageLayout as StorageLayout | undefined
  return layout?.storage.length ? layout : undefined
}

function standingWrites({ storageAccesses }: AccountAccess): AccountAccess['storageAccesses'] {
  return storageAccesses.filter(({ isWrite, reverted }) => isWrite && !reverted)
}

function addWrites(
  context: Context,
  access: AccountAccess,
  diffOf: (address: Address) => AccountDiff,
): void {
  const writes = standingWrites(access).map(({ account, slot, previousValue, newValue }) => ({
    account,
    slot: BigInt(slot),
    previousValue: BigInt(previousValue),
    newValue: BigInt(newValue),
  }))
  const lastWrites = new Map(writes.map((write) => [write.slot, write]))
  const lastValues = new Map(writes.map((write) => [write.slot, write.newValue]))
  for (const { account, slot, previousValue, newValue } of writes) {
    const { slots, artifact } = diffOf(account)
    const known = slots.get(slot)
    const layout = layoutOf(artifact)
    const mappings = context.stateOf(mappingSlots).accounts?.get(account)
    const role = known ? known.role : layout && identifySlot(layout, slot, mappings, lastValues)
    const change = extend(known, previousValue, newValue)
    slots.set(slot, { ...change, role, content: role && decodeSlot(role, change, lastWrites) })
  }
}

function collectDiffs(context: Context): [Address, AccountDiff][] {
  const diffs = new Map<Address, AccountDiff>()
  const accesses = recordedAccesses(context.stateOf(accountAccesses))
  const named = new Set(accesses.flatMap(accountsToName))
  // forge looks up those that have no diff too, which warms them.
  if (context.settings.knowsArtifacts) for (const address of named) context.world.warm(address)
  const diffOf = (address: Address): AccountDiff => {
    const diff = diffs.get(address) ?? {
      label: labelOf(context, address),
      artifact: named.has(address) ? identifyContract(context, address) : undefined,
      balance: undefined,
      nonce: undefined,
      slots: new Map(),
    }
    diffs.set(address, diff)
    return diff
  }
  for (const access of accesses) {
    const { account, oldBalance, newBalance, oldNonce, newNonce } = access
    if (oldBalance !== newBalance) {
      diffOf(account).balance = extend(diffOf(account).balance, oldBalance, newBalance)
    }
    if (oldNonce !== newNonce && !(access.reverted && context.settings.rules.omitsRevertedNonces)) {
      diffOf(account).nonce = extend(diffOf(account).nonce, oldNonce, newNonce)
    }
    addWrites(context, access, diffOf)
  }
  return sortedByKey(diffs)
}

/** forge leaves a contract's name out when its nonce is all that was touched. */
function accountsToName(access: AccountAccess): Address[] {
  const slots = access.storageAccesses
  if (slots.length === 0 && access.oldBalance === access.newBalance) return []
  return [access.account, ...standingWrites(access).map(({ account }) => account)]
}

function contractName({ artifact }: AccountDiff): string | undefined {
  return artifact && `${artifact.sourcePath}:${artifact.name}`
}

function rawValues({ previousValue, newValue }: Change<bigint>): Change<string> {
  return { previousValue: toWordHex(previousValue), newValue: toWordHex(newValue) }
}

function arrow({ previousValue, newValue }: Change<unknown>): string {
  return `${previousValue} → ${newValue}`
}

function slotAsText([slot, diff]: [bigint, SlotDiff]): string {
  const { content } = diff
  const name = content ? ` (${content.label}, ${canonicalType(content.type)})` : ''
  return `@ ${toWordHex(slot)}${name}: ${arrow(content?.decoded ?? rawValues(diff))}`
}

function accountAsText([address, diff]: [Address, AccountDiff]): string {
  const { label, artifact, balance, nonce, slots } = diff
  const lines = [checksumAddress(address) as string]
  if (label !== undefined) lines.push(`label: ${label}`)
  if (artifact) lines.push(`contract: ${contractName(diff)}`)
  for (const [name, change] of Object.entries({ balance, nonce })) {
    if (change && change.previousValue !== change.newValue)
      lines.push(`- ${name} diff: ${arrow(change)}`)
  }
  if (slots.size > 0) lines.push('- state diff:', ...sortedByKey(slots).map(slotAsText))
  return `${lines.join('\n')}\n\n`
}

function contentAsJson({
  label,
  typeLabel,
  offset,
  slot,
  members,
  decoded,
  keys,
}: DecodedSlot): object {
  return {
    label,
    type: typeLabel,
    offset,
    slot: String(slot),
    members: members?.length ? members.map(contentAsJson) : undefined,
    decoded,
    ...(keys?.length === 1 ? { key: keys[0] } : { keys }),
  }
}

function accountAsJson(diff: AccountDiff): object {
  const asJson = (change: Change<bigint> | undefined, show: (value: bigint) => unknown): unknown =>
    change ? { previousValue: show(change.previousValue), newValue: show(change.newValue) } : null
  const slots = sortedByKey(diff.slots).map(([slot, change]) => [
    toWordHex(slot),
    { ...rawValues(change), ...(change.content && contentAsJson(change.content)) },
  ])
  return {
    label: diff.label ?? null,
    contract: contractName(diff) ?? null,
    balanceDiff: asJson(diff.balance, (balance) => `0x${balance.toString(16)}`),
    nonceDiff: asJson(diff.nonce, Number),
    stateDiff: Object.fromEntries(slots),
  }
}

function consecutiveSlots(start: bigint, byteCount: bigint): bigint[] {
  return Array.from({ length: Number(wordsIn(byteCount)) }, (_, index) => start + BigInt(index))
}

function storageSlotsOf(context: Context, target: Address, name: string): bigint[] {
  const layout = layoutOf(identifyContract(context, target))
  if (!layout) {
    throw new CheatError(
      `Storage layout not available for contract at ${checksumAddress(target)}. ` +
        'Try compiling contracts with `--extra-output storageLayout`',
    )
  }
  const variable = layout.storage.find(({ label }) => label.toLowerCase() === name.toLowerCase())
  if (!variable) throw new CheatError(`variable '${name}' not found in storage layout`)
  const { encoding, numberOfBytes } = typeOf(layout, variable.type)
  const slot = BigInt(variable.slot)
  if (encoding === 'inplace') return consecutiveSlots(slot, BigInt(numberOfBytes))
  if (encoding !== 'bytes') {
    throw new CheatError(
      'cannot get storage slots for variables with mapping or dynamic array types',
    )
  }
  context.world.warmSlot(target, slot)
  const content = longContent(slot, context.world.storage(target, slot))
  return [slot, ...(content ? consecutiveSlots(content.start, content.size) : [])]
}

export const stateDiff = defineCheatcodes({
  name: 'stateDiff',
  address: VM_ADDRESS,
  needsInterceptor: true,
  cheats: (cheat) => [
    cheat(
      'getStateDiff() view returns (string diff)',
      'Describes what the recorded calls have changed, by account.',
      (context) => collectDiffs(context).map(accountAsText).join(''),
    ),
    cheat(
      'getStateDiffJson() view returns (string diff)',
      'Describes what the recorded calls have changed, as JSON.',
      (context) => {
        const accounts = collectDiffs(context).map(([address, diff]) => [
          address,
          accountAsJson(diff),
        ])
        return JSON.stringify(Object.fromEntries(accounts))
      },
    ),
    cheat(
      'getStorageSlots(address target, string variableName) view returns (uint256[] slots)',
      'Lists the slots of a state variable. It needs `storageLayout` in `extra_output`.',
      (context, [target, name]) => storageSlotsOf(context, target, name),
      { needsInterceptor: false },
    ),
  ],
})
