import type { Address, Hex } from '#evm'
import { CheatError } from '../../cheat-error.ts'
import { quote } from '../../format/values.ts'
import { parseJsonObject } from '../data/documents/json-parser.ts'
import { formatJson, JsonNumber, type JsonValue } from '../data/documents/json-value.ts'

export interface GenesisAccount {
  readonly nonce: bigint
  readonly balance: bigint
  /** Without it, the account keeps its code. */
  readonly code?: Hex
  readonly storage: readonly (readonly [slot: bigint, value: bigint])[]
}

function unexpected(value: JsonValue, wanted: string): CheatError {
  return new CheatError(`expected ${wanted}, found ${formatJson(value).slice(0, 80)}`)
}

function entriesOf(value: JsonValue, wanted: string): Map<string, JsonValue> {
  if (value instanceof Map) return value
  throw unexpected(value, wanted)
}

/** The `0x` is optional, as in geth's genesis files. */
function readHex(value: JsonValue, digits: RegExp, wanted: string): Hex {
  const text = typeof value === 'string' ? value.toLowerCase().replace(/^0x/, '') : undefined
  if (text !== undefined && digits.test(text)) return `0x${text}`
  throw unexpected(value, wanted)
}

function readWord(value: JsonValue): bigint {
  return BigInt(readHex(value, /^[\da-f]{1,64}$/, 'up to 32 bytes of hex'))
}

function readNumber(value: JsonValue, bits: bigint, name: string): bigint {
  const text = value instanceof JsonNumber ? value.text : value
  const isNumber = typeof text === 'string' && /^(\d+|0x[\da-f]+)$/i.test(text)
  if (isNumber && BigInt(text) >> bits === 0n) return BigInt(text)
  throw unexpected(value, `a ${name} of up to ${bits} bits`)
}

function readAccount(value: JsonValue): GenesisAccount {
  const fields = entriesOf(value, 'an account')
  const code = fields.get('code') ?? undefined
  const storage = entriesOf(fields.get('storage') ?? new Map(), 'slots and their values')
  return {
    nonce: readNumber(fields.get('nonce') ?? '0', 64n, 'nonce'),
    balance: readNumber(fields.get('balance') ?? null, 256n, 'balance'),
    code: code === undefined ? undefined : readHex(code, /^(?:[\da-f]{2})*$/, 'code in hex'),
    storage: [...storage].map(([slot, word]) => [readWord(slot), readWord(word)]),
  }
}

/** Reads a genesis file or its `alloc`. Forge loads nothing from a malformed one, and says nothing. */
export function parseAllocs(text: string, path: string): [Address, GenesisAccount][] {
  try {
    const document = parseJsonObject(text)
    return [...entriesOf(document.get('alloc') ?? document, 'accounts')].map(([key, account]) => [
      readHex(key, /^[\da-f]{40}$/, 'an address'),
      readAccount(account),
    ])
  } catch (error) {
    if (!(error instanceof CheatError)) throw error
    throw new CheatError(`failed to parse json file: ${quote(path)}: ${error.message}`)
  }
}
