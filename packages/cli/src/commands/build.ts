import type { Command } from 'commander'
import { compile, ProjectError } from '#compiler'
import { chooseForge, followForge, loadExtensions } from '#project'
import { CompileProgress } from '../compile-progress.ts'
import { addProjectFlags, count, loadProjectConfig, type ProjectFlags } from '../flags.ts'
import { printNote, printWarning } from '../terminal.ts'

async function build(flags: ProjectFlags): Promise<void> {
  const given = loadProjectConfig({ ...flags, purpose: 'build' })
  // The config file may import what this build is about to write.
  const extensions = await loadExtensions(given.root, given.cachePath).catch((error) => {
    if (!(error instanceof ProjectError)) throw error
    printWarning(error.message)
    return {}
  })
  const config = followForge(given, chooseForge(given, extensions).version)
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
