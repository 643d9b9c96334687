import { type Address, checksumAddress } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes, type HookContext } from '../../define.ts'
import { Trie } from '../../state/trie.ts'

/** Names for addresses. The state holds those that tests gave; `labelOf` adds the project's. */
export const labels = defineCheatcodes({
  name: 'labels',
  address: VM_ADDRESS,
  state: () => new Trie<Address, string>(),
  cheats: (cheat) => [
    cheat(
      'label(address account, string newLabel)',
      'Names an address in traces and messages.',
      ({ state }, [account, newLabel]) => {
        state.set(account, newLabel)
      },
    ),
    cheat(
      'getLabel(address account) view returns (string currentLabel)',
      'Reads the name of an address, or `unlabeled:` and the address when it has none.',
      (context, [account]): string =>
        labelOf(context, account) ?? `unlabeled:${checksumAddress(account)}`,
    ),
  ],
})

export function labelOf(
  { stateOf, settings }: HookContext<unknown>,
  account: Address,
): string | undefined {
  return stateOf(labels).get(account) ?? settings.labels.get(account)
}
