import { BrowserProvider, isHexString, type Provider, type TransactionReceipt } from 'ethers'
import { originOf } from '#runtime'
import type { Settled } from './pending.ts'
import { show } from './values.ts'

/** The receipt of an ethers response, receipt or newly deployed contract. Undefined for the rest. */
export async function findReceipt(value: unknown): Promise<TransactionReceipt | undefined> {
  const subject = Object(Object(value).deploymentTransaction?.() ?? value)
  if (typeof subject.provider?.getTransactionReceipt !== 'function') return undefined
  if (typeof subject.wait !== 'function') return 'logs' in subject ? subject : undefined
  return subject.wait()
}

/** The ethers provider of a signer, a contract, a provider or Hardhat's `ethers`. */
export function providerOf(party: unknown): Provider | undefined {
  const { provider } = Object(party).runner ?? Object(party)
  return provider?.getTransactionReceipt && provider
}

/** Undefined for a word that is no transaction's hash. Without a provider it asks the word's runtime. */
export async function receiptByHash(
  hash: string,
  provider: Provider | undefined,
  remedy: string,
): Promise<TransactionReceipt | undefined> {
  const origin = !provider && originOf(hash)
  const node = origin ? new BrowserProvider(origin) : provider
  if (!node) throw new TypeError(`cannot look up ${hash}. ${remedy}`)
  return (await (await node.getTransaction(hash))?.wait()) ?? undefined
}

/** A subject that has failed fails the assertion with its own error, also under `not`. */
export async function receiptOf(
  subject: Settled,
  contract: unknown,
  accounts: readonly unknown[] = [],
): Promise<TransactionReceipt> {
  if ('error' in subject) throw subject.error
  const { value } = subject
  const home = providerOf(contract)
  const receipt = await findReceipt(value)
  // Chains that start alike have their contracts at the same addresses.
  if (receipt && home && home !== receipt.provider) {
    const there = await home.getTransactionReceipt(receipt.hash)
    if (there?.blockHash !== receipt.blockHash) {
      throw new TypeError(`${show(contract)} is on another chain than the transaction`)
    }
  }
  if (receipt) return receipt
  const hash = Object(value).transactionHash ?? value
  if (!isHexString(hash, 32)) {
    throw new TypeError(`expected a transaction or its hash, but the subject is ${show(value)}`)
  }
  const provider = subject.provider ?? home ?? accounts.map(providerOf).find(Boolean)
  const remedy = 'Give a signer or contract, not only its address.'
  const found = await receiptByHash(hash, provider, remedy)
  if (found) return found
  throw new TypeError(`no transaction has the hash ${hash}`)
}
