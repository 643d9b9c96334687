import type { Wallet } from 'ethers'
import {
  checksumAddress,
  fromHex,
  InputError,
  readAddress,
  readData,
  readTransactionFields,
  toWordHex,
} from '#evm'
import { KEYS } from '../accounts.ts'
import type { LocalNode } from '../local-node.ts'
import { fill } from '../transaction.ts'
import type { Methods } from './method.ts'

async function walletOf(account: unknown): Promise<Wallet> {
  const key = KEYS.get(readAddress(account, 'the account'))
  if (key === undefined) {
    throw new InputError(`cannot sign for ${account}: it is not one of the runtime's accounts`)
  }
  const { Wallet } = await import('ethers')
  return new Wallet(toWordHex(key))
}

async function signMessage(account: unknown, message: unknown): Promise<string> {
  return (await walletOf(account)).signMessage(fromHex(readData(message, 'the message')))
}

async function signTypedData(account: unknown, data: unknown): Promise<string> {
  const { domain, types, primaryType, message } = typeof data === 'string' ? JSON.parse(data) : data
  // ethers takes no primary type, and refuses types that the message does not use.
  const used: Record<string, { name: string; type: string }[]> = {}
  const use = (name: string): void => {
    if (name in used || !Object.hasOwn(types, name)) return
    used[name] = types[name]
    for (const { type } of types[name]) use(type.replace(/\[.*/, ''))
  }
  use(primaryType)
  return (await walletOf(account)).signTypedData(domain, used, message)
}

/** The methods that use the keys of the funded accounts. */
export function signingMethods({ chain, limits }: LocalNode): Methods {
  const accounts = (): string[] => [...KEYS.keys()].map(checksumAddress)
  return {
    eth_accounts: accounts,
    eth_requestAccounts: accounts,
    eth_sign: signMessage,
    personal_sign: (message, account) => signMessage(account, message),
    eth_signTypedData_v4: signTypedData,
    async eth_signTransaction(request) {
      const filled = await fill(
        readTransactionFields(request, 'transaction'),
        chain,
        limits.mostGas(chain),
      )
      const { type, from, nonce, input, gas, maxFeePerGas, authorizationList } = filled
      const legacyFees = { gasPrice: maxFeePerGas, maxFeePerGas: null, maxPriorityFeePerGas: null }
      return (await walletOf(from)).signTransaction({
        ...filled,
        ...(type < 2n && legacyFees),
        type: Number(type),
        chainId: chain.world.block.chainId,
        nonce: Number(nonce),
        data: input,
        gasLimit: gas,
        authorizationList: authorizationList?.map(({ yParity, r, s, ...authorization }) => ({
          ...authorization,
          signature: { yParity: yParity === 0n ? 0 : 1, r: toWordHex(r), s: toWordHex(s) },
        })),
      })
    },
  }
}
