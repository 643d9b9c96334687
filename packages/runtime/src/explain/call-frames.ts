// geth's `callTracer`.

import {
  CallRecorder,
  isCall,
  type RecordedCall,
  type RecordedTransaction,
  replay,
} from '#analysis'
import { RevertDecoder } from '#cheatcodes'
import { type Address, type FailureReason, type Log, toHex } from '#evm'

interface CallFrame {
  type: string
  from: Address
  to: Address | undefined
  value: bigint | undefined
  gas: bigint
  gasUsed: bigint
  input: Uint8Array
  output?: Uint8Array
  error?: string
  revertReason?: string
  calls?: CallFrame[]
  logs?: (Log & { position: bigint; index: bigint })[]
}

const HALTS: Partial<Record<FailureReason, string>> = {
  OutOfGas: 'out of gas',
  MemoryOOG: 'out of gas: out of memory',
  MemoryLimitOOG: 'out of gas: reach memory limit',
  InvalidOperandOOG: 'out of gas: invalid operand',
  ReentrancySentryOOG: 'out of gas: not enough gas for reentrancy sentry',
  PrecompileOOG: 'out of gas',
  OutOfFunds: 'insufficient balance for transfer',
  OpcodeNotFound: 'invalid opcode',
  InvalidFEOpcode: 'invalid opcode: INVALID',
  InvalidJump: 'invalid jump destination',
  PrecompileError: 'precompiled failed',
}

/** The text of an `Error(string)` or a panic. */
function reasonIn(output: Uint8Array): string | undefined {
  const isStandard = ['0x08c379a0', '0x4e487b71'].includes(toHex(output.subarray(0, 4)))
  return isStandard ? new RevertDecoder().describe(output) : undefined
}

export async function traceCallFrames(
  transaction: RecordedTransaction,
  { onlyTopCall, withLog }: { onlyTopCall?: boolean; withLog?: boolean },
): Promise<CallFrame> {
  let logCount = 0n
  const frameOf = (call: RecordedCall, isUndone: boolean): CallFrame => {
    const { status, reason, output, gasUsed } = call.outcome
    const hasFailed = status !== 'success'
    const calls: CallFrame[] = []
    const logs: CallFrame['logs'] = []
    for (const step of call.steps) {
      if (isCall(step)) calls.push(frameOf(step, isUndone || hasFailed))
      else
        logs.push({ ...step, position: BigInt(onlyTopCall ? 0 : calls.length), index: logCount++ })
    }
    return {
      type: call.kind.toUpperCase(),
      from: call.kind === 'delegatecall' ? call.target : call.caller,
      to: call.isCreation && hasFailed ? undefined : call.address,
      value: call.kind === 'staticcall' ? undefined : call.value,
      gas: call.gasLimit,
      gasUsed: status === 'halt' ? call.gasLimit : gasUsed,
      input: call.data,
      ...(output.length > 0 && { output }),
      ...(hasFailed && {
        error: reason ? (HALTS[reason] ?? reason) : 'execution reverted',
        revertReason: reasonIn(output),
      }),
      ...(calls.length > 0 && !onlyTopCall && { calls }),
      ...(logs.length > 0 && withLog && !isUndone && !hasFailed && { logs }),
    }
  }
  const { calls, stop } = new CallRecorder(transaction.chain)
  const { gasUsed } = await replay(transaction, stop)
  return { ...frameOf(calls[0] as RecordedCall, false), gasUsed }
}
