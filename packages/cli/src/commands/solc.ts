import { type Command, InvalidArgumentError, Option } from 'commander'
import { installNative, neededCompilers, ProjectError, versionIn } from '#compiler'
import { loadProjectConfig, type ProjectFlags } from '../flags.ts'
import { printNote } from '../terminal.ts'

const OFFICIAL_BUILDS = 'https://binaries.soliditylang.org'

interface Flags extends Pick<ProjectFlags, 'root' | 'profile'> {
  mirror: string
}

function addVersion(text: string, earlier: string[] = []): string[] {
  const version = versionIn(text)
  if (!version) throw new InvalidArgumentError('Expected a version such as 0.8.30.')
  return [...earlier, version]
}

async function projectVersions({ root, profile }: Flags): Promise<string[]> {
  // `offline` keeps a build from fetching, and fetching is what this command is for.
  const config = loadProjectConfig({ root, profile, offline: false, purpose: 'build' })
  const compilers = await neededCompilers(config)
  if (compilers.length === 0) {
    throw new ProjectError(
      `${config.root} has no Solidity sources. Name a version, as in: cheatvm solc install 0.8.30`,
    )
  }
  for (const { program } of compilers) {
    if (program)
      printNote(`The project's solc setting names ${program.path}, so there is nothing to install`)
  }
  return compilers.filter(({ program }) => !program).map(({ version }) => version)
}

async function install(versions: string[], flags: Flags, command: Command): Promise<void> {
  const mirror = URL.canParse(flags.mirror) ? new URL(flags.mirror) : undefined
  // commander's own message would repeat the URL, which may hold a key.
  if (!mirror || !/^https?:$/.test(mirror.protocol))
    command.error('error: the mirror must be an http:// or https:// URL')
  for (const version of versions.length > 0 ? versions : await projectVersions(flags)) {
    const { path, isNew } = await installNative(version, mirror, () =>
      printNote(`Downloading solc ${version} from ${mirror.host}`),
    )
    printNote(
      `${isNew ? `Installed solc ${version}` : `solc ${version} is already installed`} at ${path}`,
    )
  }
}

export function addSolcCommand(program: Command): void {
  program
    .command('solc')
    .description('install a native compiler, which is faster than solc-js')
    .command('install')
    .description(
      'download the official build of solc, check its SHA-256, and keep it for all your projects',
    )
    .argument('[versions...]', 'by default, those that the project is compiled with', addVersion)
    .addOption(
      new Option('--mirror <url>', 'where the builds are')
        .env('CHEATVM_SOLC_MIRROR')
        .default(OFFICIAL_BUILDS),
    )
    .option('--root <folder>', 'the project; by default the nearest folder with a foundry.toml')
    .option('--profile <name>', 'the profile of foundry.toml, in place of FOUNDRY_PROFILE')
    .action(install)
}
