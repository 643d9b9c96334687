import type { AbiField } from '../../../cheatcodes/src/index.ts'

/** What stands in a trace for a cheatcode's argument. Traces end up in logs that others read. */
export function maskArgument(
  { name, type }: AbiField,
  shown: string,
  showsDocuments: boolean,
): string | undefined {
  const isWallet = type.kind === 'tuple' && type.fields.some((field) => field.name === 'privateKey')
  if (isWallet || /privateKey|mnemonic/i.test(name)) return '<pk>'
  if (name === 'urlOrAlias' && /^"(http|ws)/.test(shown)) return '"<rpc url>"'
  if (showsDocuments || (name !== 'json' && name !== 'toml')) return undefined
  return `"<stringified ${name.toUpperCase()}>"`
}

/** The same for what a cheatcode returns. */
export function maskResult(signature: string, showsDocuments: boolean): string | undefined {
  if (/^(env(?!Exists)|resolveEnv)/.test(signature)) return '<env var value>'
  if (/^(createWallet|deriveKey)/.test(signature)) return '<pk>'
  if (signature.startsWith('promptSecret')) return '<secret>'
  if (/^(rpcUrl|getChain\()/.test(signature)) return '<rpc url>'
  if (showsDocuments) return undefined
  if (signature.startsWith('parseJson(')) return '<encoded JSON value>'
  return signature.startsWith('readFile(') ? '<file>' : undefined
}
