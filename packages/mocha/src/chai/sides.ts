import type { JsonRpcApiProvider, TransactionReceipt } from 'ethers'

/** Reads the state on one side of a transaction. */
export interface Side {
  balance(account: string): Promise<bigint>
  call(message: { to: string; data: string }): Promise<string>
}

export interface Sides {
  readonly before: Side
  readonly after: Side
}

/**
 * The state of a block includes what cheatcodes did after its transactions, so the runtime is asked
 * about the transaction itself. Any other node knows only whole blocks.
 */
export async function sidesOf(receipt: TransactionReceipt): Promise<Sides> {
  const { hash, blockNumber } = receipt
  const provider = receipt.provider as JsonRpcApiProvider
  if ((await provider.send?.('cheatvm_hasMined', [hash]).catch(() => false)) === true) {
    const side = (tag: object): Side => ({
      balance: async (account) => BigInt(await provider.send('eth_getBalance', [account, tag])),
      call: (message) => provider.send('eth_call', [message, tag]),
    })
    return { before: side({ beforeTransaction: hash }), after: side({ afterTransaction: hash }) }
  }
  if ((await receipt.getBlock()).transactions.length > 1) {
    throw new TypeError('cannot measure a transaction that shares its block. Mine it alone.')
  }
  const side = (blockTag: number): Side => ({
    balance: (account) => provider.getBalance(account, blockTag),
    call: (message) => provider.call({ ...message, blockTag }),
  })
  return { before: side(blockNumber - 1), after: side(blockNumber) }
}
