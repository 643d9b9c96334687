import { existsSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { hasFailure, isPartialRun } from '#runner'
import { addProjectFlags } from '../flags.ts'
import { checkEntries, diffEntries, mergeEntries } from '../gas-snapshot/compare.ts'
import { describeUnmeasured, entriesOf, readEntries, writeEntries } from '../gas-snapshot/file.ts'
import { print } from '../output.ts'
import { runTests } from '../run-tests.ts'
import { colorsFor, printNote } from '../terminal.ts'
import { addTestFlags, readTestFlags, type TestFlags } from './test-flags.ts'

/** Fuzz tests get the same inputs every time, unless --fuzz-seed says otherwise. */
const SEED = 1n

interface SnapshotFlags extends TestFlags {
  snap?: string
  check?: true | string
  diff?: true | string
  tolerance?: number
}

function percentage(text: string): number {
  if (/^\d{1,2}(\.\d+)?$/.test(text)) return Number(text)
  throw new InvalidArgumentError('Expected a percentage below 100.')
}

async function snapshot({ snap, check, diff, tolerance, ...flags }: SnapshotFlags): Promise<void> {
  const named = [check, diff, snap].find((value) => typeof value === 'string')
  const { root } = readTestFlags(flags, () => {}).config
  const file = named === undefined ? join(root, '.gas-snapshot') : resolve(named)
  const saved = check || diff ? readEntries(file) : undefined

  const { project, results } = await runTests(
    { ...flags, fuzzSeed: flags.fuzzSeed ?? SEED },
    { settings: { command: 'snapshot' } },
  )
  if (results.some(hasFailure) && (!flags.allowFailure || flags.failFast)) return
  const entries = entriesOf(results)
  if (!saved) {
    const isPartial = flags.shard || flags.rerun || isPartialRun(project.config, results)
    const keepsOthers = isPartial && existsSync(file) && statSync(file).isFile()
    return writeEntries(file, keepsOthers ? mergeEntries(entries, readEntries(file)) : entries)
  }
  const changes = diff
    ? diffEntries(entries, saved, colorsFor(process.stdout))
    : checkEntries(entries, saved, tolerance)
  const lines = [...describeUnmeasured(results), ...changes]
  if (lines.length === 0) return
  if (check) process.exitCode = 1
  if (flags.json || flags.junit) printNote(lines.join('\n'))
  else print(['', ...lines])
}

export function addSnapshotCommand(program: Command): void {
  const command = program
    .command('snapshot')
    .alias('s')
    .description("run the tests, and write each one's gas to .gas-snapshot")
    .option('--snap <file>', "the file, in place of the root's .gas-snapshot")
    .addOption(new Option('--check [file]', 'fail if gas differs from the file').conflicts('diff'))
    .option('--diff [file]', 'show how gas differs from the file')
    .option('--tolerance <percent>', 'the change that --check lets pass', percentage)
  addProjectFlags(addTestFlags(command)).action((_path, flags) => snapshot(flags))
}
