#!/usr/bin/env node
// The `cheatvm` command. It runs the bundle from V8's code cache, which Node 20 cannot do itself.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { Script } from 'node:vm'
import { isMainThread } from 'node:worker_threads'

const WORTHWHILE_GROWTH = 1.05

const filename = fileURLToPath(new URL('../bundle.cjs', import.meta.url))
// The bundle is ASCII, which this decodes several times as fast as UTF-8.
const source = readFileSync(filename, 'latin1')
// V8 checks only the length of the source, so the name has the hash from its first line.
const cacheFile = `${filename}.${source.slice(2, source.indexOf('\n'))}.${process.version}.cache`
/** Says that a test run has found nothing to add to the cache. Finding that out takes 40 ms. */
const settledFile = `${cacheFile}.settled.cache`

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile)
  } catch {
    return undefined
  }
}

/** An installation that cannot be written to only starts a little slower. */
function write(file: string, data: Buffer | string): void {
  const draft = `${cacheFile}.${process.pid}.cache`
  try {
    writeFileSync(draft, data)
    renameSync(draft, file)
  } catch {
    rmSync(draft, { force: true })
  }
}

const cachedData = readCache()
const script = new Script(`(function (require, __filename) {${source}\n})`, {
  filename,
  cachedData,
})
const cachedSize = script.cachedDataRejected ? 0 : (cachedData?.length ?? 0)

const mayGrow = cachedSize === 0 || (process.argv[2] === 'test' && !existsSync(settledFile))
if (isMainThread && mayGrow) {
  process.on('exit', () => {
    const data = script.createCachedData()
    if (data.length > cachedSize * WORTHWHILE_GROWTH) write(cacheFile, data)
    else write(settledFile, '')
  })
}
script.runInThisContext()(createRequire(filename), filename)
