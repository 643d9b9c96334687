import { type FailureReason, type Hex, MINED, type Outcome, type Transaction, toHex } from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { decodeTransaction } from './signed-transaction.ts'
import { FORGE_TERMS, runOrFail } from './transaction-faults.ts'

type Context = CheatContext<undefined>

/** The halts that revm names differently at the end of a transaction. */
const HALT_NAMES: Partial<Record<FailureReason, string>> = {
  OutOfGas: 'OutOfGas(Basic)',
  MemoryOOG: 'OutOfGas(Memory)',
  MemoryLimitOOG: 'OutOfGas(MemoryLimit)',
  PrecompileOOG: 'OutOfGas(Precompile)',
  InvalidOperandOOG: 'OutOfGas(InvalidOperand)',
  ReentrancySentryOOG: 'OutOfGas(ReentrancySentry)',
}

async function broadcast({ evm, call }: Context, raw: Hex): Promise<void> {
  const request = { ...(await decodeTransaction(raw)), nonce: undefined, depth: call.depth + 1 }
  const run = (): Promise<Outcome> => runOrFail(evm, request, FORGE_TERMS)
  await (evm.forks ? evm.forks.runAfterStoring(run) : run())
}

async function runForFree({ evm, block }: Context, signed: Transaction): Promise<Outcome> {
  const free = { ...signed, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n, depth: 1, skipsHooks: true }
  const terms = { ...MINED, refusesContractSender: false }
  const { baseFee } = block
  block.baseFee = 0n
  try {
    return await runOrFail(evm, free, terms, 'transaction execution failed: ')
  } finally {
    block.baseFee = baseFee
  }
}

async function execute(context: Context, raw: Hex): Promise<Uint8Array> {
  const transaction = await decodeTransaction(raw)
  const { status, reason = 'OutOfGas', output } = await runForFree(context, transaction)
  if (status === 'success') return output
  if (status === 'revert') throw new CheatError(`transaction reverted: ${toHex(output)}`)
  throw new CheatError(`transaction halted: ${HALT_NAMES[reason] ?? reason}`)
}

export const rawTransactions = defineCheatcodes({
  name: 'rawTransactions',
  address: VM_ADDRESS,
  needsInterceptor: true,
  cheats: (cheat) => [
    cheat(
      'broadcastRawTransaction(bytes data)',
      'Runs a signed transaction and charges its fees. Its nonce and its result are not checked.',
      (context, [raw]) => broadcast(context, raw),
    ),
    cheat(
      'executeTransaction(bytes rawTx) returns (bytes output)',
      'Runs a signed transaction free of fees, and reverts unless it succeeds.',
      (context, [raw]) => execute(context, raw),
    ),
  ],
})
