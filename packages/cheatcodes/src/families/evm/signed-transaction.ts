import { RLP } from '@ethereumjs/rlp'
import {
  decodeSigned,
  fromHex,
  type Hex,
  type Transaction,
  toHex,
  toTransaction,
  UndecodableTransaction,
} from '#evm'
import { CheatError } from '../../cheat-error.ts'

const LEGACY_FIELD_COUNT = 9
const LAST_TYPE = 4
const FIRST_STRING_PREFIX = 0x80

function undecodable(reason: string): CheatError {
  return new CheatError(`failed to decode RLP-encoded transaction: ${reason}`)
}

function splitFirstItem(bytes: Uint8Array): { data: unknown; remainder: Uint8Array } {
  if (bytes.length === 0) throw undecodable('input too short')
  try {
    return RLP.decode(bytes, true)
  } catch {
    throw undecodable('input too short')
  }
}

/** Checks the outer shape in forge's words, and drops what follows it, as forge does. */
function envelopeOf(bytes: Uint8Array): Hex {
  const [type = 0] = bytes
  const isTyped = type < FIRST_STRING_PREFIX
  if (isTyped && type > LAST_TYPE) throw undecodable('unexpected tx type')
  const { data, remainder } = splitFirstItem(bytes.subarray(isTyped ? 1 : 0))
  if (!Array.isArray(data)) throw undecodable('unexpected string')
  if (!isTyped && data.length !== LEGACY_FIELD_COUNT) throw undecodable('Unexpected type flag')
  return toHex(bytes.subarray(0, bytes.length - remainder.length))
}

/** Decodes a signed transaction, or fails in forge's words. */
export async function decodeTransaction(raw: Hex): Promise<Transaction> {
  try {
    return toTransaction((await decodeSigned(envelopeOf(fromHex(raw)))).fields)
  } catch (error) {
    if (!(error instanceof UndecodableTransaction)) throw error
    if (!error.isWellFormed) throw undecodable(error.reason)
    throw new CheatError('failed to recover signer: Failed to recover the signer')
  }
}
