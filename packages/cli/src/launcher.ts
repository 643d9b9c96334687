#!/usr/bin/env node
// The `cheatvm` command. It runs the bundle from V8's code cache, which Node 20 cannot do itself.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { Script } from 'node:vm'
import { crc32 } from 'node:zlib'
import { testsRan } from './events.ts'

const filename = fileURLToPath(new URL('../bundle.cjs', import.meta.url))
// The bundle is ASCII, which this decodes several times as fast as UTF-8.
const source = readFileSync(filename, 'latin1')
// V8 checks only the length of the source, so the name has the hash from its first line.
const cacheFile = `${filename}.${source.slice(2, source.indexOf('\n'))}.${process.version}.cache`

/** A checksum, and the kinds of tests that have been run. It keeps the data aligned, or V8 would copy it. */
const HEADER_SIZE = 8

/** V8 runs damaged data without a check and crashes. */
function readCache(): { data: Buffer; kinds: number } | undefined {
  try {
    const file = readFileSync(cacheFile)
    const isIntact = file.readUInt32BE() === crc32(file.subarray(4))
    return isIntact ? { data: file.subarray(HEADER_SIZE), kinds: file.readUInt32BE(4) } : undefined
  } catch {
    return undefined
  }
}

/** An installation that cannot be written to only starts a little slower. */
function writeCache(kinds: number): void {
  const draft = `${cacheFile}.${process.pid}.cache`
  try {
    // Opening the file first spares a read-only installation the cost of making the data.
    writeFileSync(draft, '')
    const file = Buffer.concat([Buffer.alloc(HEADER_SIZE), script.createCachedData()])
    file.writeUInt32BE(kinds, 4)
    file.writeUInt32BE(crc32(file.subarray(4)))
    writeFileSync(draft, file)
    renameSync(draft, cacheFile)
  } catch {
    if (existsSync(draft)) rmSync(draft)
  }
}

const cache = readCache()
const script = new Script(`(function (require, __filename) {${source}\n})`, {
  filename,
  cachedData: cache?.data,
})
let cachedKinds = cache && !script.cachedDataRejected ? cache.kinds : 0
// The cache holds only functions that have been called, so it grows with each new kind of test.
testsRan.subscribe((message) => {
  const kinds = cachedKinds | (message as number)
  if (kinds !== cachedKinds) writeCache(kinds)
  cachedKinds = kinds
})
script.runInThisContext()(createRequire(filename), filename)
