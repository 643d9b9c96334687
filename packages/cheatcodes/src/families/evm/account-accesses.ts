import {
  type Address,
  type Call,
  createAddress,
  type Frame,
  type Machine,
  NO_BYTES,
  Opcode,
  type Outcome,
  type StorageAccess,
  toAddress,
  toHex,
  toWordHex,
  type World,
} from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import type { SolidityValue } from '../../signature-types.ts'
import { Trail } from '../../state/trail.ts'
import { isJudged } from './calls.ts'
import { mappingSlots } from './mapping-slots.ts'

const TYPES = [
  'struct ChainInfo { uint256 forkId; uint256 chainId; }',
  'enum AccountAccessKind { Call, DelegateCall, CallCode, StaticCall, Create, SelfDestruct, Resume, Balance, Extcodesize, Extcodehash, Extcodecopy }',
  'struct StorageAccess { address account; bytes32 slot; bool isWrite; bytes32 previousValue; bytes32 newValue; bool reverted; }',
  'struct AccountAccess { ChainInfo chainInfo; AccountAccessKind kind; address account; address accessor; bool initialized; uint256 oldBalance; uint256 newBalance; bytes deployedCode; uint256 value; bytes data; bool reverted; StorageAccess[] storageAccesses; uint64 depth; uint64 oldNonce; uint64 newNonce; }',
] as const

type Struct<Name extends string> = SolidityValue<Name, (typeof TYPES)[number]>

export type AccountAccess = Struct<'AccountAccess'>

/** A recording can be long, so its records become structs only when they are asked for. */
interface Entry extends Omit<AccountAccess, 'storageAccesses' | 'data' | 'chainInfo' | 'depth'> {
  depth: number
  forkId: number
  chainId: bigint
  data: Uint8Array
  /** Where its storage accesses end among those of the state. They follow one another there. */
  slotsEnd: number
  slotCount: number
  /** How many of the first of them a revert has undone. */
  revertedCount: number
}

interface State {
  /**
   * One list for each call in progress, starting with the record of that call. A list joins the one
   * before it when its call ends. Undefined until recording starts.
   */
  lists: Entry[][] | undefined
  /** The storage accesses of all their records. */
  slots: Trail<StorageAccess>
  /** What came before the first list: in the first recording, the deployment of libraries. */
  prefix: readonly AccountAccess[]
  /** The prefix of that recording, until it starts. */
  deployments: readonly AccountAccess[]
}

const CALL_KINDS = {
  call: 0n,
  delegatecall: 1n,
  callcode: 2n,
  staticcall: 3n,
  create: 4n,
  create2: 4n,
} as const
const NONE = Object.freeze([])
const SELF_DESTRUCT = 5n
const RESUME = 6n
const INSTRUCTION_KINDS = new Map<number, bigint>([
  [Opcode.SelfDestruct, SELF_DESTRUCT],
  [Opcode.Balance, 7n],
  [Opcode.ExtCodeSize, 8n],
  [Opcode.ExtCodeHash, 9n],
  [Opcode.ExtCodeCopy, 10n],
])

type Identity = Pick<Entry, 'kind' | 'account' | 'accessor' | 'depth'>

function blankAccess(evm: Machine, { kind, account, accessor, depth }: Identity): Entry {
  return {
    forkId: evm.forks?.isReplaying ? 0 : (evm.forks?.activeId ?? 0),
    chainId: evm.world.block.chainId,
    kind,
    account,
    accessor,
    initialized: true,
    oldBalance: 0n,
    newBalance: 0n,
    deployedCode: '0x',
    value: 0n,
    data: NO_BYTES,
    reverted: false,
    slotsEnd: 0,
    slotCount: 0,
    revertedCount: 0,
    depth,
    oldNonce: 0n,
    newNonce: 0n,
  }
}

function readAccount(world: World, address: Address, access: Entry): void {
  access.oldBalance = world.balance(address)
  access.oldNonce = world.nonce(address)
  access.initialized =
    access.oldBalance > 0n || access.oldNonce > 0n || world.code(address).length > 0
}

/** forge takes the nonce for zero if the creator is not loaded, as under `deployCode` and a prank from `setUp`. */
function addressToRecord(world: World, call: Call): Address {
  const isKnown = call.salt !== undefined || world.accessedAccounts().includes(call.caller)
  return isKnown || call.isLinked ? call.target : createAddress(call.caller, 0n)
}

function describeCall(evm: Machine, call: Call): Entry {
  const identity = {
    kind: CALL_KINDS[call.kind],
    account: call.isCreation ? addressToRecord(evm.world, call) : call.codeAddress,
    accessor: call.caller,
    depth: call.depth,
  }
  const access = blankAccess(evm, identity)
  if (call.isCreation) access.newNonce = 1n
  else {
    evm.world.warm(call.target)
    readAccount(evm.world, call.target, access)
  }
  access.value = call.value
  access.data = call.data
  return access
}

function describeInstruction(
  { evm, world, settings }: HookContext<State>,
  frame: Frame,
  kind: bigint,
): Entry {
  const account = toAddress(frame.peek(0))
  const depth = frame.depth + 1
  const access = blankAccess(evm, { kind, account, accessor: frame.address, depth })
  // Where recording warms an account, the instruction that follows costs less.
  if (kind === SELF_DESTRUCT || !settings.rules.recordsWithoutWarming) world.warm(account)
  readAccount(world, account, access)
  access.newBalance = access.oldBalance
  access.newNonce = access.oldNonce
  if (kind === SELF_DESTRUCT) {
    access.value = world.balance(frame.address)
    access.newBalance = BigInt.asUintN(256, access.oldBalance + access.value)
  }
  return access
}

/** The records of finished calls are frozen, so that a copy of the state can share them. */
function thaw(list: Entry[], index: number): Entry {
  if (Object.isFrozen(list[index])) list[index] = { ...(list[index] as Entry) }
  return list[index] as Entry
}

/** An isolated creation has an address for forge if it reverts, even as an invalid transaction, and none if it halts. */
function addressCreatedBy(evm: Machine, call: Call, outcome: Outcome): Address | undefined {
  const { status, createdAddress, output } = outcome
  if (call.kind !== 'create' || call.isLinked || !evm.isolatesAt(call.depth)) return createdAddress
  if (status === 'halt') return undefined
  return createdAddress ?? (output.length === 0 ? call.target : undefined)
}

function completeCall(evm: Machine, list: Entry[], call: Call, outcome: Outcome): void {
  if (outcome.status === 'revert') {
    for (const index of list.keys()) {
      const access = thaw(list, index)
      access.reverted = true
      access.revertedCount = access.slotCount
    }
  }
  const { world } = evm
  const address = call.isCreation ? addressCreatedBy(evm, call, outcome) : call.target
  // Recording may have started inside the call, which then has no record of its own.
  if (list[0]?.depth !== call.depth || !address) return
  const own = thaw(list, 0)
  world.warm(address)
  own.newBalance = world.balance(address)
  own.newNonce = world.nonce(address)
  if (call.isCreation) own.deployedCode = toHex(world.code(address))
}

function toStruct(entry: Entry, slots: readonly StorageAccess[]): AccountAccess {
  const own = slots.slice(entry.slotsEnd - entry.slotCount, entry.slotsEnd)
  return {
    ...entry,
    chainInfo: { forkId: BigInt(entry.forkId), chainId: entry.chainId },
    depth: BigInt(entry.depth),
    data: toHex(entry.data),
    storageAccesses: own.map(({ address, slot, value, newValue }, index) => ({
      account: address,
      slot: toWordHex(slot),
      isWrite: newValue !== undefined,
      previousValue: toWordHex(value),
      newValue: toWordHex(newValue ?? value),
      reverted: index < entry.revertedCount,
    })),
  }
}

/** The record that takes a frame's storage accesses: its own, or a new one after an interruption. */
function currentRecord(evm: Machine, list: Entry[], own: Entry): Entry {
  const last = list.at(-1) ?? own
  if (last === own || last.kind === RESUME) return thaw(list, list.length - 1)
  const { forkId, chainId, initialized, reverted } = own
  const resumed = { ...blankAccess(evm, own), kind: RESUME, forkId, chainId, initialized, reverted }
  list.push(resumed)
  return resumed
}

export function recordedAccesses({ prefix, lists = [], slots }: Readonly<State>): AccountAccess[] {
  const allSlots = slots.toArray()
  return prefix.concat(lists.flat().map((entry) => toStruct(entry, allSlots)))
}

function startAfresh(state: State, prefix: State['prefix']): void {
  Object.assign(state, { lists: [], slots: new Trail(), prefix })
}

export const accountAccesses = defineCheatcodes({
  name: 'accountAccesses',
  address: VM_ADDRESS,
  types: TYPES,
  state: (): State => ({ lists: undefined, slots: new Trail(), prefix: NONE, deployments: NONE }),
  cheats: (cheat) => [
    cheat(
      'startStateDiffRecording()',
      'Starts recording the accounts and slots that calls use, in order.',
      ({ state, stateOf }) => {
        startAfresh(state, state.deployments)
        state.deployments = NONE
        stateOf(mappingSlots).accounts ??= new Map()
      },
    ),
    cheat(
      'stopAndReturnStateDiff() returns (AccountAccess[] accountAccesses)',
      'Takes the recorded accesses. As in forge, recording then starts afresh.',
      ({ state }) => {
        const accesses = recordedAccesses(state)
        startAfresh(state, NONE)
        return accesses
      },
    ),
    cheat(
      'getStorageAccesses() view returns (StorageAccess[] storageAccesses)',
      'Lists the storage accesses recorded so far.',
      ({ state }) => recordedAccesses(state).flatMap(({ storageAccesses }) => storageAccesses),
    ),
  ],
  isActive: (state) => state.lists !== undefined,
  stepsOn: [...INSTRUCTION_KINDS.keys()],
  ignoresCheatCalls: true,
  enter({ state, evm }, call) {
    state.lists?.push([describeCall(evm, call)])
  },
  exit({ state: { lists }, evm, settings }, call, outcome) {
    const isRoot = call.depth === 0 && !(call.isCreation && settings.rules.recordsLinkedLibraries)
    if (isRoot || isJudged(outcome)) return
    const finished = lists?.pop()
    if (!lists || !finished) return
    completeCall(evm, finished, call, outcome)
    const outer = lists.at(-1)
    if (!outer) lists.push(finished)
    else for (const access of finished) outer.push(Object.freeze(access))
  },
  storage({ state, world, evm, settings }, access) {
    const { address, slot } = access
    const list = state.lists?.at(-1)
    const own = list?.[0]
    if (!own) return
    if (!settings.rules.recordsWithoutWarming) {
      world.warm(address)
      world.warmSlot(address, slot)
    }
    if (own.depth > (evm.frame?.depth ?? 0)) return
    const record = currentRecord(evm, list, own)
    state.slots.push(access)
    record.slotsEnd = state.slots.length
    record.slotCount++
  },
  step(context, frame) {
    const kind = INSTRUCTION_KINDS.get(frame.opcode)
    if (kind === undefined || frame.stackSize === 0) return
    const { lists } = context.state
    if (lists?.length === 0 && kind !== SELF_DESTRUCT) lists.push([])
    lists?.at(-1)?.push(describeInstruction(context, frame, kind))
  },
})

/** Records for the first state diff, until the function that it returns is called. */
export function recordDeployment(dispatcher: Dispatcher): () => void {
  dispatcher.update(accountAccesses, (state) => startAfresh(state, state.prefix))
  return () =>
    dispatcher.update(accountAccesses, (state) => {
      state.deployments = Object.freeze(state.deployments.concat(recordedAccesses(state)))
      state.lists = undefined
    })
}
