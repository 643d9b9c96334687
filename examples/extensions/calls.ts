import { type Address, defineCheatcodes } from 'cheatvm'

export const calls = defineCheatcodes({
  name: 'calls',
  types: ['struct Activity { uint256 calls; uint256 balance; }'],
  state: () => new Map<Address, bigint>(),
  cheats: (cheat) => [
    cheat(
      'activityOf(address account) view returns (Activity activity)',
      'Counts the calls that an account has received, and reads its balance.',
      ({ state, world }, [account]) => ({
        calls: state.get(account) ?? 0n,
        balance: world.balance(account),
      }),
    ),
  ],
  enter({ state }, { target, isCreation }) {
    if (!isCreation) state.set(target, (state.get(target) ?? 0n) + 1n)
  },
})
