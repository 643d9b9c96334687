import { type Command, InvalidArgumentError, Option } from 'commander'
import { type Config, type ConfigOverrides, EVM_VERSIONS, loadConfig } from '#compiler'
import { FORGE_VERSIONS } from '#project'
import { addForgeFlags, FORGE_PROJECT_FLAGS } from './forge-flags.ts'
import { printWarning } from './terminal.ts'

/** Makes the parser of a flag that takes a decimal or hexadecimal number of that many bits. */
export function unsigned(bits: number): (text: string) => bigint {
  return (text) => {
    if (/^(\d+|0x[\da-f]+)$/i.test(text) && BigInt(text) >> BigInt(bits) === 0n) return BigInt(text)
    throw new InvalidArgumentError(`Expected a whole number from 0 to 2^${bits} - 1.`)
  }
}

export function count(text: string): number {
  return Number(unsigned(32)(text))
}

export function address(text: string): string {
  if (/^0x[\da-f]{40}$/i.test(text)) return text.toLowerCase()
  throw new InvalidArgumentError('Expected 0x and 40 hexadecimal digits.')
}

export function boolean(text: string): boolean {
  if (text === 'true' || text === 'false') return text === 'true'
  throw new InvalidArgumentError('Expected true or false.')
}

/** An option that is stored under its own name although it starts with `--no-`. */
export function plainOption(flags: string, description: string): Option {
  const option = new Option(flags, description)
  option.negate = false
  return option
}

/** A flag that is not named here overrides the setting of the same name. */
export interface ProjectFlags extends ConfigOverrides {
  purpose?: 'build'
  root?: string
  profile?: string
  use?: string
  optimize?: boolean
}

/** Adds the flags that find and compile a project. */
export function addProjectFlags(command: Command): Command {
  return addForgeFlags(command, FORGE_PROJECT_FLAGS)
    .optionsGroup('Project options:')
    .option('--root <folder>', 'the project; by default the nearest folder with a foundry.toml')
    .option('--profile <name>', 'the profile of foundry.toml, in place of FOUNDRY_PROFILE')
    .addOption(
      new Option('--forge <version>', 'the version of forge to follow').choices(FORGE_VERSIONS),
    )
    .option('--use <solc>', 'a solc version, or the path of a native solc')
    .option('--offline', 'never fetch a compiler')
    .option('--force', 'compile everything anew')
    .addOption(new Option('--evm-version <name>', 'the hardfork').choices(EVM_VERSIONS))
    .option('--optimize [boolean]', 'turn the optimizer on or off', boolean)
    .option('--optimizer-runs <count>', 'the number of runs to optimize for', count)
    .option('--via-ir', 'compile through Yul')
    .option('--skip <globs...>', 'leave out the sources that match')
    .option('-R, --remappings <remappings...>', 'more remappings, ahead of the others')
    .option('--libraries <libraries...>', 'deployed libraries, each as path:Name:address')
    .option('-D, --deny <level>', 'with "warnings", fail when solc warns')
    .option('-o, --out <folder>', 'where artifacts go')
    .option('--cache-path <folder>', 'where the cache goes')
    .option('--ast', 'put the AST in artifacts')
    .option('--extra-output <outputs...>', 'more solc outputs to put in artifacts')
    .option('--extra-output-files <outputs...>', 'more solc outputs to write as files')
}

/** Reads the project's settings, with the flags on top, and shows its warnings. */
export function loadProjectConfig(flags: ProjectFlags, warn = printWarning): Config {
  const { purpose = 'test', root, profile, use: solc, optimize: optimizer, ...overrides } = flags
  const config = loadConfig({
    purpose,
    root,
    profile,
    overrides: { ...overrides, solc, optimizer },
  })
  for (const warning of config.warnings) warn(warning)
  return config
}
