// Files of the build cache start with a checksum, since damage can leave valid JSON behind.

import { readFileSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { writeAtomically } from './write.ts'

const SEAL_LENGTH = 9

function sealOf(content: string | Uint8Array): string {
  return `${crc32(content).toString(16).padStart(8, '0')}\n`
}

export function writeSealed(path: string, value: unknown): void {
  const json = JSON.stringify(value)
  writeAtomically(path, sealOf(json) + json)
}

/** The JSON in a file, or undefined if the file is missing or damaged. */
export function unseal(path: string): Buffer | undefined {
  try {
    const bytes = readFileSync(path)
    const json = bytes.subarray(SEAL_LENGTH)
    return bytes.toString('latin1', 0, SEAL_LENGTH) === sealOf(json) ? json : undefined
  } catch {
    return undefined
  }
}

export function readSealed<T>(path: string): T | undefined {
  const json = unseal(path)
  return json && JSON.parse(json.toString())
}
