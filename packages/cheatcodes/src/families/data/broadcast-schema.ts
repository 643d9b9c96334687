// Loaded only when a test reads broadcasts, because zod is slow to load.

import { z } from 'zod'
import { CheatError } from '../../cheat-error.ts'

const quantity = z
  .union([z.int().nonnegative(), z.string().regex(/^0x[\da-f]{1,16}$/i)])
  .transform((value) => BigInt(value))
const hash = z
  .string()
  .regex(/^0x[\da-f]{64}$/i)
  .toLowerCase()
const address = z.string().regex(/^0x[\da-f]{40}$/i)

const runSchema = z.object({
  chain: quantity,
  timestamp: quantity,
  transactions: z.array(
    z.object({
      hash: hash.nullish(),
      transactionType: z.string(),
      contractName: z.string().nullish(),
      contractAddress: address.nullish(),
    }),
  ),
  receipts: z.array(
    z.object({
      transactionHash: hash,
      blockNumber: quantity.nullish(),
      status: quantity.optional(),
    }),
  ),
})
const multichainSchema = z.object({ deployments: z.array(runSchema) })

/** The parts that cheatcodes read of what one script did on one chain. */
export type Run = z.infer<typeof runSchema>

/** Reverts with `failure` for a malformed file. As in forge, a multichain file may hold other data. */
export function parseRuns(text: string, isMultichain: boolean, failure: string): Run[] {
  try {
    const json: unknown = JSON.parse(text)
    if (isMultichain) return multichainSchema.safeParse(json).data?.deployments ?? []
    return [runSchema.parse(json)]
  } catch (error) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message
    throw new CheatError(`${failure}: ${reason}`)
  }
}
