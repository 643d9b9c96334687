import {
  type Address,
  decodeSigned,
  type Hex,
  readAddress,
  readData,
  readQuantity,
  readTransactionFields,
  type Seal,
  type TransactionResult,
  toWordHex,
  whenLoaded,
} from '#evm'
import type { LocalNode } from '../local-node.ts'
import type { Request } from '../transaction.ts'
import { createAccessList } from './access-list.ts'
import { isLatest, readMoment } from './block-tag.ts'
import { Revert } from './errors.ts'
import type { Methods } from './method.ts'
import { overriding } from './overrides.ts'

/** The methods that read accounts and run code. */
export function executionMethods(node: LocalNode): Methods {
  const { chain, history, miner, trials, executor, next } = node
  const { world } = chain

  async function readAt(
    account: unknown,
    tag: unknown,
    read: (address: Address) => unknown,
  ): Promise<unknown> {
    const address = readAddress(account, 'the account')
    return node.at(await readMoment(history, tag), () => whenLoaded(() => read(address)))
  }

  async function tryAt<Result>(
    [value, tag, accounts, block]: unknown[],
    run: (request: Request) => Promise<Result>,
    prepare?: () => void,
  ): Promise<Result> {
    const request = readTransactionFields(value, 'transaction')
    const prepareAndRun = async (): Promise<Result> => {
      prepare?.()
      return overriding(node, accounts, block, () => run(request))
    }
    return node.at(await readMoment(history, tag), () =>
      (prepare ?? accounts ?? block) ? executor.keepingCheatState(prepareAndRun) : run(request),
    )
  }

  /** An estimate is for the block that follows the one that it names. */
  function estimateAt([value, given, ...overrides]: unknown[]): Promise<
    bigint | TransactionResult
  > {
    const tag = given ?? 'pending'
    const advance = (): void =>
      void Object.assign(
        world.block,
        isLatest(tag) ? next.values() : { number: world.block.number + 1n },
      )
    const estimate = (request: Request) => trials.estimateGas(request)
    return tryAt([value, tag, ...overrides], estimate, tag === 'pending' ? undefined : advance)
  }

  const unlessFailed = (result: TransactionResult, answer: unknown): unknown =>
    result.status === 'success' ? answer : new Revert(node, result)

  /** A failed transaction rejects even if it is mined, so that no test overlooks it. */
  async function submit(request: Request, seal?: Seal): Promise<Hex | Revert> {
    const mustSucceed = Boolean(node.dialect.refusesFailures) && request.gas === undefined
    if (!miner.isAutomatic) {
      const estimate = mustSucceed && (await node.at('pending', () => trials.estimateGas(request)))
      if (typeof estimate === 'object') return new Revert(node, estimate)
      return (await miner.enqueue(request, seal)).hash
    }
    const { transaction, result } = await miner.send(request, seal, !mustSucceed)
    if (transaction && result.status === 'success') return transaction.hash
    return new Revert(node, result, transaction?.hash)
  }

  const send = (request: unknown): Promise<Hex | Revert> =>
    submit(readTransactionFields(request, 'transaction'))

  return {
    eth_getBalance: (account, tag) => readAt(account, tag, (address) => world.balance(address)),
    eth_getTransactionCount: (account, tag) =>
      tag === 'pending'
        ? readAt(account, 'latest', (address) =>
            miner.pool.nextNonce(address, world.nonce(address)),
          )
        : readAt(account, tag, (address) => world.nonce(address)),
    eth_getCode: (account, tag) => readAt(account, tag, (address) => world.code(address)),
    eth_getStorageAt: (account, slot, tag) =>
      readAt(account, tag, (address) =>
        toWordHex(world.storage(address, readQuantity(slot, 'the slot'))),
      ),
    async eth_call(...params) {
      const result = await tryAt(params, (request) => trials.call(request))
      return unlessFailed(result, result.output)
    },
    async eth_estimateGas(...params) {
      const estimate = await estimateAt(params)
      return typeof estimate === 'bigint' ? estimate : new Revert(node, estimate)
    },
    async eth_createAccessList(...params) {
      const { accessList, result } = await tryAt(params, (one) => createAccessList(node, one))
      return unlessFailed(result, { accessList, gasUsed: result.gasUsed })
    },
    eth_sendTransaction: send,
    eth_sendUnsignedTransaction: send,
    async eth_sendRawTransaction(raw) {
      const { fields, seal } = await decodeSigned(readData(raw, 'the transaction'))
      return submit(fields, seal)
    },
  }
}
