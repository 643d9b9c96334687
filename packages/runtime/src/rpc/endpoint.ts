// On a fork, the endpoint answers for the blocks up to the one that the fork starts from.

import { replies } from '#evm'
import type { History } from '../chain/history.ts'
import { toJson } from './format.ts'

export async function askRemote(
  { remote }: History,
  method: string,
  params: readonly unknown[],
): Promise<unknown> {
  return remote?.chain.client.request(method, toJson(params))
}

/** Looks something up by its hash, unless the endpoint has mined it after the fork. */
export async function findRemote(
  history: History,
  method: string,
  params: readonly unknown[],
  numberField = 'blockNumber',
): Promise<replies.RpcObject | undefined> {
  const found = (await askRemote(history, method, params)) as replies.RpcObject | null | undefined
  const number = found?.[numberField]
  return number && history.isRemote(replies.quantity(method, number)) ? found : undefined
}
