// geth's `callTracer`.

import { type RecordedTransaction, replay } from '#analysis'
import { RevertDecoder } from '#cheatcodes'
import { type Address, type Call, type FailureReason, type Log, type Outcome, toHex } from '#evm'

export interface CallTracerOptions {
  onlyTopCall?: boolean
  withLog?: boolean
}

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
  logs?: (Log & { position: bigint; index?: bigint })[]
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

function end(frame: CallFrame, call: Call, { status, reason, output, gasUsed }: Outcome): void {
  frame.gasUsed = status === 'halt' ? call.gasLimit : gasUsed
  if (output.length > 0) frame.output = output
  if (status === 'success') return
  frame.error = reason ? (HALTS[reason] ?? reason) : 'execution reverted'
  frame.revertReason = reasonIn(output)
  if (call.isCreation) frame.to = undefined
}

function dropLogs(frame: CallFrame): void {
  frame.logs = undefined
  frame.calls?.forEach(dropLogs)
}

export async function traceCallFrames(
  transaction: RecordedTransaction,
  { onlyTopCall, withLog }: CallTracerOptions,
): Promise<CallFrame> {
  const open: { call: Call; frame: CallFrame }[] = []
  let root: CallFrame | undefined
  let logCount = 0n
  const { remove } = transaction.chain.inspectors.watch({
    enter(call): undefined {
      // On a fork, a hook may run twice for one call.
      if (call === open.at(-1)?.call) return
      const { kind, value, data, gasLimit } = call
      const from = call.caller
      const frame = {
        type: kind.toUpperCase(),
        from,
        to: call.codeAddress,
        value,
        gas: gasLimit,
        gasUsed: 0n,
        input: data,
      }
      open.push({ call, frame })
    },
    log(log): undefined {
      const { frame } = open.at(-1) as (typeof open)[number]
      if (!withLog) return
      frame.logs ??= []
      frame.logs.push({ ...log, position: BigInt(frame.calls?.length ?? 0), index: logCount++ })
    },
    exit(call, outcome): undefined {
      const { frame } = open.pop() as (typeof open)[number]
      // By now a prank has changed the caller, and with it the address of a creation.
      frame.from = call.kind === 'delegatecall' ? call.target : call.caller
      frame.to = call.isCreation ? call.target : call.codeAddress
      if (call.kind === 'staticcall') frame.value = undefined
      end(frame, call, outcome)
      if (frame.error) dropLogs(frame)
      const parent = open.at(-1)?.frame
      if (!parent) root = frame
      else if (!onlyTopCall) {
        parent.calls ??= []
        parent.calls.push(frame)
      }
    },
  })
  const { gasUsed } = await replay(transaction, remove)
  return { ...(root as CallFrame), gasUsed }
}
