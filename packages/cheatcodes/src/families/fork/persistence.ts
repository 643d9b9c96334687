import type { Address, Machine } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { defineCheatcodes } from '../../define.ts'
import { forksOf } from './endpoints.ts'

function persist(evm: Machine, accounts: readonly Address[]): void {
  for (const account of accounts) forksOf(evm).setPersistent(account)
}

function revoke(evm: Machine, accounts: readonly Address[]): void {
  for (const account of accounts) forksOf(evm).setPersistent(account, false)
}

const KEEPS = 'keep their state when another fork is selected.'

export const persistence = defineCheatcodes({
  name: 'persistence',
  address: VM_ADDRESS,
  cheats: (cheat) => [
    cheat(
      'makePersistent(address account)',
      'Makes an account keep its state when another fork is selected.',
      ({ evm }, accounts) => persist(evm, accounts),
    ),
    cheat(
      'makePersistent(address account0, address account1)',
      `Makes two accounts ${KEEPS}`,
      ({ evm }, accounts) => persist(evm, accounts),
    ),
    cheat(
      'makePersistent(address account0, address account1, address account2)',
      `Makes three accounts ${KEEPS}`,
      ({ evm }, accounts) => persist(evm, accounts),
    ),
    cheat('makePersistent(address[] accounts)', `Makes accounts ${KEEPS}`, ({ evm }, [accounts]) =>
      persist(evm, accounts),
    ),
    cheat(
      'revokePersistent(address account)',
      'Lets each fork have its own state for an account again.',
      ({ evm }, accounts) => revoke(evm, accounts),
    ),
    cheat(
      'revokePersistent(address[] accounts)',
      'Lets each fork have its own state for accounts again.',
      ({ evm }, [accounts]) => revoke(evm, accounts),
    ),
    cheat(
      'isPersistent(address account) view returns (bool persistent)',
      'Tells whether an account keeps its state from fork to fork.',
      ({ evm }, [account]) => forksOf(evm).isPersistent(account),
    ),
    cheat(
      'allowCheatcodes(address account)',
      'Lets an account that no test has deployed call cheatcodes on a fork.',
      ({ evm }, [account]) => evm.forks?.trust(account),
    ),
  ],
})
