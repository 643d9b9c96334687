import type { Wallet } from 'ethers'
import {
  checksumAddress,
  fromHex,
  InputError,
  objectOf,
  readAddress,
  readData,
  readQuantity,
  readTransactionFields,
  toWordHex,
} from '#evm'
import type { LocalNode } from '../local-node.ts'
import type { Methods } from './method.ts'

const readDelegation = objectOf({
  address: readAddress,
  chainId: readQuantity,
  nonce: readQuantity,
})

async function walletOf({ keys }: LocalNode, account: unknown): Promise<Wallet> {
  const key = keys.get(readAddress(account, 'the account'))
  if (key === undefined) {
    throw new InputError(`cannot sign for ${account}: it is not one of the runtime's accounts`)
  }
  const { Wallet } = await import('ethers')
  return new Wallet(toWordHex(key))
}

async function signMessage(node: LocalNode, account: unknown, message: unknown): Promise<string> {
  return (await walletOf(node, account)).signMessage(fromHex(readData(message, 'the message')))
}

async function signTypedData(node: LocalNode, account: unknown, data: unknown): Promise<string> {
  const { domain, types, primaryType, message } = typeof data === 'string' ? JSON.parse(data) : data
  // ethers takes no primary type, and refuses types that the message does not use.
  const used: Record<string, { name: string; type: string }[]> = {}
  const use = (name: string): void => {
    if (name in used || !Object.hasOwn(types, name)) return
    used[name] = types[name]
    for (const { type } of types[name]) use(type.replace(/\[.*/, ''))
  }
  use(primaryType)
  return (await walletOf(node, account)).signTypedData(domain, used, message)
}

/** The methods that use the keys of the funded accounts. */
export function signingMethods(node: LocalNode): Methods {
  const { chain, miner } = node
  const accounts = (): string[] => [...node.keys.keys()].map(checksumAddress)
  return {
    eth_accounts: accounts,
    eth_requestAccounts: accounts,
    eth_sign: (account, message) => signMessage(node, account, message),
    personal_sign: (message, account) => signMessage(node, account, message),
    eth_signTypedData_v4: (account, data) => signTypedData(node, account, data),
    async cheatvm_signAuthorization(account, fields) {
      const wallet = await walletOf(node, account)
      return wallet.authorizeSync(readDelegation(fields, 'authorization')).signature.serialized
    },
    async eth_signTransaction(request) {
      const filled = await miner.fill(readTransactionFields(request, 'transaction'))
      const { type, from, nonce, input, gas, maxFeePerGas, authorizationList } = filled
      const legacyFees = { gasPrice: maxFeePerGas, maxFeePerGas: null, maxPriorityFeePerGas: null }
      return (await walletOf(node, from)).signTransaction({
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
