import { once } from 'node:events'
import { basename, resolve } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { watch } from 'chokidar'
import type { Config } from '#compiler'
import { isInside } from '#compiler'
import { PassedSuites } from '#runner'
import { isExpected } from '../errors.ts'
import { hasUsersCode, Interruption, runTests } from '../run-tests.ts'
import { printError, printNote } from '../terminal.ts'
import { readTestFlags, type TestFlags } from './test-flags.ts'

/** An editor saves in several steps, and a checkout changes many files. */
const SETTLE_MILLISECONDS = 100

/** Data files are left out, since tests write them too. */
const INPUT = /\.(sol|[cm]?[jt]s)$|^(foundry\.toml|remappings\.txt|\.env)$/
const NEVER_INPUT = /^(node_modules|\.git)$/

function watchInputs(config: Config, named: readonly string[]): ReturnType<typeof watch> {
  const { root, src, test, out, cachePath } = config
  return watch([root, src, test, ...named], {
    ignoreInitial: true,
    ignored(path, stats) {
      if ([out, cachePath].some((folder) => isInside(folder, path))) return true
      if (path === root || named.some((wanted) => isInside(wanted, path))) return false
      const name = basename(path)
      return NEVER_INPUT.test(name) || (stats?.isFile() === true && !INPUT.test(name))
    },
  })
}

async function rerunOnEdits(
  flags: TestFlags,
  paths: readonly string[],
  quit: () => void,
): Promise<void> {
  // A run has its own way to end. Listening all along leaves no moment at which Ctrl-C kills.
  let isRunning = false
  const onInterrupt = (): void => {
    if (!isRunning) quit()
  }
  process.on('SIGINT', onInterrupt)
  const named = paths.map((path) => resolve(path))
  const watcher = watchInputs(readTestFlags(flags, () => {}).config, named)
  await once(watcher, 'ready')
  let passed = new PassedSuites()
  let edited: string[] = []
  watcher.on('all', (_event, path) => edited.push(path))
  watcher.on('error', (error) => printError(`cannot watch for edits: ${(error as Error).message}`))

  for (let force = flags.force; ; force = false) {
    try {
      const { project, results } = await runTests(
        { ...flags, force },
        {
          select(project) {
            isRunning = true
            if (hasUsersCode(project)) process.off('SIGINT', onInterrupt)
            return passed.affected(project)
          },
        },
      )
      passed.remember(project, results)
    } catch (error) {
      if (error instanceof Interruption) {
        printNote(error.message)
        return
      }
      if (!isExpected(error)) throw error
      printError(error.message)
    }
    isRunning = false
    if (!process.listeners('SIGINT').includes(onInterrupt)) process.on('SIGINT', onInterrupt)
    printNote('\nWaiting for edits. Press Ctrl-C to stop.')
    while (edited.length === 0) await new Promise((resolve) => watcher.once('all', resolve))
    await setTimeout(SETTLE_MILLISECONDS)
    // Settings, cheatcodes and data can change the result of any test.
    if (edited.some((path) => !path.endsWith('.sol'))) passed = new PassedSuites()
    edited = []
  }
}

/** Runs the tests, and again after each edit. Ctrl-C is the usual way to stop, and no failure. */
export async function watchTests(flags: TestFlags, paths: readonly string[]): Promise<void> {
  await new Promise<void>((quit, fail) => {
    rerunOnEdits(flags, paths, quit).then(quit, fail)
  })
  process.exitCode = 0
}
