import { type Command, InvalidArgumentError, Option } from 'commander'
import { boolean, count } from '../flags.ts'

export interface MutationFlags {
  /** With the paths to mutate, if any were given. */
  mutate?: true | string[]
  mutatePath?: string
  mutateContract?: string
  since?: string
  minScore?: number
  html?: string
  mutationJobs?: number
  mutationTimeout?: number
  mutationOptimizerRuns?: number
  mutationViaIr?: boolean
}

const OTHER_RUNS = ['list', 'watch', 'gasReport', 'flamegraph', 'rerun', 'junit', 'summary']

function percentage(text: string): number {
  if (/^\d+(\.\d+)?$/.test(text) && Number(text) <= 100) return Number(text)
  throw new InvalidArgumentError('Expected a number from 0 to 100.')
}

export function addMutationFlags(command: Command): Command {
  command
    .optionsGroup('Mutation options:')
    .addOption(
      new Option(
        '--mutate [paths...]',
        'find the small changes to these sources, or to all of src, that no test notices',
      ).conflicts(OTHER_RUNS),
    )
  const first = command.options.length
  command
    .option('--mutate-path <glob>', 'mutate only the files that match')
    .option('--mutate-contract <regex>', 'mutate only the contracts whose name matches')
    .option('--since <ref>', 'mutate only the lines that have changed since this git ref')
    .option('--min-score <percent>', 'fail if the tests detect fewer mutants', percentage)
    .option('--html <file>', 'write a report for a browser')
    .option('--mutation-jobs <count>', 'the number of threads, as --threads', count)
    .option('--mutation-timeout <seconds>', 'leave a mutant undecided after this long', count)
    .option('--mutation-optimizer-runs <count>', 'compile mutants with the optimizer', count)
    .option('--mutation-via-ir [boolean]', 'whether to compile mutants through Yul', boolean)
  const dependents = command.options.slice(first)
  return command.hook('preAction', () => {
    const given = command.opts()
    const stray = dependents.find((option) => given[option.attributeName()] !== undefined)
    if (stray && !given.mutate) command.error(`error: ${stray.long} needs --mutate`)
  })
}
