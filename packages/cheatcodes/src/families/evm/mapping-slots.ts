import { type Address, Opcode, remember, toWordHex } from '#evm'
import { wordAt } from '../../abi/decode.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { Trie } from '../../state/trie.ts'

export interface MappingEntry {
  readonly key: bigint
  /** The slot of the mapping that holds the entry. */
  readonly parent: bigint
  /** Whether the slot, or one of a mapping nested in it, has been written. */
  readonly isWritten: boolean
}

export interface AccountMappings {
  /** By slot: every hash of two words that the account has computed. */
  readonly entries: Trie<string, MappingEntry>
  /** The written entries of each mapping, by their order. */
  readonly children: Trie<string, Trie<string, bigint>>
}

interface State {
  /** Undefined while nothing is being recorded. */
  accounts: Map<Address, AccountMappings> | undefined
}

const keys = new Map<bigint, string>()

function keyOf(slot: bigint): string {
  return keys.get(slot) ?? remember(keys, slot, slot.toString(16))
}

export function entryAt(
  mappings: AccountMappings | undefined,
  slot: bigint,
): MappingEntry | undefined {
  return mappings?.entries.get(keyOf(slot))
}

function markWritten(mappings: AccountMappings, slot: bigint): void {
  const entry = entryAt(mappings, slot)
  if (!entry || entry.isWritten) return
  mappings.entries.set(keyOf(slot), { ...entry, isWritten: true })
  const siblings = mappings.children.open(keyOf(entry.parent))
  siblings.set(`${siblings.size}`, slot)
  markWritten(mappings, entry.parent)
}

function childrenOf({ accounts }: State, target: Address, slot: bigint): Trie<string, bigint> {
  return accounts?.get(target)?.children.get(keyOf(slot)) ?? new Trie()
}

export const mappingSlots = defineCheatcodes({
  name: 'mappingSlots',
  address: VM_ADDRESS,
  state: (): State => ({ accounts: undefined }),
  cheats: (cheat) => [
    cheat(
      'startMappingRecording()',
      'Starts recording which mapping keys are written.',
      ({ state }) => {
        state.accounts ??= new Map()
      },
    ),
    cheat(
      'stopMappingRecording()',
      'Stops recording mapping keys and forgets them.',
      ({ state }) => {
        state.accounts = undefined
      },
    ),
    cheat(
      'getMappingLength(address target, bytes32 mappingSlot) view returns (uint256 length)',
      'Counts the recorded keys of the mapping at a slot.',
      ({ state }, [target, slot]) => childrenOf(state, target, BigInt(slot)).size,
    ),
    cheat(
      'getMappingSlotAt(address target, bytes32 mappingSlot, uint256 idx) view returns (bytes32 value)',
      'Gives the slot of the recorded entry at an index, or zero.',
      ({ state }, [target, slot, index]) =>
        toWordHex(childrenOf(state, target, BigInt(slot)).get(`${index}`) ?? 0n),
    ),
    cheat(
      'getMappingKeyAndParentOf(address target, bytes32 elementSlot) view returns (bool found, bytes32 key, bytes32 parent)',
      'Gives the key of the entry at a slot, and the slot of its mapping.',
      ({ state }, [target, slot]) => {
        const entry = entryAt(state.accounts?.get(target), BigInt(slot))
        const { key = 0n, parent = 0n } = entry ?? {}
        return [entry !== undefined, toWordHex(key), toWordHex(parent)]
      },
    ),
  ],
  isActive: (state) => state.accounts !== undefined,
  stepsOn: [Opcode.Keccak256],
  step(context, frame) {
    const slot = frame.pairHash
    if (slot === undefined) return
    const { accounts } = context.state
    const { address } = frame
    if (!accounts || entryAt(accounts.get(address), slot)) return
    if (!accounts.has(address)) accounts.set(address, { entries: new Trie(), children: new Trie() })
    const { entries } = accounts.get(address) as AccountMappings
    const { memory } = frame
    const offset = Number(frame.peek(0))
    const [key, parent] = [wordAt(memory, offset), wordAt(memory, offset + 32)]
    entries.set(keyOf(slot), { key, parent, isWritten: false })
  },
  storage({ state }, { address, slot, newValue }) {
    const mappings = state.accounts?.get(address)
    if (mappings && newValue !== undefined) markWritten(mappings, slot)
  },
})
