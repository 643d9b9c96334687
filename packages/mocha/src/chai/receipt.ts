import type { TransactionReceipt } from 'ethers'
import type { Settled } from './pending.ts'
import { show } from './values.ts'

/** The receipt of an ethers response, receipt or newly deployed contract. Undefined for the rest. */
export async function findReceipt(value: unknown): Promise<TransactionReceipt | undefined> {
  const subject = Object(Object(value).deploymentTransaction?.() ?? value)
  if (typeof subject.provider?.getTransactionReceipt !== 'function') return undefined
  if (typeof subject.wait !== 'function') return 'logs' in subject ? subject : undefined
  return subject.wait()
}

/** A subject that has failed fails the assertion with its own error, also under `not`. */
export async function receiptOf(subject: Settled): Promise<TransactionReceipt> {
  if ('error' in subject) throw subject.error
  const receipt = await findReceipt(subject.value)
  if (receipt) return receipt
  throw new TypeError(`expected an ethers transaction, but the subject is ${show(subject.value)}`)
}
