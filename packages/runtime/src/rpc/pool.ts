// The methods that show the transactions that wait for a block, and drop them.

import { InputError, readAddress, readHash, whenLoaded } from '#evm'
import type { LocalNode } from '../local-node.ts'
import type { SealedTransaction } from '../transaction.ts'
import { formatSealed } from './format.ts'
import { forBothNodes, type Methods } from './method.ts'

function summaryOf({ to, value, gas, maxFeePerGas }: SealedTransaction): string {
  return `${to ?? 'contract creation'}: ${value} wei + ${gas} gas × ${maxFeePerGas} wei`
}

export function poolMethods({ chain: { world }, history, miner: { pool } }: LocalNode): Methods {
  /** A transaction is `queued` while there is a gap in the nonces before it. */
  async function report(show: (group: SealedTransaction[]) => unknown): Promise<object> {
    const isQueued = ({ from, nonce }: SealedTransaction): boolean =>
      nonce >= pool.nextNonce(from, world.nonce(from))
    return whenLoaded(() => ({
      pending: show(pool.all().filter((one) => !isQueued(one))),
      queued: show(pool.all().filter(isQueued)),
    }))
  }

  const bySender = (show: (transaction: SealedTransaction) => unknown): Promise<object> =>
    report((group) => {
      const senders: Record<string, Record<string, unknown>> = {}
      for (const one of group) {
        senders[one.from] = Object.assign(senders[one.from] ?? {}, { [`${one.nonce}`]: show(one) })
      }
      return senders
    })

  function drop(value: unknown): SealedTransaction | undefined {
    const hash = readHash(value, 'the hash')
    const waiting = pool.find(hash)
    if (waiting) pool.remove(waiting)
    return waiting
  }

  return {
    eth_pendingTransactions: () => pool.all().map((one) => formatSealed(one)),
    txpool_content: () => bySender(formatSealed),
    txpool_inspect: () => bySender(summaryOf),
    txpool_status: () => report(({ length }) => BigInt(length)),
    anvil_dropTransaction: (hash) => drop(hash)?.hash,
    hardhat_dropTransaction(hash) {
      if (drop(hash)) return true
      if (!history.transaction(readHash(hash, 'the hash'))) return false
      throw new InputError(`${hash} cannot be dropped because it is already mined`)
    },
    ...forBothNodes({
      dropAllTransactions: () => pool.clear(),
      removePoolTransactions(account) {
        const sender = readAddress(account, 'the account')
        for (const one of pool.all()) if (one.from === sender) pool.remove(one)
      },
    }),
  }
}
