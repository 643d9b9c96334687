import { Buffer } from 'node:buffer'
import { keccak256 } from '#evm'

const scratch = Buffer.alloc(4096)

/** For ASCII. `Buffer.from` would leave waste in a pool that the calldata of mined transactions holds on to. */
export function hashOfText(text: string): Uint8Array {
  if (text.length > scratch.length) return keccak256(Buffer.from(text))
  return keccak256(scratch.subarray(0, scratch.write(text, 'latin1')))
}
