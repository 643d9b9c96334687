import { existsSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { type Command, Option } from 'commander'
import { silenceOutput } from './output.ts'
import { printWarning } from './terminal.ts'

/** Does what a flag asks, and returns the values of the other flags or settings that it stands for. */
type Meaning = (value: string, command: Command, flag: string) => object | undefined

const needless: Meaning = () => undefined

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

function listedIn(name: string, item?: string): Meaning {
  return (value, command) => ({ [name]: [...(command.getOptionValue(name) ?? []), item ?? value] })
}

const rootOfConfig: Meaning = (path, command, flag) =>
  basename(path) === 'foundry.toml' && existsSync(path)
    ? { root: dirname(path) }
    : command.error(`error: ${flag} needs the path of an existing foundry.toml`)

export const FORGE_PROJECT_FLAGS: Record<string, Meaning> = {
  '-q, --quiet': () => void silenceOutput(),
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
  // This setting gives its own warning.
  '--build-info': setting('build_info'),
  '--build-info-path <folder>': needless,
  '--no-auto-detect': needless,
  '--remappings-env <variable>': refused('Put the remappings in FOUNDRY_REMAPPINGS.'),
}

const noDebugger = refused('There is no debugger, but -vvvv shows every call.')

export const FORGE_TEST_FLAGS: Record<string, Meaning> = {
  '--jobs <count>': setting('threads'),
  '-r, --rpc-url <url>': setting('ethRpcUrl'),
  '--rpc-timeout <seconds>': setting('ethRpcTimeout'),
  '--tx-origin <address>': setting('txOrigin'),
  '--tx-gas-limit, --enable-tx-gas-limit': setting('enableTxGasLimit'),
  '--disable-block-gas-limit': setting('disableBlockGasLimit'),
  '--no-gas-limit, --no-block-gas-limit': setting('disableBlockGasLimit'),
  '--live-logs': setting('liveLogs'),
  '--etherscan-api-key <key>': needless,
  '--no-proxy': needless,
  '--no-rate-limit, --no-rpc-rate-limit': needless,
  '--compute-units-per-second <count>': needless,
  '--md': ignored,
  '--disable-labels': ignored,
  '--decode-internal': ignored,
  '--trace-depth <depth>': ignored,
  '--no-restart': ignored,
  '--run-all': ignored,
  '--rerun-failed': ignored,
  '--watch-delay <delay>': ignored,
  '--debug': noDebugger,
  '--dump <file>': noDebugger,
  '--flamechart': refused('Use --flamegraph.'),
  '--fuzz-input-file <file>': refused('Failures are saved and tried again without it.'),
  '-k, --insecure': refused("Name the endpoint's certificate in NODE_EXTRA_CA_CERTS."),
  '-n, --network <name>': setting('network'),
  '--celo': setting('celo'),
  '--optimism': setting('optimism'),
  '--tempo': setting('tempo'),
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
