import { isHexString, type Provider, type TransactionReceipt } from 'ethers'
import type { Settled } from './pending.ts'
import { show } from './values.ts'

/** The receipt of an ethers response, receipt or newly deployed contract. Undefined for the rest. */
export async function findReceipt(value: unknown): Promise<TransactionReceipt | undefined> {
  const subject = Object(Object(value).deploymentTransaction?.() ?? value)
  if (typeof subject.provider?.getTransactionReceipt !== 'function') return undefined
  if (typeof subject.wait !== 'function') return 'logs' in subject ? subject : undefined
  return subject.wait()
}

/** Asks the provider of the first signer or contract that has one. */
async function receiptByHash(hash: string, parties: unknown[]): Promise<TransactionReceipt> {
  const provider: Provider | undefined = parties
    .map((party) => (Object(party).runner ?? Object(party)).provider)
    .find(Boolean)
  if (!provider) {
    throw new TypeError(`cannot look up ${hash}. Give a signer or contract, not only its address.`)
  }
  const receipt = await (await provider.getTransaction(hash))?.wait()
  if (receipt) return receipt
  throw new TypeError(`no transaction has the hash ${hash}`)
}

/** A subject that has failed fails the assertion with its own error, also under `not`. */
export async function receiptOf(subject: Settled, parties: unknown[]): Promise<TransactionReceipt> {
  if ('error' in subject) throw subject.error
  const { value } = subject
  const receipt = await findReceipt(value)
  if (receipt) return receipt
  const hash = Object(value).transactionHash ?? value
  if (isHexString(hash, 32)) return receiptByHash(hash, parties)
  throw new TypeError(`expected a transaction or its hash, but the subject is ${show(value)}`)
}
