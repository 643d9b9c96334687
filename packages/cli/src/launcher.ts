#!/usr/bin/env node
// The `cheatvm` command. It runs the bundle from V8's code cache, which Node 20 cannot do itself.
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { Script } from 'node:vm'
import { isMainThread } from 'node:worker_threads'

/** A run this long can spare the time to see whether it has compiled more than the cache holds. */
const LONG_RUN_MILLISECONDS = 1000
const WORTHWHILE_GROWTH = 1.05

const filename = fileURLToPath(new URL('../bundle.cjs', import.meta.url))
const source = readFileSync(filename, 'utf8')
// V8 checks only the length of the source, so the name has the hash from its first line.
const cacheFile = `${filename}.${source.slice(2, source.indexOf('\n'))}.${process.version}.cache`

function readCache(): Buffer | undefined {
  try {
    return readFileSync(cacheFile)
  } catch {
    return undefined
  }
}

/** An installation that cannot be written to only starts a little slower. */
function writeCache(data: Buffer): void {
  const draft = `${cacheFile}.${process.pid}.cache`
  try {
    writeFileSync(draft, data)
    renameSync(draft, cacheFile)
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

if (isMainThread) {
  process.on('exit', () => {
    if (cachedSize > 0 && performance.now() < LONG_RUN_MILLISECONDS) return
    const data = script.createCachedData()
    if (data.length > cachedSize * WORTHWHILE_GROWTH) writeCache(data)
  })
}
script.runInThisContext()(createRequire(filename), filename)
