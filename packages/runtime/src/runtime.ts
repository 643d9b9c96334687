import { checkedHooks, type Family, HOOK_NAMES } from '#cheatcodes'
import {
  checksumAddress,
  InputError,
  readAddress,
  readTransactionFields,
  type TransactionResult,
  toHex,
} from '#evm'
import { createCheats } from './cheats.ts'
import type { Contracts } from './contracts.ts'
import type { DirectProvider } from './ethers-client.ts'
import { noteRun } from './explain/stacks.ts'
import { loadClient } from './load-client.ts'
import type { LocalNode } from './local-node.ts'
import { missingAwait, setLooseEnd, whenAwaited } from './loose-ends.ts'
import { traceOf } from './rpc/debug.ts'
import { createProvider, forOtherClients } from './rpc/provider.ts'
import { readSignedOrNot } from './transaction.ts'
import type { Execution, Runtime } from './types.ts'

function toExecution(node: LocalNode, result: TransactionResult): Execution {
  const { status, output, gasUsed, logs, createdAddress } = result
  const hasSucceeded = status === 'success'
  const execution: Execution = {
    status,
    reason: hasSucceeded ? undefined : node.describe(result),
    output: toHex(output),
    gasUsed,
    logs: logs.map(({ address, topics, data }) => ({
      address: checksumAddress(address),
      topics: topics.map(toHex),
      data: toHex(data),
    })),
    createdAddress: hasSucceeded && createdAddress ? checksumAddress(createdAddress) : undefined,
  }
  return noteRun(execution, node.explainer.runOf(result))
}

/** A revert is a value here, so Node cannot tell when nothing has waited for it. */
function send(node: LocalNode, transaction: unknown): Promise<Execution> {
  let isAwaited = false
  const sending: Promise<Execution> = node.run(async () => {
    const given = Object(transaction).serialize?.() ?? transaction
    const { fields, seal } = await readSignedOrNot(given, 'message')
    const { result } = await node.miner.send(fields, seal)
    const execution = toExecution(node, result)
    if (execution.reason !== undefined && !isAwaited) {
      setLooseEnd(sending, missingAwait(`execution reverted: ${execution.reason}`))
    }
    return execution
  })
  return whenAwaited(sending, () => {
    isAwaited = true
    setLooseEnd(sending, undefined)
  })
}

function createFixture<Value>(
  node: LocalNode,
  setUp: () => Promise<Value> | Value,
): () => Promise<Value> {
  let saved: Promise<{ value: Value; restore: () => void }> | undefined
  const save = async () => ({ value: await setUp(), restore: await node.run(() => node.save()) })
  return async () => {
    saved ??= save()
    const { value, restore } = await saved
    await node.run(restore)
    return value
  }
}

/** Puts the public face on a node. Its methods need no `this`, so they can be destructured. */
export function toRuntime(
  node: LocalNode,
  contracts: Contracts,
  custom: readonly Family[],
): Runtime {
  const accounts = [...node.keys.keys()].map(checksumAddress)
  const provider = createProvider(node)
  let ethersProvider: DirectProvider | undefined

  const getSigner: Runtime['getSigner'] = async (account = 0) => {
    const address = readAddress(accounts[account as number] ?? account, 'the account')
    const { DirectProvider, DirectSigner } = await node.run(loadClient)
    ethersProvider ??= new DirectProvider(provider)
    return new DirectSigner(ethersProvider, address)
  }

  return {
    accounts: accounts as unknown as Runtime['accounts'],
    cheats: createCheats(node, custom) as unknown as Runtime['cheats'],
    provider: forOtherClients(provider),
    getSigner,
    async deploy(name: string, args: readonly unknown[] = [], overrides = {}) {
      const details = await node.run(() => contracts.prepare(name))
      const { deployContract } = await node.run(loadClient)
      return deployContract(details, args, overrides, getSigner) as never
    },
    call: (message) =>
      node.run(async () =>
        toExecution(node, await node.trials.call(readTransactionFields(message, 'message'))),
      ),
    send: (transaction) => send(node, transaction),
    trace: (transaction) => traceOf(node, transaction),
    fixture: (setUp) => createFixture(node, setUp),
    takeFindings: () => node.inspectors?.take() ?? {},
    inspect(hooks) {
      const inspector = checkedHooks(hooks ?? {})
      if (Object.keys(inspector).length > 0) return node.dispatcher.inspect(inspector)
      throw new InputError(`inspect needs a hook: ${HOOK_NAMES.join(', ')}`)
    },
  }
}
