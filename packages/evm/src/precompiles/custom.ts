import { type EVM, type ExecResult, getActivePrecompiles } from '@ethereumjs/evm'
import type { Address } from '../bytes.ts'
import type { Engine } from '../engine/engine.ts'
import type { MessageCall } from '../engine/message-call.ts'
import { halt, resultOfAnswer } from '../engine/results.ts'
import type { Answer, Call } from '../inspector.ts'
import { andThen, type MaybePromise } from '../maybe-promise.ts'
import type { World } from '../world.ts'

/** A chain's own precompile. */
export interface Precompile {
  readonly address: Address
  /** The price of a call. One that was given less halts, and `run` is not asked. */
  gas(call: Call): bigint
  run(call: Call, world: World): MaybePromise<Answer>
}

type StockPrecompiles = NonNullable<Parameters<typeof getActivePrecompiles>[1]>

export interface PrecompileFields {
  _bls: object | undefined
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

export function runPrecompile(
  precompile: Precompile,
  call: MessageCall,
  world: World,
): MaybePromise<ExecResult> {
  const gasUsed = precompile.gas(call)
  if (gasUsed > call.gasLimit) return halt('PrecompileOOG', call.gasLimit)
  return andThen(precompile.run(call, world), (answer) =>
    resultOfAnswer(call, { ...answer, gasUsed }),
  )
}
