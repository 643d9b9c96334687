import {
  blobGasOf,
  chargeFees,
  type FailureReason,
  type Hex,
  intrinsicGasOf,
  isAtLeast,
  type Machine,
  type NestedTransactionRequest,
  type Outcome,
  toHex,
} from '../../../../evm/src/index.ts'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { LASTING } from './accounts.ts'
import { decodeTransaction, type SignedTransaction } from './signed-transaction.ts'

type Context = CheatContext<undefined>

/** EIP-7825. */
const OSAKA_GAS_CAP = 1n << 24n

/** The halts that revm names differently at the end of a transaction. */
const HALT_NAMES: Partial<Record<FailureReason, string>> = {
  OutOfGas: 'OutOfGas(Basic)',
  MemoryOOG: 'OutOfGas(Memory)',
  MemoryLimitOOG: 'OutOfGas(MemoryLimit)',
  PrecompileOOG: 'OutOfGas(Precompile)',
  InvalidOperandOOG: 'OutOfGas(InvalidOperand)',
  ReentrancySentryOOG: 'OutOfGas(ReentrancySentry)',
}

/** The rules that both cheatcodes apply, in revm's order and words. */
function findFault(
  { world, hardfork }: Machine,
  transaction: SignedTransaction,
): string | undefined {
  const { block } = world
  const { caller, target, gasLimit, value, chainId = block.chainId, maxFeePerGas } = transaction
  if (chainId !== block.chainId) return 'invalid chain ID'
  if (transaction.maxPriorityFeePerGas > maxFeePerGas) return 'priority fee is greater than max fee'
  if (maxFeePerGas < block.baseFee) return 'gas price is less than basefee'
  if (gasLimit > block.gasLimit) return 'caller gas limit exceeds the block gas limit'
  const { intrinsic, floor } = intrinsicGasOf(hardfork, {
    ...transaction,
    isCreation: target === undefined,
    authorizationCount: transaction.authorizations?.length,
  })
  if (intrinsic > gasLimit)
    return `call gas cost (${intrinsic}) exceeds the gas limit (${gasLimit})`
  if (floor > gasLimit) return `gas floor (${floor}) exceeds the gas limit (${gasLimit})`
  const blobFee = blobGasOf(transaction) * (transaction.maxFeePerBlobGas ?? 0n)
  const [balance, needed] = [world.balance(caller), gasLimit * maxFeePerGas + blobFee + value]
  return balance < needed ? `lack of funds (${balance}) for max fee (${needed})` : undefined
}

/** The rules that only `executeTransaction` applies. */
function findStrictFault(
  evm: Machine,
  { caller, nonce, gasLimit }: SignedTransaction,
): string | undefined {
  if (gasLimit > OSAKA_GAS_CAP && isAtLeast(evm.hardfork, 'osaka')) {
    return `transaction gas limit (${gasLimit}) is greater than the cap (${OSAKA_GAS_CAP})`
  }
  const expected = evm.world.nonce(caller)
  if (nonce === expected) return undefined
  return `nonce ${nonce} too ${nonce < expected ? 'low' : 'high'}, expected ${expected}`
}

/** Runs a valid transaction and charges its fees, which outlast a revert around it. */
async function run(
  { evm, world }: Context,
  transaction: SignedTransaction,
  options: Pick<NestedTransactionRequest, 'depth' | 'skipsHooks' | 'leavesNoWarmth'>,
): Promise<Outcome> {
  const outer = { ...world.transaction }
  const settleFees = chargeFees(world, transaction, LASTING)
  const outcome = await evm.callAsTransaction({ ...transaction, ...options })
  settleFees(outcome.gasUsed)
  Object.assign(world.transaction, outer)
  return outcome
}

async function broadcast(context: Context, raw: Hex): Promise<void> {
  const transaction = await decodeTransaction(raw)
  const fault = findFault(context.evm, transaction)
  if (fault) throw new CheatError(`transaction validation error: ${fault}`)
  await run(context, transaction, { depth: context.call.depth + 1, leavesNoWarmth: true })
}

async function runForFree(context: Context, signed: SignedTransaction): Promise<Outcome> {
  const { evm, block } = context
  const transaction = { ...signed, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n }
  const { baseFee } = block
  evm.world.warm(transaction.caller)
  block.baseFee = 0n
  try {
    const fault = findStrictFault(evm, transaction) ?? findFault(evm, transaction)
    if (!fault) return await run(context, transaction, { depth: 1, skipsHooks: true })
    throw new CheatError(`transaction execution failed: transaction validation error: ${fault}`)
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
