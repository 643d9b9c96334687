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

/** V8 runs damaged data without a check and crashes, so the file starts with a checksum. */
function readCache(): Buffer | undefined {
  try {
    const file = readFileSync(cacheFile)
    const data = file.subarray(8)
    return file.readDoubleBE() === crc32(data) ? data : undefined
  } catch {
    return undefined
  }
}

/** An installation that cannot be written to only starts a little slower. */
function writeCache(): void {
  testsRan.unsubscribe(writeCache)
  const draft = `${cacheFile}.${process.pid}.cache`
  try {
    // Opening the file first spares a read-only installation the cost of making the data.
    writeFileSync(draft, '')
    const data = script.createCachedData()
    // Eight bytes keep the data aligned, or V8 would copy it.
    const checksum = Buffer.alloc(8)
    checksum.writeDoubleBE(crc32(data))
    writeFileSync(draft, Buffer.concat([checksum, data]))
    renameSync(draft, cacheFile)
  } catch {
    if (existsSync(draft)) rmSync(draft)
  }
}

const cachedData = readCache()
const script = new Script(`(function (require, __filename) {${source}\n})`, {
  filename,
  cachedData,
})
// The cache holds only functions that have been called, so it waits for a run of tests.
if (!cachedData?.length || script.cachedDataRejected) testsRan.subscribe(writeCache)
script.runInThisContext()(createRequire(filename), filename)
