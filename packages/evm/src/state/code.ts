import { Buffer } from 'node:buffer'
import { crc32 } from 'node:zlib'
import { type Address, NO_BYTES, toHex } from '../bytes.ts'
import { keccak256 } from '../scan.ts'

const DELEGATION_SIZE = 23
const MAX_INTERNED_BYTES = 1 << 25

/** The largest code or init code that the engines run. */
export const MAX_CODE_SIZE = 1 << 22

const interned = new Map<number, Code>()
/** The last one of each length, since comparing is several times as fast as a checksum. */
const latest = new Map<number, Code>()
let internedBytes = 0

/** The account whose code runs in place of this code (EIP-7702). */
export function delegateOf(code: Uint8Array): Address | undefined {
  const isDelegation =
    code.length === DELEGATION_SIZE && code[0] === 0xef && code[1] === 1 && code[2] === 0
  return isDelegation ? toHex(code.subarray(3)) : undefined
}

/** A contract's code, with what is worth working out only once. */
export class Code {
  static readonly EMPTY = new Code(NO_BYTES)
  /** Empty too. forge has it during a creation and after undoing code, until the code is next used. */
  static readonly UNSET = new Code(NO_BYTES)

  readonly bytes: Uint8Array
  readonly delegate: Address | undefined
  private knownHash: Uint8Array | undefined

  constructor(bytes: Uint8Array, hash?: Uint8Array) {
    this.bytes = bytes
    this.knownHash = hash
    this.delegate = delegateOf(bytes)
  }

  /** One object for equal bytes, so that a contract deployed in every run is translated once. */
  static of(bytes: Uint8Array): Code {
    if (bytes.length === 0) return Code.EMPTY
    const last = latest.get(bytes.length)
    if (last && Buffer.compare(last.bytes, bytes) === 0) return last
    const code = Code.intern(bytes)
    latest.set(bytes.length, code)
    return code
  }

  private static intern(bytes: Uint8Array): Code {
    const checksum = crc32(bytes)
    const known = interned.get(checksum)
    if (known && Buffer.compare(known.bytes, bytes) === 0) return known
    internedBytes += bytes.length
    if (internedBytes > MAX_INTERNED_BYTES) {
      interned.clear()
      latest.clear()
      internedBytes = bytes.length
    }
    const code = new Code(new Uint8Array(bytes))
    interned.set(checksum, code)
    return code
  }

  get isEmpty(): boolean {
    return this.bytes.length === 0
  }

  get hash(): Uint8Array {
    this.knownHash ??= keccak256(this.bytes)
    return this.knownHash
  }
}
