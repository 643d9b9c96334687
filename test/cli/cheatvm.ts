import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { bundle } from '../../scripts/bundle.ts'

export const REPOSITORY = join(import.meta.dirname, '../..')

let command
const running = new Set()

/** The bundle has to lie in the repository, where it finds its dependencies. */
const bundlesOfRun = () => join(REPOSITORY, 'cache', basename(tmpdir()))

// mocha kills its workers, so they cannot clean up. They inherit one folder, which is removed here.
export function mochaGlobalSetup() {
  const folder = mkdtempSync(join(tmpdir(), 'cheatvm-'))
  Object.assign(process.env, { TMPDIR: folder, TEMP: folder })
  // A native solc on this machine would change the version of the projects that name none.
  process.env.CHEATVM_SOLC = 'js'
  process.on('exit', () => {
    for (const path of [folder, bundlesOfRun()]) rmSync(path, { recursive: true, force: true })
  })
}

// A test that times out must not leave its program to hold up the run.
export const mochaHooks = {
  afterAll() {
    for (const child of running) child.kill('SIGKILL')
  },
}

/** The CLI as it ships, bundled from the sources once for all tests. */
export function bundledCommand() {
  command ??= (async () => {
    mkdirSync(bundlesOfRun(), { recursive: true })
    const folder = mkdtempSync(join(bundlesOfRun(), 'bundle-'))
    await bundle(folder)
    return join(folder, 'bin/cheatvm.js')
  })()
  return command
}

/** Starts a program, and gathers its output. */
export function start(program, args, { env, ...options } = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(FOUNDRY_|FORGE_|DAPP_|FORCE_COLOR|NO_COLOR|NODE_OPTIONS)/.test(name),
  )
  const child = spawn(program, args, {
    ...options,
    env: { ...Object.fromEntries(inherited), ...env },
  })
  running.add(child.on('exit', () => running.delete(child)))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      output[name] += text
      child.emit('output')
    })
  }
  const ended = once(child, 'close').then(([code, signal]) => ({ ...output, code, signal }))
  return {
    child,
    ended,
    /** Waits until a stream shows the text. Returns the output since the last wait. */
    async until(name, text) {
      while (!output[name].includes(text)) {
        const result = await Promise.race([once(child, 'output'), ended])
        if ('code' in result) throw new Error(`ended without "${text}":\n${JSON.stringify(result)}`)
      }
      const seen = { ...output }
      Object.assign(output, { stdout: '', stderr: '' })
      return seen
    },
  }
}

export async function startCheatvm(args, options) {
  return start(process.execPath, [await bundledCommand(), ...args], options)
}

export async function cheatvm(args, options) {
  return (await startCheatvm(args, options)).ended
}

/** The tests of a `--json` report, by `suite signature`. */
export function testsIn({ stdout, stderr }) {
  if (stdout === '') throw new Error(`no report:\n${stderr}`)
  return new Map(
    Object.entries(JSON.parse(stdout)).flatMap(([suite, { test_results }]) =>
      Object.entries(test_results).map(([signature, result]) => [`${suite} ${signature}`, result]),
    ),
  )
}
