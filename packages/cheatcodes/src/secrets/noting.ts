import { andThen, toWordHex } from '#evm'
import type { AbiField } from '../abi/types.ts'
import type { Cheat } from '../define.ts'
import type { CheatSettings } from '../settings.ts'
import type { Signature } from '../signature.ts'
import { Secrets } from './secrets.ts'
import { KEY, RPC_URL, SECRET } from './spellings.ts'

/** Parameters whose names do not say that they give a key away. */
const DISGUISED_KEYS: Record<string, string> = {
  createEd25519Key: 'salt',
  signWithNonceUnsafe: 'nonce',
}

/** What stands for a parameter or result of a cheatcode, users' too, that is always secret. */
export function secretLabel(cheatName: string, { name, type }: AbiField): string | undefined {
  if (type.kind === 'tuple') return type.fields.some((it) => secretLabel('', it)) ? KEY : undefined
  if (/privateKey|mnemonic/i.test(name) || DISGUISED_KEYS[cheatName] === name) return KEY
  return /password|secret|apiKey/i.test(name) ? SECRET : undefined
}

function isUrl({ name }: AbiField): boolean {
  return name === 'urlOrAlias' || name === 'rpcAlias'
}

export function handlesSecrets({ name, inputs, outputs }: Signature): boolean {
  return [...inputs, ...outputs].some((field) => isUrl(field) || secretLabel(name, field))
}

function note(settings: CheatSettings, cheatName: string, field: AbiField, value: unknown): void {
  const { type } = field
  if (type.kind === 'tuple') {
    for (const member of type.fields) note(settings, '', member, Object(value)[member.name])
    return
  }
  const isAlias = (): boolean =>
    settings.rpcEndpoints.has(value as string) || /^[\w-]{0,24}$/.test(value as string)
  const label = isUrl(field) && !isAlias() ? RPC_URL : secretLabel(cheatName, field)
  if (!label || (typeof value !== 'string' && typeof value !== 'bigint')) return
  // A derived key is as secret as its mnemonic, even where the fuzzer has picked it up.
  const isDerived = cheatName === 'deriveKey' && typeof value === 'bigint'
  const isWord = type.kind === 'fixedBytes' && /^0x[\da-f]+$/i.test(value as string)
  Secrets.of(settings).add(isDerived ? toWordHex(value) : isWord ? BigInt(value) : value, label)
}

/** The cheatcode, made to note the secrets that it takes and returns. Most have none. */
export function notingSecrets(cheat: Cheat, signature: Signature): Cheat {
  if (!handlesSecrets(signature)) return cheat
  const { name, inputs, outputs } = signature
  const handle: Cheat['handle'] = (context, args) => {
    const noteAll = (fields: readonly AbiField[], values: unknown[]): void => {
      for (const [index, field] of fields.entries())
        note(context.settings, name, field, values[index])
    }
    noteAll(inputs, args)
    return andThen(cheat.handle(context, args), (result) => {
      noteAll(outputs, outputs.length > 1 && Array.isArray(result) ? result : [result])
      return result
    })
  }
  return { ...cheat, handle }
}
