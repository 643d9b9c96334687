import { type Command, Option } from 'commander'
import type { RunSettings } from '../../../runner/src/index.ts'
import { address, boolean, count, type ProjectFlags, plainOption, unsigned } from '../flags.ts'

export interface TestFlags extends ProjectFlags, RunSettings {
  json?: boolean
  allowFailure?: boolean
  fuzzRuns?: number
  fuzzSeed?: bigint
  fuzzTimeout?: number
}

const FILTERS = [
  ['test', 'regex', 'tests whose signature matches'],
  ['contract', 'regex', 'contracts whose name matches'],
  ['path', 'glob', 'source files whose path matches'],
] as const

/** Adds another name for a flag that already has a short and a long one. */
function addAlias(command: Command, flags: string, original: string): void {
  const alias = new Option(flags).hideHelp()
  const option = command.options.find(({ long }) => long === original)
  if (option?.parseArg) alias.argParser(option.parseArg)
  alias.attributeName = () => option?.attributeName() ?? original
  command.addOption(alias)
}

export function addTestFlags(command: Command): Command {
  command.optionsGroup('Filter options:')
  for (const [subject, value, what] of FILTERS) {
    const short = `m${subject[0]}`
    command
      .option(`--${short}, --match-${subject} <${value}>`, `run only ${what}`)
      .addOption(plainOption(`--n${short}, --no-match-${subject} <${value}>`, `leave out ${what}`))
  }
  command
    .optionsGroup('Run options:')
    .option('--json', "print the results in forge's JSON format")
    .option(
      '-v, --verbosity',
      'repeat for more: -vv shows logs',
      (_, level: number = 0) => level + 1,
    )
    .option('-j, --threads <count>', 'the number of threads; 0 is one for each core', count)
    .addOption(new Option('--engine <name>', 'what runs bytecode').choices(['wasm', 'reference']))
    .addOption(
      new Option('--backend <name>', 'how cheatcode calls are caught').choices([
        'interceptor',
        'precompile',
      ]),
    )
    .option('--allow-failure', 'exit with 0 even if tests fail')
    .addOption(
      new Option('--fuzz-runs <count>', 'the number of runs of each fuzz test').argParser(count),
    )
    .option('--fuzz-seed <number>', 'makes fuzz inputs repeatable', unsigned(256))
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
    .optionsGroup('EVM options:')
    .option('--isolate', "run each of a test's calls as a transaction of its own")
    .option('--ffi', 'let tests run programs')
    .option('--sender <address>', 'the account that deploys and calls tests', address)
    .option('--initial-balance <wei>', 'the balance of test contracts', unsigned(256))
    .option('--gas-limit <gas>', 'the gas that a test starts with', unsigned(64))
    .option('--gas-price <wei>', 'tx.gasprice', unsigned(64))
    .option('--chain, --chain-id <id>', 'block.chainid', unsigned(64))
    .option('--block-number <number>', 'block.number', unsigned(256))
    .option('--block-timestamp <seconds>', 'block.timestamp', unsigned(256))
    .option('--base-fee, --block-base-fee-per-gas <wei>', 'block.basefee', unsigned(64))
    .option('--block-coinbase <address>', 'block.coinbase', address)
    .option('--block-difficulty <number>', 'block.difficulty', unsigned(64))
    .option('--block-gas-limit <gas>', 'block.gaslimit', unsigned(64))
    .option('--memory-limit <bytes>', 'the most EVM memory that a test may use', unsigned(64))
    .option('--code-size-limit <bytes>', 'the largest code that can be deployed', count)
    .option('--always-use-create-2-factory', 'send every CREATE2 through the deployer')
  addAlias(command, '--jobs <count>', '--threads')
  return command
}
