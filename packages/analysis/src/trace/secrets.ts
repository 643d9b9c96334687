// What a trace leaves out of a call to a cheatcode, whatever its value. `Secrets` then masks by value.

import { type AbiField, secretLabel } from '#cheatcodes'
import type { Hex } from '#evm'
import type { FunctionSignature } from './signatures.ts'
import type { TraceCall } from './types.ts'

function maskArgument(cheat: string, field: AbiField, showsDocuments: boolean): string | undefined {
  const isDocument = field.name === 'json' || field.name === 'toml'
  if (isDocument && !showsDocuments) return `"<stringified ${field.name.toUpperCase()}>"`
  return secretLabel(cheat, field)
}

function maskResult(
  cheat: string,
  outputs: readonly AbiField[],
  showsDocuments: boolean,
): string | undefined {
  if (/^(env(?!Exists)|resolveEnv)/.test(cheat)) return '<env var value>'
  if (cheat.startsWith('promptSecret')) return '<secret>'
  if (/^(rpcUrl|getChain$)/.test(cheat)) return '<rpc url>'
  if (cheat === 'parseJson' && !showsDocuments) return '<encoded JSON value>'
  if (cheat === 'readFile' && !showsDocuments) return '<file>'
  return outputs.map((field) => secretLabel(cheat, field)).find(Boolean)
}

function zeroed(hex: Hex, keptBytes: number): Hex {
  return hex.slice(0, 2 + 2 * keptBytes).padEnd(hex.length, '0') as Hex
}

/** The bytes go with the words, since `--json` has both. */
export function maskCheat(
  call: TraceCall,
  { text, inputs, outputs }: FunctionSignature,
  showsDocuments: boolean,
): TraceCall {
  const cheat = text.slice(0, text.indexOf('('))
  const labels = inputs.map((field) => maskArgument(cheat, field, showsDocuments))
  const args = call.function?.args.map((shown, index) => labels[index] ?? shown) ?? []
  const result = call.status === 'success' && maskResult(cheat, outputs, showsDocuments)
  return {
    ...call,
    ...(labels.some(Boolean) && {
      data: zeroed(call.data, 4),
      function: { signature: text, args },
    }),
    ...(result && { output: zeroed(call.output, 0), result }),
  }
}
