import { type EVM, type ExecResult, getActivePrecompiles } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { Engine } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import type { Answer, Call } from '../inspector.ts'
import type { PrecompileFrame } from '../machine.ts'
import type { MaybePromise } from '../maybe-promise.ts'

/** A chain's own precompile. It pays through its frame. */
export interface Precompile {
  readonly address: Address
  /** Whether it gets the byte of code that Solidity checks for before a call. */
  readonly hasCode?: boolean
  run(call: Call, frame: PrecompileFrame): MaybePromise<Answer>
}

type StockPrecompiles = NonNullable<Parameters<typeof getActivePrecompiles>[1]>

export interface PrecompileFields {
  _customPrecompiles: StockPrecompiles | undefined
  _precompiles: EVM['precompiles']
}

/** Serves an address through the EVM's `customPrecompiles`. Returns a function that undoes it. */
export function addPrecompile(
  engine: Engine,
  address: Address,
  run: (call: MessageCall) => MaybePromise<ExecResult>,
): () => void {
  const fields = engine.evm as unknown as PrecompileFields
  const entry = { address, function: () => run(engine.call) }
  const setEntries = (entries: StockPrecompiles): void => {
    fields._customPrecompiles = entries
    fields._precompiles = getActivePrecompiles(engine.evm.common, entries)
    engine.refresh()
  }
  setEntries([...(fields._customPrecompiles ?? []), entry])
  return () => setEntries(fields._customPrecompiles!.filter((other) => other !== entry))
}
