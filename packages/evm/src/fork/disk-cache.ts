import { Buffer } from 'node:buffer'
import { createHash } from 'node:crypto'
import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { crc32 } from 'node:zlib'
import type { Hex } from '../bytes.ts'

const FORMAT = 'v2'

/**
 * What has been fetched at one block, as lines of `checksum key value` that are only ever appended.
 * So threads and runs share the file without locks, and a line that a kill has cut is skipped.
 */
export class DiskCache {
  private readonly path: string
  private readonly entries = new Map<string, string>()
  private bytesRead = 0

  /** The URL tells apart nodes that share a block, and the hash those that a reorganisation has replaced. */
  constructor(directory: string, url: string, chainId: bigint, number: bigint, hash: Hex) {
    const digest = createHash('sha256').update(`${hash} ${url}`).digest('hex').slice(0, 16)
    this.path = join(directory, FORMAT, String(chainId), `${number}-${digest}.log`)
  }

  get(key: string): string | undefined {
    if (!this.entries.has(key)) this.readNewLines()
    return this.entries.get(key)
  }

  set(key: string, value: string): void {
    const entry = `${key} ${value}`
    try {
      mkdirSync(dirname(this.path), { recursive: true })
      // The first line break ends whatever a killed run has left.
      appendFileSync(this.path, `\n${crc32(entry)} ${entry}\n`)
    } catch {
      // A cache that cannot be written costs only requests.
    }
  }

  private readNewLines(): void {
    const added = this.readRest()
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1)
    this.bytesRead += whole.length
    for (const line of whole.toString().split('\n')) {
      const [checksum, key = '', value = ''] = line.split(' ')
      if (checksum === String(crc32(`${key} ${value}`))) this.entries.set(key, value)
    }
  }

  private readRest(): Buffer {
    let file: number | undefined
    try {
      file = openSync(this.path, 'r')
      const rest = Buffer.alloc(Math.max(fstatSync(file).size - this.bytesRead, 0))
      return rest.subarray(0, readSync(file, rest, 0, rest.length, this.bytesRead))
    } catch {
      return Buffer.alloc(0)
    } finally {
      if (file !== undefined) closeSync(file)
    }
  }
}
