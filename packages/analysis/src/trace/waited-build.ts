// An error's `stack` is read synchronously, so what it needs is compiled by the command, in a process
// that this one waits for.

import { spawnSync } from 'node:child_process'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { deserialize, serialize } from 'node:v8'
import { type Build, type BuildDescriptor, type Config, compile, openBuild } from '#compiler'
import { compileTraceTwin } from './twin-build.ts'

interface CompileRequest {
  config: Config
  /** The sources to make a twin of. Without them, it is the real code of `src` that is wanted. */
  twinOf?: string[]
}

/** Undefined if the sources do not compile. */
export function compileAndWait({ config, twinOf }: CompileRequest): Build | undefined {
  const require = createRequire(import.meta.url)
  const command = join(require.resolve('#package.json'), '..', require('#package.json').bin.cheatvm)
  const { status, stdout } = spawnSync(process.execPath, [command, 'compile-for-trace'], {
    // Without a cache, the build would be gone when that process ends.
    input: serialize({ config: { ...config, cache: true, force: false }, twinOf }),
    // What the user has Node preload must not run once more.
    env: { ...process.env, NODE_OPTIONS: '' },
    encoding: 'utf8',
  })
  return status === 0 && stdout ? openBuild(JSON.parse(stdout)) : undefined
}

/** The other side, which finds the request on its standard input. */
export async function serveCompileRequest(): Promise<BuildDescriptor | undefined> {
  const { config, twinOf }: CompileRequest = deserialize(await buffer(process.stdin))
  if (twinOf) return (await compileTraceTwin(config, twinOf))?.descriptor
  return (await compile(config, { testFiles: () => false, publishes: false })).build.descriptor
}
