import type { Command } from 'commander'
import {
  type Config,
  collectGasSnapshots,
  compareGasSnapshots,
  type GasSnapshots,
  hasFailure,
  openProject,
  ProjectError,
  runProject,
  writeGasSnapshots,
} from '../../../runner/src/index.ts'
import { CompileProgress } from '../compile-progress.ts'
import { addProjectFlags, loadProjectConfig } from '../flags.ts'
import { jsonReporter } from '../reporters/json.ts'
import { textReporter } from '../reporters/text.ts'
import { colorsFor } from '../terminal.ts'
import { addTestFlags, type TestFlags } from './test-flags.ts'

function checkGasSnapshots(config: Config, snapshots: GasSnapshots): void {
  const lines = compareGasSnapshots(config.snapshots, snapshots).map(
    ({ group, name, saved, recorded }) => `- [${group}] [${name}] ${saved} → ${recorded}`,
  )
  if (lines.length > 0) {
    throw new ProjectError(['Snapshots differ from previous run', ...lines].join('\n'))
  }
}

async function test(path: string | undefined, flags: TestFlags, command: Command): Promise<void> {
  const { json, allowFailure, engine, backend, fuzzRuns, fuzzSeed, fuzzTimeout, ...rest } = flags
  if (path !== undefined && rest.matchPath !== undefined) {
    command.error('error: give either a path or --match-path, not both')
  }
  const config = loadProjectConfig({
    ...rest,
    matchPath: path ?? rest.matchPath,
    fuzz: { runs: fuzzRuns, seed: fuzzSeed, timeout: fuzzTimeout },
  })
  const progress = new CompileProgress()
  const project = await openProject(config, progress).finally(progress.stop)

  const write = (text: string): void => void process.stdout.write(text)
  const reporter = json ? jsonReporter(write) : textReporter(write, colorsFor(process.stdout))
  const start = performance.now()
  const results = await runProject(project, { engine, backend, onSuite: reporter.onSuite })
  reporter.onEnd(results, performance.now() - start)
  if (results.some(hasFailure) && !allowFailure) process.exitCode = 1

  const snapshots = collectGasSnapshots(results)
  if (config.gasSnapshotCheck) checkGasSnapshots(config, snapshots)
  // forge leaves the files alone under --json.
  if (config.gasSnapshotEmit && !json) writeGasSnapshots(config.snapshots, snapshots)
}

export function addTestCommand(program: Command): void {
  addProjectFlags(addTestFlags(program.command('test')))
    .alias('t')
    .description('compile the project and run its tests')
    .argument('[path]', 'run only the source files that match this glob')
    .action(test)
}
