import { type Command, InvalidArgumentError, Option } from 'commander'
import type { Config } from '#compiler'
import type { RunSettings, Shard } from '#runner'
import {
  address,
  boolean,
  count,
  loadProjectConfig,
  type ProjectFlags,
  plainOption,
  unsigned,
} from '../flags.ts'
import { addForgeFlags, FORGE_TEST_FLAGS, switchByVariable } from '../forge-flags.ts'
import { COLOR_CHOICES, type ColorChoice, chooseColor } from '../terminal.ts'

export interface TestFlags extends ProjectFlags, RunSettings {
  json?: boolean
  jsonFile?: string
  junit?: boolean
  summary?: boolean
  detailed?: boolean
  color?: ColorChoice
  suppressSuccessfulTraces?: boolean
  shard?: Shard
  rerun?: boolean
  failFast?: boolean
  allowFailure?: boolean
  fuzzRuns?: number
  fuzzSeed?: bigint
  fuzzTimeout?: number
  guidance?: boolean
}

const FILTERS = [
  ['test', 'regex', 'tests whose signature matches'],
  ['contract', 'regex', 'contracts whose name matches'],
  ['path', 'glob', 'source files whose path matches'],
] as const

/** Stores a flag under the name of the setting that it overrides. */
function optionFor(setting: keyof Config, flags: string, description: string): Option {
  return Object.assign(new Option(flags, description), { attributeName: () => setting })
}

function shard(text: string): Shard {
  const [index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? []
  if (index >= 1 && index <= total) return { index, count: total }
  throw new InvalidArgumentError('Expected i/n with i from 1 to n, such as 2/4.')
}

/** Adds the flags that choose tests, and the argument that stands for --match-path. */
export function addFilterFlags(command: Command): Command {
  command
    .argument('[path]', 'run only the source files that match this glob')
    .hook('preAction', () => {
      const [path] = command.args
      if (path === undefined) return
      if (command.getOptionValue('matchPath') !== undefined) {
        command.error('error: give either a path or --match-path, not both')
      }
      command.setOptionValue('matchPath', path)
    })
    .optionsGroup('Filter options:')
  for (const [subject, value, what] of FILTERS) {
    const short = `m${subject[0]}`
    command
      .option(`--${short}, --match-${subject} <${value}>`, `run only ${what}`)
      .addOption(plainOption(`--n${short}, --no-match-${subject} <${value}>`, `leave out ${what}`))
  }
  return command.option('--shard <i/n>', 'run the i-th of n shares of the tests', shard)
}

/** Adds all the flags of a command that runs tests and reports them. */
export function addTestFlags(command: Command): Command {
  addFilterFlags(command)
    .option('--rerun', 'run only the tests that failed when they last ran')
    .optionsGroup('Output options:')
    .option('--json', "print the results in forge's JSON format")
    .addOption(
      new Option('--junit', 'print the results as JUnit XML').conflicts(['json', 'summary']),
    )
    .option('--json-file <path>', 'write the results to a file as JSON too')
    .option('--summary', 'end with a table of the suites')
    .addOption(
      new Option('--detailed', 'add paths and times to that table').implies({ summary: true }),
    )
    .option(
      '-v, --verbosity',
      '-vv shows logs, -vvv traces of failures, -vvvv all traces, -vvvvv setUp and storage',
      (_, level: number = 0) => level + 1,
    )
    .option('-s, --suppress-successful-traces', 'show logs and traces only for failures')
    .option('--show-progress', 'show how far campaigns are without waiting for them to be long')
    .addOption(new Option('--color <when>', 'whether to use colours').choices(COLOR_CHOICES))
    .on('option:color', chooseColor)
    .optionsGroup('Run options:')
    .option('-j, --threads <count>', 'the number of threads; 0 is one for each core', count)
    .option('--fail-fast', 'stop at the first failure')
    .option('--allow-failure', 'exit with 0 even if tests fail')
    .option('--fuzz-timeout <seconds>', 'run each fuzz test for this long instead', count)
    .addOption(
      new Option('--gas-snapshot-check <boolean>', 'fail if gas snapshots differ from the files')
        .argParser(boolean)
        .env('FORGE_SNAPSHOT_CHECK'),
    )
    .addOption(
      new Option('--gas-snapshot-emit <boolean>', 'write gas snapshots to their files')
        .argParser(boolean)
        .env('FORGE_SNAPSHOT_EMIT'),
    )
  switchByVariable(command, 'allowFailure', 'FORGE_ALLOW_FAILURE')
  switchByVariable(command, 'suppressSuccessfulTraces', 'FORGE_SUPPRESS_SUCCESSFUL_TRACES')
  return addForgeFlags(addEvmFlags(command), FORGE_TEST_FLAGS)
}

/** Adds the flags that decide what a test does when it runs. */
export function addEvmFlags(command: Command): Command {
  return command
    .optionsGroup('Run options:')
    .addOption(new Option('--engine <name>', 'what runs bytecode').choices(['wasm', 'reference']))
    .addOption(
      new Option('--backend <name>', 'how cheatcode calls are caught').choices([
        'interceptor',
        'precompile',
      ]),
    )
    .option(
      '--timeout <seconds>',
      'the longest that one call of a test may take; 0 is no limit',
      count,
    )
    .option('--fuzz-runs <count>', 'the number of runs of each fuzz test', count)
    .option('--fuzz-seed <number>', 'makes fuzz inputs repeatable', unsigned(256))
    .option('--no-guidance', 'draw fuzz inputs without learning from what earlier ones did')
    .optionsGroup('Fork options:')
    .addOption(
      optionFor(
        'ethRpcUrl',
        '-f, --fork-url <url>',
        'run on a fork of this endpoint, or of an alias in rpc_endpoints',
      ),
    )
    .option(
      '--fork-block-number <number>',
      'the block to fork; the latest by default',
      unsigned(64),
    )
    .option('--fork-retries <count>', 'how often a failed request is sent again', count)
    .option('--fork-retry-backoff <milliseconds>', 'the first pause between those tries', count)
    .addOption(
      plainOption('--no-storage-caching', 'neither read nor write the cache of fetched state'),
    )
    .optionsGroup('EVM options:')
    .option('--isolate', "run each of a test's calls as a transaction of its own")
    .option('--no-isolate', "run a test's calls in the test's own transaction")
    .option('--ffi', 'let tests run programs')
    .option('--sender <address>', 'the account that deploys and calls tests', address)
    .option('--initial-balance <wei>', 'the balance of test contracts', unsigned(256))
    .option('--gas-price <wei>', 'tx.gasprice', unsigned(64))
    .option('--chain, --chain-id <id>', "block.chainid, or a chain's name")
    .option('--block-number <number>', 'block.number', unsigned(256))
    .option('--block-timestamp <seconds>', 'block.timestamp', unsigned(256))
    .option('--base-fee, --block-base-fee-per-gas <wei>', 'block.basefee', unsigned(64))
    .option('--block-coinbase <address>', 'block.coinbase', address)
    .option('--block-difficulty <number>', 'block.difficulty', unsigned(64))
    .option('--block-prevrandao <hash>', 'block.prevrandao')
    .option(
      '--gas-limit, --block-gas-limit <gas>',
      "block.gaslimit, and each test's gas",
      unsigned(64),
    )
    .option('--memory-limit <bytes>', 'the most EVM memory that a test may use', unsigned(64))
    .option('--code-size-limit <bytes>', 'the largest code that can be deployed', count)
    .option('--always-use-create-2-factory', 'send every CREATE2 through the deployer')
    .option('--create2-deployer <address>', 'that deployer', address)
}

/** Loads the project's settings with the flags on top. */
export function readTestFlags(
  flags: TestFlags,
  warn?: (message: string) => void,
): { config: Config; settings: RunSettings } {
  const { json, jsonFile, junit, summary, detailed, color, suppressSuccessfulTraces, ...running } =
    flags
  const { shard, rerun, failFast, allowFailure, ...others } = running
  const { engine, backend, timeout, guidance, fuzzRuns, fuzzSeed, fuzzTimeout, ...overrides } =
    others
  const fuzz = { ...overrides.fuzz, runs: fuzzRuns, seed: fuzzSeed, timeout: fuzzTimeout }
  return {
    config: loadProjectConfig({ ...overrides, fuzz }, warn),
    settings: { engine, backend, timeout, guidance },
  }
}
