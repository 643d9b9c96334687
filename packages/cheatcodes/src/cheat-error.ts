import { fromHex, type Hex } from '#evm'
import { encodeAbi } from './abi/encode.ts'
import { readBytes } from './checked-values.ts'

const CHEATCODE_ERROR_SELECTOR = fromHex('0xeeaa9e6f')

// The bundled CLI and a user's config file each load their own copy of this class.
const BRAND = Symbol.for('cheatvm.CheatError')

/** Revert data for forge's `CheatcodeError(string)`. */
export function encodeCheatcodeError(message: string): Uint8Array {
  return encodeAbi([{ name: '', type: { kind: 'string' } }], [message], CHEATCODE_ERROR_SELECTOR)
}

export interface CheatErrorOptions {
  /** Leaves out the cheatcode's name, which otherwise comes before the message. */
  isVerbatim?: boolean
  /** Revert data to use in place of `CheatcodeError(message)`. */
  data?: Uint8Array | Hex
}

/**
 * A misused cheatcode: it reverts the call. Anything else that a handler throws aborts the
 * transaction, so that no contract can catch it.
 */
export class CheatError extends Error {
  readonly [BRAND] = true
  readonly options: CheatErrorOptions & { data?: Uint8Array }

  constructor(message: string, { data, isVerbatim }: CheatErrorOptions = {}) {
    super(message)
    this.name = 'CheatError'
    this.options = {
      isVerbatim,
      data: data === undefined ? data : readBytes(data, "a CheatError's data"),
    }
  }

  static override [Symbol.hasInstance](value: unknown): value is CheatError {
    return typeof value === 'object' && value !== null && BRAND in value
  }
}
