// Files of the build cache start with a checksum, since damage can leave valid JSON behind.

import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { crc32 } from 'node:zlib'
import { writeAtomically } from './write.ts'

const SEAL_LENGTH = 9

const piece = Buffer.allocUnsafeSlow(1 << 16)

function sealOf(checksum: number): string {
  return `${checksum.toString(16).padStart(8, '0')}\n`
}

export function writeSealed(path: string, value: unknown): void {
  const json = JSON.stringify(value)
  writeAtomically(path, sealOf(crc32(json)) + json)
}

/** The JSON in a file, or undefined if the file is missing or damaged. */
export function unseal(path: string): Buffer | undefined {
  try {
    const bytes = readFileSync(path)
    const json = bytes.subarray(SEAL_LENGTH)
    return bytes.toString('latin1', 0, SEAL_LENGTH) === sealOf(crc32(json)) ? json : undefined
  } catch {
    return undefined
  }
}

/** Reads in pieces, as every run checks the megabytes of a whole build and needs little of them. */
export function isIntact(path: string): boolean {
  let file: number | undefined
  try {
    file = openSync(path, 'r')
    const seal = piece.toString('latin1', 0, readSync(file, piece, 0, SEAL_LENGTH, null))
    let checksum = 0
    for (let size = readSync(file, piece); size > 0; size = readSync(file, piece)) {
      checksum = crc32(piece.subarray(0, size), checksum)
    }
    return seal === sealOf(checksum)
  } catch {
    return false
  } finally {
    if (file !== undefined) closeSync(file)
  }
}

export function readSealed<T>(path: string): T | undefined {
  const json = unseal(path)
  return json && JSON.parse(json.toString())
}
