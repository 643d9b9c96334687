import type { Address, Host } from '../../evm/src/index.ts'
import { DEFAULT_CREATE2_DEPLOYER } from './addresses.ts'
import type { Family } from './define.ts'
import { Dispatcher } from './dispatcher.ts'
import { withBuiltInFamilies } from './families/index.ts'
import { describeRevert } from './format/revert.ts'
import type { CheatSettings } from './settings.ts'

/** The account that forge runs tests from. */
export const DEFAULT_SENDER: Address = '0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38'

/** Outside a project, cheatcodes reach no file and run no program. */
function defaultSettings(): CheatSettings {
  const root = process.cwd()
  return {
    root,
    outDirectory: `${root}/out`,
    broadcastDirectory: `${root}/broadcast`,
    sourceFiles: () => [],
    artifacts: () => [],
    knowsArtifacts: false,
    command: 'test',
    runningArtifact: undefined,
    describeRevert,
    environmentVariables: new Map(Object.entries(process.env as Record<string, string>)),
    filePermissions: [],
    allowsFfi: false,
    promptTimeoutSeconds: 120,
    allowsInternalExpectRevert: false,
    assertionsRevert: true,
    alwaysUsesCreate2Factory: false,
    create2Deployer: DEFAULT_CREATE2_DEPLOYER,
    sender: DEFAULT_SENDER,
    labels: new Map(),
    rpcEndpoints: new Map(),
    seed: 0n,
  }
}

export interface InstallOptions {
  /** Families to serve beside the built-in ones. */
  cheatcodes?: readonly Family[]
  settings?: Partial<CheatSettings>
}

export async function installCheatcodes(
  host: Host,
  { cheatcodes, settings }: InstallOptions = {},
): Promise<Dispatcher> {
  const families = withBuiltInFamilies(cheatcodes)
  const dispatcher = new Dispatcher(
    host,
    families,
    { ...defaultSettings(), ...settings },
    cheatcodes,
  )
  await host.serve(dispatcher)
  return dispatcher
}
