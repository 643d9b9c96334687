import {
  type FailureReason,
  type Hex,
  MINED,
  type Outcome,
  type Terms,
  type Transaction,
  toHex,
  whenLoaded,
} from '#evm'
import { VM_ADDRESS } from '../../addresses.ts'
import { CheatError } from '../../cheat-error.ts'
import { type CheatContext, defineCheatcodes } from '../../define.ts'
import { expectRevert } from './expect-revert.ts'
import { lendHardfork } from './hardfork.ts'
import { decodeTransaction } from './signed-transaction.ts'
import { stateSnapshots } from './state-snapshots.ts'
import { FORGE_TERMS, runOrFail } from './transaction-faults.ts'

type Context = CheatContext<unknown>

const STRICT_TERMS: Terms = { ...MINED, ...FORGE_TERMS, refusesContractSender: false }

/** The halts that revm names differently at the end of a transaction. */
const HALT_NAMES: Partial<Record<FailureReason, string>> = {
  OutOfGas: 'OutOfGas(Basic)',
  MemoryOOG: 'OutOfGas(Memory)',
  MemoryLimitOOG: 'OutOfGas(MemoryLimit)',
  PrecompileOOG: 'OutOfGas(Precompile)',
  InvalidOperandOOG: 'OutOfGas(InvalidOperand)',
  ReentrancySentryOOG: 'OutOfGas(ReentrancySentry)',
}

/** Runs a transaction for a cheatcode. Its nonce, gas cap and init code count only if `isStrict`. */
export function runInside(
  { evm, call }: Context,
  transaction: Transaction,
  { isStrict, prefix, ...terms }: Terms & { isStrict: boolean; prefix?: string },
): Promise<Outcome> {
  const nonce = isStrict ? transaction.nonce : undefined
  const request = { ...transaction, nonce, depth: call.depth + 1 }
  return runOrFail(evm, request, { ...(isStrict ? STRICT_TERMS : FORGE_TERMS), ...terms }, prefix)
}

/** forge keeps only the accounts that it leaves: no block values, snapshots or forks. */
async function broadcast(context: Context, raw: Hex): Promise<void> {
  const { evm, block, stateOf } = context
  const transaction = await decodeTransaction(raw)
  const { isStrict } = evm
  const run = (): Promise<Outcome> => runInside(context, transaction, { isStrict })
  const outer = { ...block }
  const { hardfork } = evm
  const { snapshots, nextId } = stateOf(stateSnapshots)
  stateOf(stateSnapshots).snapshots = snapshots.copy()
  try {
    await (evm.forks ? evm.forks.runAfterStoring(run) : run())
  } finally {
    Object.assign(block, outer)
    lendHardfork(context, hardfork)
    evm.isStrict = isStrict
    Object.assign(stateOf(stateSnapshots), { snapshots, nextId })
  }
}

/** No hook hears of the transaction's start, but its code counts as deeper. Returns the undoing. */
async function deepenExpectedRevert(
  { world, stateOf }: Context,
  { target }: Transaction,
): Promise<(() => void) | undefined> {
  const { expected } = stateOf(expectRevert)
  if (!expected || expected.depth > 1) return undefined
  const { hasGoneDeeper } = expected
  expected.hasRunCode = !target || (await whenLoaded(() => world.code(target))).length > 0
  expected.hasGoneDeeper ||= expected.hasRunCode
  return () => {
    Object.assign(expected, { hasGoneDeeper, hasRunCode: false })
  }
}

async function runForFree(context: Context, signed: Transaction): Promise<Outcome> {
  const { evm, block } = context
  const undoDeepening = await deepenExpectedRevert(context, signed)
  const free = { ...signed, maxFeePerGas: 0n, maxPriorityFeePerGas: 0n, depth: 1, skipsHooks: true }
  const { isStrict } = evm
  const { baseFee } = block
  block.baseFee = 0n
  evm.isStrict = true
  try {
    return await runOrFail(evm, free, STRICT_TERMS, 'transaction execution failed: ')
  } catch (error) {
    undoDeepening?.()
    throw error
  } finally {
    block.baseFee = baseFee
    evm.isStrict = isStrict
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
