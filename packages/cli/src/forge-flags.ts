import { existsSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { type Command, Option } from 'commander'
import { silenceOutput } from './output.ts'
import { printWarning } from './terminal.ts'

/** Does what a flag asks, and returns the values of the other flags or settings that it stands for. */
type Meaning = (value: string, command: Command, flag: string) => object | undefined

export const needless: Meaning = () => undefined

/** For flags that change what forge shows, and no result. */
const ignored: Meaning = (_value, _command, flag) => {
  printWarning(`${flag} is not supported, and is ignored.`)
}

function refused(advice: string): Meaning {
  return (_value, command, flag) => command.error(`error: ${flag} is not supported. ${advice}`)
}

function setting(name: string): Meaning {
  return (value) => ({ [name]: value ?? true })
}

/** For a setting in a section, such as `fuzz`. */
function settingIn(section: string, name: string): Meaning {
  return (value, command) => ({ [section]: { ...command.getOptionValue(section), [name]: value } })
}

function listedIn(name: string, item?: string): Meaning {
  return (value, command) => ({ [name]: [...(command.getOptionValue(name) ?? []), item ?? value] })
}

const rootOfConfig: Meaning = (path, command, flag) =>
  basename(path) === 'foundry.toml' && existsSync(path)
    ? { root: dirname(path) }
    : command.error(`error: ${flag} needs the path of an existing foundry.toml`)

export const FORGE_PROJECT_FLAGS: Record<string, Meaning> = {
  '-q, --quiet': () => void silenceOutput(),
  '--silent': () => void silenceOutput(),
  '-C, --contracts <folder>': setting('src'),
  '--lib-paths <folder>': listedIn('libs'),
  '--hh, --hardhat': (...given) => ({
    src: 'contracts',
    ...listedIn('libs', 'node_modules')(...given),
  }),
  '--config-path <file>': rootOfConfig,
  '--compiler-version <solc>': setting('use'),
  '--no-cache': () => ({ cache: false }),
  '--no-metadata': () => ({ bytecodeHash: 'none', cborMetadata: false }),
  '--use-literal-content': setting('useLiteralContent'),
  '--revert-strings <mode>': setting('revertStrings'),
  '--ignored-error-codes <code>': listedIn('ignoredErrorCodes'),
  '--deny-warnings': () => ({ deny: 'warnings' }),
  '--dynamic-test-linking': setting('dynamicTestLinking'),
  '--no-dynamic-test-linking': () => ({ dynamicTestLinking: false }),
  '--experimental': setting('experimental'),
  '--via-ssa-cfg': setting('viaSsaCfg'),
  '--allow-local-compiler': needless,
  '--allow-project-env': needless,
  '--skip-lint, --no-lint': needless,
  // This setting gives its own warning.
  '--build-info': setting('build_info'),
  '--build-info-path <folder>': needless,
  '--no-auto-detect': needless,
  '--remappings-env <variable>': refused('Put the remappings in FOUNDRY_REMAPPINGS.'),
}

const noDebugger = refused('There is no debugger, but -vvvv shows every call.')

const noSymbolicEngine = refused('There is no symbolic engine. Use forge for such tests.')

const SYMBOLIC_FLAGS = `array-lengths call-targets corpus-seed-limit default-dynamic-length depth
  dump-smt frontier-ids frontier-limit frontier-pcs frontier-selectors
  invariant-depth loop max-calldata-bytes max-depth max-dynamic-length
  max-paths max-solver-queries seed-corpus solver solver-command
  solver-portfolio storage-layout timeout use-fuzz-corpus use-fuzz-frontiers
  width`

const SHOWMAP_FLAGS = 'approach corpus-dir domain out per-input trial'

/** Flags with one prefix and one meaning, each with or without a value. */
function family(prefix: string, names: string, meaning: Meaning): Record<string, Meaning> {
  return Object.fromEntries(
    names.split(/\s+/).map((name) => [`--${prefix}-${name} [value]`, meaning]),
  )
}

/** What follows `--fuzz-` and `--invariant-`, and the setting of that section which it stands for. */
const CAMPAIGN_FLAGS = {
  'dictionary-weight': 'dictionary_weight',
  'dictionary-addresses': 'max_fuzz_dictionary_addresses',
  'dictionary-values': 'max_fuzz_dictionary_values',
  'dictionary-literals': 'max_fuzz_dictionary_literals',
  'corpus-dir': 'corpus_dir',
  'corpus-random-sequence-weight': 'corpus_random_sequence_weight',
  'payable-value-weight': 'payable_value_weight',
  ...Object.fromEntries(
    ['splice', 'repeat', 'interleave', 'prefix', 'suffix', 'abi', 'cmp'].map((kind) => [
      `mutation-weight-${kind}`,
      `mutation_weight_${kind}`,
    ]),
  ),
}

const label: Meaning = (value, command, flag) => {
  const [, address, name] = /^(0x[\da-f]{40}):(.*)$/is.exec(value) ?? []
  if (!address) return command.error(`error: ${flag} needs an address, a colon and a label`)
  return { labels: { ...command.getOptionValue('labels'), [address.toLowerCase()]: name } }
}

export const FORGE_TEST_FLAGS: Record<string, Meaning> = {
  ...Object.fromEntries(
    ['fuzz', 'invariant'].flatMap((section) =>
      Object.entries(CAMPAIGN_FLAGS).map(([flag, name]) => [
        `--${section}-${flag} <value>`,
        settingIn(section, name),
      ]),
    ),
  ),
  '--fuzz-run <number>': settingIn('fuzz', 'run'),
  '--fuzz-worker <number>': needless,
  '--fuzz-frontier-dir <folder>': settingIn('fuzz', 'frontier_dir'),
  '--fuzz-frontier-limit <count>': needless,
  '--invariant-depth <count>': settingIn('invariant', 'depth'),
  '--invariant-min-depth <count>': settingIn('invariant', 'min_depth'),
  '--invariant-depth-mode <mode>': settingIn('invariant', 'depth_mode'),
  '--invariant-workers <count>': needless,
  '--label, --labels <address:label>': label,
  '--jobs <count>': setting('threads'),
  '-r, --rpc-url <url>': setting('ethRpcUrl'),
  '--rpc-timeout <seconds>': setting('ethRpcTimeout'),
  '--tx-origin <address>': setting('txOrigin'),
  '--tx-gas-limit, --enable-tx-gas-limit': setting('enableTxGasLimit'),
  '--disable-block-gas-limit': setting('disableBlockGasLimit'),
  '--no-gas-limit, --no-block-gas-limit': setting('disableBlockGasLimit'),
  '--live-logs': setting('liveLogs'),
  '--etherscan-api-key <key>': needless,
  '--disable-proxy, --no-proxy': needless,
  '--no-rate-limit, --no-rpc-rate-limit': needless,
  '--cups, --compute-units-per-second <count>': needless,
  '--format-json': setting('json'),
  '--markdown, --md': ignored,
  '--disable-labels': ignored,
  '--decode-internal': ignored,
  '--compact-labels': ignored,
  '--opcodes <names>': ignored,
  '--disable-external-identification': needless,
  '--no-open': needless,
  '--trace-depth <depth>': ignored,
  '--no-restart': ignored,
  '--run-all': ignored,
  '--rerun-failures, --rerun-failed': ignored,
  '--watch-delay <delay>': ignored,
  '--debug': noDebugger,
  '--dump <file>': noDebugger,
  '--debug-layout <layout>': noDebugger,
  '--symbolic': noSymbolicEngine,
  '--replay-symbolic-artifact <file>': noSymbolicEngine,
  '--emit-regression': noSymbolicEngine,
  ...family('regression', 'out overwrite', noSymbolicEngine),
  ...family('symbolic', SYMBOLIC_FLAGS, noSymbolicEngine),
  '--brutalize': refused('Use forge for it.'),
  ...family('showmap', SHOWMAP_FLAGS, refused('Use forge for it.')),
  '--evm-profile [format]': refused('Use --flamegraph.'),
  '--flamechart': refused('Use --flamegraph.'),
  '--fuzz-input-file <file>': refused('Failures are saved and tried again without it.'),
  '-k, --insecure': refused("Name the endpoint's certificate in NODE_EXTRA_CA_CERTS."),
  '-n, --network <name>': setting('network'),
  '--celo': setting('celo'),
  '--optimism': setting('optimism'),
  '--tempo': setting('tempo'),
  '--monad': setting('monad'),
}

/** Adds rarer flags of forge's, which --help leaves out, so that scripts that pass them go on working. */
export function addForgeFlags(command: Command, meanings: Record<string, Meaning>): Command {
  for (const [flags, meaning] of Object.entries(meanings)) {
    // commander stores every flag somewhere, and a value under an unknown name would be a setting.
    const storage = { negate: false, attributeName: () => 'forgeFlag' }
    const option = Object.assign(new Option(flags).hideHelp(), storage)
    command.addOption(option).on(`option:${option.name()}`, (value) => {
      const values = { ...meaning(value, command, option.long ?? flags), forgeFlag: undefined }
      for (const [name, one] of Object.entries(values)) command.setOptionValue(name, one)
    })
  }
  return command
}

/** As in forge, a variable that holds `false` or `0` leaves the flag off. */
export function switchByVariable(command: Command, name: string, variable: string): Command {
  const isOn = /^(true|t|yes|y|on|1)$/i.test(process.env[variable] ?? '')
  return isOn ? command.setOptionValue(name, true) : command
}
