import {
  type Address,
  type Frame,
  fromHex,
  type Hex,
  keccak256,
  Opcode,
  toBigInt,
  toWordHex,
} from '#evm'
import { encodeAbi } from '../../abi/encode.ts'
import type { AbiValue } from '../../abi/types.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { defineCheatcodes } from '../../define.ts'
import type { Dispatcher } from '../../dispatcher.ts'
import { fieldsOf } from '../../format/decoding.ts'
import { Trie } from '../../state/trie.ts'
import { expansionGas, readMemory } from './memory-ranges.ts'

/** Two words and their hash, which is how Solidity finds the slot of a mapping's entry. */
interface HashedPair {
  readonly key: bigint
  readonly parent: bigint
  readonly slot: bigint
}

interface Callback {
  readonly target: Address
  readonly selector: Hex
}

interface Watched {
  onLoad?: Callback
  onStore?: Callback
  /** By the slot of the outermost mapping. */
  readonly onMappingStore: Map<bigint, Callback>
  /** By their hash: the pairs of words that the account has hashed in this transaction. */
  readonly pairs: Trie<`${bigint}`, HashedPair>
}

interface State {
  readonly accounts: Map<Address, Watched>
  /** The call to make once the SLOAD or SSTORE that is running has succeeded. */
  due: { readonly target: Address; readonly data: Uint8Array } | undefined
}

const PAIR_HASH_GAS = 42n
const WORDS = ['bytes32', 'bytes32']
const LOAD = ['address', ...WORDS]
const STORE = [...LOAD, 'bytes32']
const MAPPING_STORE = [...LOAD, 'bytes32[]', ...WORDS]

function watch({ accounts }: State, target: Address): Watched {
  const watched = accounts.get(target) ?? { onMappingStore: new Map(), pairs: new Trie() }
  accounts.set(target, watched)
  return watched
}

function callTo(callback: Callback | undefined, types: string[], args: AbiValue[]): State['due'] {
  if (!callback) return undefined
  const selector = fromHex(callback.selector)
  return { target: callback.target, data: encodeAbi(fieldsOf(...types), args, selector) }
}

/** Undefined unless the frame's KECCAK256 hashes two words, and has the gas for that. */
function hashedPairAt(frame: Frame): HashedPair | undefined {
  const range = { offset: frame.peek(0), size: frame.peek(1) }
  if (range.size !== 64n || frame.gasLeft < PAIR_HASH_GAS + expansionGas(frame, range)) {
    return undefined
  }
  const pair = readMemory(frame, range)
  const [key, parent] = [toBigInt(pair.subarray(0, 32)), toBigInt(pair.subarray(32))]
  return Object.freeze({ key, parent, slot: toBigInt(keccak256(pair)) })
}

/** Follows a slot back through the hashes that gave it. The keys go from the root to the slot. */
function resolveSlot({ pairs }: Watched, slot: bigint): { root: bigint; keys: Hex[] } {
  const keys: Hex[] = []
  let root = slot
  for (let pair = pairs.get(`${root}`); pair; pair = pairs.get(`${root}`)) {
    keys.unshift(toWordHex(pair.key))
    root = pair.parent
  }
  return { root, keys }
}

/** Keeps the engine to single steps from a watched SLOAD or SSTORE until its callback has been made. */
export const accessSteps = defineCheatcodes({
  name: 'accessSteps',
  address: VM_ADDRESS,
  state: () => ({ isStepping: false }),
  isActive: (state) => state.isStepping,
  step({ state }, { opcode }) {
    state.isStepping = opcode === Opcode.SLoad || opcode === Opcode.SStore
  },
})

const CALLS_BACK = 'Calls the caller back, at no cost in gas, after each'

/** Works out the callbacks. storage-callbacks.ts makes them, since a hook cannot. */
export const storageHooks = defineCheatcodes({
  name: 'storageHooks',
  address: VM_ADDRESS,
  state: (): State => ({ accounts: new Map(), due: undefined }),
  cheats: (cheat) => [
    cheat(
      'registerSloadHook(address target, bytes4 callback)',
      `${CALLS_BACK} read of the target's storage, with the account, the slot and its value.`,
      ({ state, call }, [target, selector]) => {
        watch(state, target).onLoad = { target: call.caller, selector }
      },
    ),
    cheat(
      'registerSstoreHook(address target, bytes4 callback)',
      `${CALLS_BACK} write to the target's storage, with the account, the slot, and its old and new values.`,
      ({ state, call }, [target, selector]) => {
        if (watch(state, target).onMappingStore.size > 0) {
          throw new CheatError(
            'cannot register raw SSTORE hook: mapping SSTORE hooks already exist for target',
          )
        }
        watch(state, target).onStore = { target: call.caller, selector }
      },
    ),
    cheat(
      'registerMappingSstoreHook(address target, bytes32 rootSlot, bytes4 callback)',
      `${CALLS_BACK} write to an entry of the mapping at \`rootSlot\`, with the account, the slot, \`rootSlot\`, the array of keys, and the old and new values.`,
      ({ state, call }, [target, root, selector]) => {
        const { onStore, onMappingStore, pairs } = watch(state, target)
        if (onStore) {
          throw new CheatError(
            'cannot register mapping SSTORE hook: raw SSTORE hook already exists for target',
          )
        }
        onMappingStore.set(BigInt(root), { target: call.caller, selector })
        pairs.clear()
      },
    ),
  ],
  isActive: (state) => state.accounts.size > 0,
  watchedDepth: () => 0,
  stepsOn: [Opcode.Keccak256, Opcode.SLoad, Opcode.SStore],
  step({ state, stateOf }, frame) {
    const watched = state.accounts.get(frame.address)
    if (!watched) return
    const { onLoad, onStore, onMappingStore, pairs } = watched
    if (frame.opcode === Opcode.Keccak256) {
      const pair = onMappingStore.size > 0 && hashedPairAt(frame)
      if (pair) pairs.set(`${pair.slot}`, pair)
    } else if (frame.opcode === Opcode.SLoad ? onLoad : onStore || onMappingStore.size > 0) {
      stateOf(accessSteps).isStepping = true
    }
  },
  storage({ state }, { address, slot, value, newValue }) {
    const watched = state.accounts.get(address)
    if (!watched) return
    const place = [address, toWordHex(slot)]
    const values = [value, newValue ?? []].flat().map(toWordHex)
    if (newValue === undefined) state.due = callTo(watched.onLoad, LOAD, [...place, ...values])
    else if (watched.onStore) state.due = callTo(watched.onStore, STORE, [...place, ...values])
    else {
      const { root, keys } = resolveSlot(watched, slot)
      const callback = keys.length > 0 ? watched.onMappingStore.get(root) : undefined
      state.due = callTo(callback, MAPPING_STORE, [...place, toWordHex(root), keys, ...values])
    }
  },
  exit({ state }, call) {
    state.due = undefined
    if (call.depth === 0 && !call.isCheat)
      for (const { pairs } of state.accounts.values()) pairs.clear()
  },
})

/** The functions that are registered as callbacks. */
export function storageCallbacks(dispatcher: Dispatcher): Callback[] {
  return [...dispatcher.stateOf(storageHooks).accounts.values()].flatMap(
    ({ onLoad = [], onStore = [], onMappingStore }) =>
      [onLoad, onStore, ...onMappingStore.values()].flat(),
  )
}
