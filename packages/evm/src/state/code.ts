import { crc32 } from 'node:zlib'
import { type Address, asBuffer, NO_BYTES, toHex } from '../bytes.ts'
import { keccak256 } from '../crypto/keccak.ts'

const DELEGATION_SIZE = 23
const MAX_INTERNED_CODES = 4096

const interned = new Map<number, Code>()

/** A contract's code, with what is worth working out only once. */
export class Code {
  static readonly EMPTY = new Code(NO_BYTES)

  readonly bytes: Uint8Array
  /** The account whose code runs in place of this (EIP-7702). */
  readonly delegate: Address | undefined
  /** Where the WebAssembly core has put it, for as long as that core's `residence` is this one. */
  placement: { residence: object; start: number } | undefined
  private knownHash: Uint8Array | undefined

  constructor(bytes: Uint8Array, hash?: Uint8Array) {
    this.bytes = bytes
    this.knownHash = hash
    const isDelegation =
      bytes.length === DELEGATION_SIZE && bytes[0] === 0xef && bytes[1] === 1 && bytes[2] === 0
    this.delegate = isDelegation ? toHex(bytes.subarray(3)) : undefined
  }

  /** One object for equal bytes, so that a contract deployed in every run is translated once. */
  static of(bytes: Uint8Array): Code {
    if (bytes.length === 0) return Code.EMPTY
    const checksum = crc32(bytes)
    const known = interned.get(checksum)
    if (known && asBuffer(known.bytes).equals(bytes)) return known
    if (interned.size >= MAX_INTERNED_CODES) interned.clear()
    const code = new Code(new Uint8Array(bytes))
    interned.set(checksum, code)
    return code
  }

  get hash(): Uint8Array {
    this.knownHash ??= keccak256(this.bytes)
    return this.knownHash
  }
}
