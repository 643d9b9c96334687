import type { Command } from 'commander'
import { compile } from '#compiler'
import { CompileProgress } from '../compile-progress.ts'
import { addProjectFlags, count, loadProjectConfig, type ProjectFlags } from '../flags.ts'
import { printNote } from '../terminal.ts'

async function build(flags: ProjectFlags): Promise<void> {
  const config = loadProjectConfig({ ...flags, purpose: 'build' })
  const { onProgress, onCompiled, stop } = new CompileProgress()
  const { build, compiled, warnings } = await compile(config, { onProgress }).finally(stop)
  onCompiled(warnings)
  if (build.sources.length === 0) printNote(`Nothing to compile in ${config.src}`)
  else if (compiled.length === 0) printNote('No files changed, compilation skipped')
}

export function addBuildCommand(program: Command): void {
  addProjectFlags(program.command('build'))
    .alias('b')
    .description("compile the project, and write artifacts in forge's format")
    .option('-j, --threads <count>', 'the most compilers at once; 0 is one for each core', count)
    .action(build)
}
