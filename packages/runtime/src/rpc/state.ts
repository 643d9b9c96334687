// The methods of Hardhat and anvil that write accounts.

import {
  type Address,
  fromHex,
  type Hex,
  InputError,
  MAX_BALANCE,
  readAddress,
  readBoolean,
  readData,
  readQuantity,
  toBigInt,
  toWordHex,
  whenLoaded,
} from '#evm'
import type { LocalNode } from '../local-node.ts'
import { smallest } from '../transaction.ts'
import { dumpMethods } from './dump.ts'
import { forBothNodes, type Methods } from './method.ts'
import { readUint64 } from './overrides.ts'

const BALANCE_OF = '0x70a08231'
const ALLOWANCE = '0xdd62ed3e'

/** Makes a token's getter give `amount`, by trying each slot that it reads. */
async function setTokenValue(
  { chain, executor, trials }: LocalNode,
  token: unknown,
  selector: Hex,
  accounts: unknown[],
  value: unknown,
): Promise<void> {
  const { world } = chain
  const to = readAddress(token, 'the token')
  const amount = readQuantity(value, 'the amount')
  const words = accounts.map((one) => toWordHex(BigInt(readAddress(one, 'the account'))).slice(2))
  const ask = (prepare: () => void): Promise<bigint | undefined> =>
    executor.aside(async () => {
      await whenLoaded(prepare)
      const { status, output } = await trials.call(
        { to, data: `${selector}${words.join('')}` },
        'trial',
      )
      return status === 'success' && output.length === 32 ? toBigInt(output) : undefined
    })
  const reads: [Address, bigint][] = []
  const watching = chain.inspectors.watch({
    storage: ({ address, slot }) => void reads.push([address, slot]),
  })
  const present = await ask(() => undefined).finally(watching.remove)
  if (present === amount) return
  for (const [address, slot] of reads.reverse()) {
    const write = (): void => world.setStorage(address, slot, amount)
    if ((await ask(write)) === amount) return whenLoaded(write)
  }
  throw new InputError(`no slot of ${to} holds that value as it is. Set it with \`store\`.`)
}

export function stateMethods(node: LocalNode): Methods {
  const { world } = node.chain
  const impersonated = new Set<Address>()

  async function write(account: unknown, change: (address: Address) => void): Promise<true> {
    const address = readAddress(account, 'the account')
    await whenLoaded(() => change(address))
    return true
  }

  const methods = forBothNodes({
    setBalance: (account, balance) =>
      write(account, (address) => world.setBalance(address, readQuantity(balance, 'the balance'))),
    addBalance: (account, amount) =>
      write(account, (address) => {
        const sum = world.balance(address) + readQuantity(amount, 'the amount')
        world.setBalance(address, smallest(sum, MAX_BALANCE))
      }),
    setNonce: (account, nonce) =>
      write(account, (address) => world.setNonce(address, readUint64(nonce, 'the nonce'))),
    setCode: (account, code) =>
      write(account, (address) => world.setCode(address, fromHex(readData(code, 'the code')))),
    setStorageAt: (account, slot, value) =>
      write(account, (address) =>
        world.setStorage(address, readQuantity(slot, 'the slot'), readQuantity(value, 'the value')),
      ),
    dealERC20: (owner, token, amount) => setTokenValue(node, token, BALANCE_OF, [owner], amount),
    setERC20Allowance: (owner, spender, token, amount) =>
      setTokenValue(node, token, ALLOWANCE, [owner, spender], amount),
    // Any address may send anyway.
    impersonateAccount: (account) => write(account, (address) => impersonated.add(address)),
    stopImpersonatingAccount: (account) => impersonated.delete(readAddress(account, 'the account')),
    autoImpersonateAccount: (isOn) => void readBoolean(isOn, 'the setting'),
  })
  return { ...methods, ...dumpMethods(node) }
}
