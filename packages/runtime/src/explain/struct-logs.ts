// geth's default tracer, which lists every instruction.

import { type RecordedTransaction, replay } from '#analysis'
import { type Address, type Frame, type Hex, InputError, NO_BYTES, toHex, toWordHex } from '#evm'
import { opcodeName } from './opcode-names.ts'

export interface StructLogOptions {
  disableStack?: boolean
  disableStorage?: boolean
  enableMemory?: boolean
  enableReturnData?: boolean
}

interface StructLog {
  pc: number
  op: string
  gas: number
  gasCost: number
  depth: number
  error?: string
  stack?: bigint[]
  memory?: string[]
  storage?: Record<Hex, Hex>
  returnData?: Uint8Array
  refund?: number
}

/** A call that is running. */
interface Level {
  /** Its instruction whose cost is still open. */
  last?: StructLog
  returnData: Uint8Array
}

/** In words of stack, memory and storage, and a few for each instruction: about a gigabyte of heap. */
const MOST_WORDS = 10_000_000
const WORDS_OF_STEP = 4
const DEPOSIT_GAS_PER_BYTE = 200

function wordsOf({ memory }: Frame): string[] {
  return (
    toHex(memory)
      .match(/[^x]{64}/g)
      ?.map((word) => `0x${word}`) ?? []
  )
}

function charge(level: Level | undefined, gasLeft: bigint | number): void {
  if (!level?.last) return
  level.last.gasCost = level.last.gas - Number(gasLeft)
  level.last = undefined
}

export async function traceInstructions(
  transaction: RecordedTransaction,
  options: StructLogOptions,
): Promise<object> {
  const { chain } = transaction
  const structLogs: StructLog[] = []
  const levels: Level[] = []
  const storages = new Map<Address, Record<Hex, Hex>>()
  let words = 0
  const count = (more: number): void => {
    words += more
    if (words <= MOST_WORDS) return
    const remedy = 'Set disableStack and disableStorage, leave memory out, or use the callTracer.'
    throw new InputError(
      `the trace is too large after ${structLogs.length} instructions. ${remedy}`,
    )
  }
  const { remove } = chain.inspectors.watch({
    enter({ depth }): undefined {
      // A call costs the gas that it passes on too.
      if (depth > 0) charge(levels[depth - 1], (chain.frame as Frame).gasLeft)
      levels[depth] = { returnData: NO_BYTES }
    },
    step(frame): undefined {
      const level = levels[frame.depth] as Level
      charge(level, frame.gasLeft)
      const { stackSize } = frame
      const log: StructLog = {
        pc: frame.programCounter,
        op: opcodeName(frame.opcode),
        gas: Number(frame.gasLeft),
        gasCost: 0,
        depth: frame.depth + 1,
        refund: Number(frame.gasRefund),
      }
      if (!options.disableStack)
        log.stack = Array.from({ length: stackSize }, (_, at) => frame.peek(stackSize - 1 - at))
      if (options.enableMemory) log.memory = wordsOf(frame)
      if (options.enableReturnData) log.returnData = level.returnData
      count(
        WORDS_OF_STEP +
          (log.stack?.length ?? 0) +
          (log.memory?.length ?? 0) +
          (log.returnData?.length ?? 0) / 32,
      )
      level.last = log
      structLogs.push(log)
    },
    storage({ address, slot, value, newValue }) {
      if (options.disableStorage) return
      const storage = { ...storages.get(address), [toWordHex(slot)]: toWordHex(newValue ?? value) }
      storages.set(address, storage)
      count(Object.keys(storage).length)
      ;(structLogs.at(-1) as StructLog).storage = storage
    },
    exit({ depth, gasLimit, isCreation }, { status, reason, gasUsed, output }): undefined {
      const level = levels[depth] as Level
      const isDeployed = isCreation && status === 'success'
      const deposit = isDeployed ? output.length * DEPOSIT_GAS_PER_BYTE : 0
      // In anvil's words.
      if (level.last && status === 'halt') level.last.error = `Some(${reason})`
      charge(level, Number(gasLimit - gasUsed) + deposit)
      const parent = levels[depth - 1]
      if (parent) parent.returnData = isDeployed ? NO_BYTES : output
    },
  })
  const { status, gasUsed, output } = await replay(transaction, remove)
  return { failed: status !== 'success', gas: Number(gasUsed), returnValue: output, structLogs }
}
